"""Studies to submit, and the command line in this process."""

from click.testing import CliRunner

from oncosift.cli import oncosift
from tests import studies

CHEAP = {"cheap": studies.CHEAP}
NEURAL = {"autocancer": {"fusion": "none", "trials": 2}}


def write_study(folder, output, people=60, **keys):
    """The spec's path. Unless ``keys`` say otherwise, it has three tasks: two folds and the final one."""
    keys = {"output": str(output), "validation": {"folds": 2}} | keys
    return studies.write_study(folder, studies.samples(people), **keys)


def command(*arguments, env=None):
    """Returns stdout, and raises what the command raises."""
    result = CliRunner().invoke(oncosift, list(map(str, arguments)), env=env, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout
