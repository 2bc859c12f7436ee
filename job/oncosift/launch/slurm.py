"""Slurm: a shell script that hands sbatch each array, then a reducer that follows them all."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import Field

from oncosift.errors import InputError, ServiceError
from oncosift.launch import Scheduler
from oncosift.launch.options import Options
from oncosift.launch.submission import Array, Submission
from oncosift.spec import Spec
from oncosift.storage import S3

PYTHON = sys.executable

Word = Annotated[str, Field(pattern=r"^[\w.,:+-]+$")]


class SlurmOptions(Options):
    image: str | None = Field(None, description="An Apptainer image. Default: this Python environment.")
    memory: float | None = Field(None, ge=0.25, description="GiB for each job. Default: the site's.")
    time_limit: int | None = Field(
        None, ge=5, description="Minutes; near their end a job saves and is requeued. Default: the site's."
    )
    partition: Word | None = Field(None, description="Default: the site's.")
    gpu_partition: Word | None = Field(None, description="For jobs with a GPU. Default: --partition.")
    gres: Word = Field("gpu:1", description="How a job asks for its GPU.")
    account: Word | None = Field(None, description="The account to charge.")
    sbatch: tuple[str, ...] = Field((), description="Another option for sbatch, as in --sbatch=--qos=long.")
    parallel: int | None = Field(None, ge=1, description="The most jobs of an array at once. Default: all.")
    retries: int = Field(10, ge=0, description="Requeues of a job that was stopped early or killed.")
    max_array: int = Field(
        1000, ge=1, description="The most jobs in an array: at most the site's MaxArraySize."
    )
    logs: str | None = Field(
        None, description="A shared folder. Default: logs in a local output, else oncosift-logs here."
    )


_OPENING = """\
#!/bin/bash
# Submits a study's arrays and its reducer. If Slurm refuses one of them, none is left in the queue.
set -eu
logs={logs}
mkdir -p "$logs"
submitted=()
trap '[ $? = 0 ] || [ -z "${{submitted[*]-}}" ] || scancel "${{submitted[@]}}"' EXIT
submit() {{  # NAME LOG [OPTION...]; Slurm expands % in the folder's name too
  id=$(sbatch --parsable --chdir="$logs" --job-name="$1" --output="${{logs//%/%%}}/$2" "${{@:3}}")
  submitted+=("${{id%%;*}}")
  echo "${{id%%;*}} $1"
}}
"""

# Under `exec` nothing would be left to requeue the job, so the shell stays and passes signals on. After
# SIGTERM the job was cancelled, or Slurm requeues it itself. 137 is SIGKILL's status.
_SUPERVISION = """\
terminated=
trap 'kill -USR1 $!' USR1
trap 'terminated=yes; kill -TERM $!' TERM
{command} &
while kill -0 $! 2>/dev/null; do wait $!; done
wait $!
status=$?
if [[ -z $terminated && $status =~ ^(75|137)$ && ${{SLURM_RESTART_COUNT:-0}} -lt {retries} ]]; then
  scontrol requeue {job}
fi
exit $status
"""


def _words(words: Iterable[str]) -> str:
    """Quoted for bash on one line, so that no text can end a here-document or pose as a directive."""
    return shlex.join(words).replace("\n", r"'$'\n''")


def _local(output: str) -> str | None:
    return None if output.startswith(S3) else output


def _logs(output: str, options: SlurmOptions) -> str:
    return str(Path(options.logs or (Path(output, "logs") if _local(output) else "oncosift-logs")).absolute())


def check(spec: Spec, options: SlurmOptions) -> None:
    if "\\" in (logs := _logs(spec.output, options)):
        raise InputError(f"Slurm cannot log to {logs}. Give --logs a folder with no backslash in its path.")
    if not options.image:
        return
    if "://" in options.image or not Path(options.image).exists():
        raise InputError(
            f"--image {options.image}: no such file. Run `apptainer build oncosift.sif docker://IMAGE`."
        )
    if set(_local(spec.output) or "") & set(",:"):
        raise InputError(f"Apptainer cannot bind {spec.output}. Choose an output with no comma or colon.")


def _command(arguments: list[str], gpu: bool, work: Submission, options: SlurmOptions) -> str:
    variables = [f"{name}={value}" for name, value in options.env.items()]
    program = [PYTHON, "-m", "oncosift"]
    if options.image:
        bind = ["--bind", folder] if (folder := _local(work.output)) else []
        image = str(Path(options.image).absolute())
        program = ["apptainer", "exec", *(["--nv"] if gpu else []), *bind, image, "oncosift"]
    return _words([*(["env", *variables] if variables else []), *program, *arguments])


def _directives(gpu: bool, options: SlurmOptions) -> dict[str, object]:
    return {
        "nodes": 1,
        "ntasks": 1,
        "cpus-per-task": options.cores,
        "mem": options.memory and f"{round(options.memory * 1024)}M",
        "gres": options.gres if gpu else None,
        "time": options.time_limit,
        "partition": options.gpu_partition if gpu and options.gpu_partition else options.partition,
        "account": options.account,
        "signal": "B:USR1@90",  # it may come a minute earlier
        "open-mode": "append",
        "export": "ALL",  # credentials travel in the environment, never in the script
    }


def _submit(call: str, directives: dict[str, object], command: str, job: str, options: SlurmOptions) -> str:
    lines = [
        f"submit {call} {_words(options.sbatch)}".rstrip() + " <<'JOB'",
        "#!/bin/bash",
        *(f"#SBATCH --{key}={value}" for key, value in directives.items() if value),
        "#SBATCH --requeue",
        _SUPERVISION.format(command=command, retries=options.retries, job=job) + "JOB\n",
    ]
    return "\n".join(lines)


def _array(array: Array, work: Submission, options: SlurmOptions) -> str:
    throttle = f"%{options.parallel}" if options.parallel else ""
    directives = {"array": f"0-{array.size - 1}{throttle}"} | _directives(array.gpu, options)
    command = _command(["task", work.frozen, *array.flags], array.gpu, work, options)
    # The last element's SLURM_JOB_ID is the whole array's.
    element = '"${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"'
    return _submit(f"{array.name} %x-%a.log", directives, command, element, options)


def _reducer(work: Submission, options: SlurmOptions) -> str:
    # After a failed task, afterok would wait for ever; this way the reducer runs and names what is missing.
    after = ' --dependency="afterany$(printf :%s "${submitted[@]}")"' if work.arrays else ""
    command = _command(["reduce", work.frozen], False, work, options)
    call = f"{work.reducer} %x.log{after}"
    return _submit(call, _directives(False, options), command, '"$SLURM_JOB_ID"', options)


def render(work: Submission, options: SlurmOptions) -> str:
    opening = _OPENING.format(logs=_words([_logs(work.output, options)]))
    arrays = (_array(array, work, options) for array in work.arrays)
    return "\n".join([opening, *arrays, _reducer(work, options)])


def send(script: str) -> str:
    if not shutil.which("sbatch"):
        raise InputError("sbatch is not on the PATH. Submit from a login node of the cluster.")
    done = subprocess.run(["bash"], input=script, capture_output=True, text=True)
    if done.returncode == 0:
        return (done.stdout + done.stderr).strip()
    if "Unable to contact" in done.stderr or "timed out" in done.stderr:
        raise ServiceError(f"Slurm did not answer. Retry later.\n{done.stderr.strip()}")
    raise InputError(
        "Slurm refused the jobs, and none is queued. Check the options; on a cluster without GPUs add "
        f"--set device=cpu.\n{done.stderr.strip()}"
    )


SCHEDULER = Scheduler(
    summary="Run the unfinished tasks as job arrays on Slurm.",
    options=SlurmOptions,
    check=check,
    largest_array=lambda options: options.max_array,
    render=render,
    send=send,
)
