# docker build -t oncosift:0.1.0 .                                 CUDA
# docker build -t oncosift:0.1.0-cpu --build-arg VARIANT=cpu .     CPU only
ARG BASE_IMAGE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS dependencies
ARG VARIANT=cuda
ARG CPU_TORCH_SOURCE="--index-url https://download.pytorch.org/whl/cpu"
ENV PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY requirements.txt /src/
# Torch's default build brings CUDA's libraries with it, so both variants share one base.
RUN python3 -m venv /opt/venv \
 && case "$VARIANT" in \
      cuda) ;; \
      cpu) pip install --no-deps $CPU_TORCH_SOURCE --constraint /src/requirements.txt torch ;; \
      *) echo "VARIANT must be cuda or cpu, not $VARIANT." >&2; exit 2 ;; \
    esac \
 && pip install --requirement /src/requirements.txt

FROM dependencies AS package
COPY pyproject.toml README.md /src/
COPY job /src/job
# Installed apart, so that a change of code leaves the layer of dependencies as it is.
# Its kernels are compiled where it will lie, because numba finds them by that path.
RUN pip install --no-deps --no-warn-script-location --root /package /src \
 && cp -r /package/opt/venv /opt \
 && python -m oncosift.study.kernels \
 && cp -r --parents /opt/venv/share/oncosift /package

FROM ${BASE_IMAGE}
COPY --from=dependencies /opt/venv /opt/venv
# Caches go under HOME. Apptainer replaces it with the user's own, and would pass on the host's PYTHONPATH.
ENV PATH=/opt/venv/bin:$PATH \
    HOME=/tmp \
    PYTHONPATH="" \
    PYTHONUNBUFFERED=1 \
    MLFLOW_DISABLE_TELEMETRY=true \
    DO_NOT_TRACK=true \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["oncosift"]
CMD ["--help"]
COPY --from=package /package/opt/venv /opt/venv
