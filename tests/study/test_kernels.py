import os
import subprocess
import sys

import pytest

from oncosift.study import kernels
from tests.studies import samples, variants, write_study


@pytest.mark.skipif(not kernels._runs_here(), reason="the shipped kernels need AVX2")
def test_a_task_in_the_image_compiles_nothing_and_gets_the_same_result(tmp_path):
    def python(code, *arguments):
        start = f"from oncosift.study import kernels; kernels.SHIPPED = kernels.Path({str(shipped)!r})"
        command = [sys.executable, "-c", f"{start}; {code}", *map(str, arguments)]
        environment = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout

    def journal(output):
        said = python(
            "from oncosift.cli import main; main()", "task", spec, "--index=0", f"--set=output={output}"
        )
        return said, next(tmp_path.glob(f"{output}/tasks/*/journal.jsonl")).read_bytes()

    shipped, table = tmp_path / "kernels", samples()
    spec = write_study(tmp_path, table, variants(table), methods={"auto": {"trials": 15}})
    _, expected = journal("plain")
    python("kernels._compile()")
    said, found = journal("image")
    assert "data loaded" in said
    assert "data saved" not in said
    assert found == expected
