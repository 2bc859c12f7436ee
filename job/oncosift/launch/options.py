"""What every scheduler asks of its user."""

import re
from importlib.metadata import version
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from oncosift.errors import InputError
from oncosift.launch.credentials import names_a_credential, uri_holds_a_credential
from oncosift.settings import Settings
from oncosift.spec import Spec
from oncosift.storage import S3

IMAGE = f"oncosift:{version('oncosift')}"


def _split(given: Any) -> Any:
    if isinstance(given, dict):
        return given
    if not all("=" in pair for pair in given):
        raise ValueError("write NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given)


def _variables(pairs: dict[str, str]) -> dict[str, str]:
    if not all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) for name in pairs):
        raise ValueError("a variable's name holds only letters, digits and _, and starts with no digit.")
    return pairs


Pairs = Annotated[dict[str, str], BeforeValidator(_split)]
Variables = Annotated[Pairs, AfterValidator(_variables)]


def _public(variables: dict[str, str]) -> dict[str, str]:
    for name, value in variables.items():
        if names_a_credential(name) or uri_holds_a_credential(value):
            raise ValueError(
                f"{name} holds a credential, which everyone who can list jobs would see. "
                "Use --secret, or on Slurm export it in your shell."
            )
    return variables


class Options(Settings):
    """The size of a job, which runs one task or several side by side."""

    per_job: int = Field(1, ge=1, description="Tasks that run side by side in one job, sharing its GPU.")
    cpus: int | None = Field(
        None, ge=1, description="Cores for each job. Default: one for each of its tasks."
    )
    env: Annotated[Variables, AfterValidator(_public)] = Field({}, description="A variable for every job.")

    @property
    def cores(self) -> int:
        return self.cpus or self.per_job


class ContainerOptions(Options):
    """Jobs that share no folder with the machine that submits them."""

    image: str = Field(IMAGE, pattern=r"^\S{1,255}$", description="Built from this version's Dockerfile.")
    memory: float = Field(8, ge=0.25, description="GiB for each job.")

    @property
    def mebibytes(self) -> int:
        return round(self.memory * 1024)


def require_s3(spec: Spec, options: ContainerOptions) -> None:
    if not spec.output.startswith(S3):
        raise InputError(
            f"output is the local folder {spec.output}, which containers elsewhere cannot reach. "
            "Add --set output=s3://BUCKET/PREFIX; the spec and its data are uploaded for you."
        )
