import os
import subprocess
import sys
from functools import partial

import pytest

PROGRAM = """
import logging, sys
from hmmgenome.core.jit import kernel

logging.basicConfig(level=logging.INFO)

@kernel
def double(value):
    return 2 * value

print(double(21), double(0.25), "numba.np.linalg" in sys.modules)
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "temporary").mkdir()
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    environment |= {"XDG_CACHE_HOME": f"{tmp_path}/home", "TMPDIR": f"{tmp_path}/temporary"}
    command, pipe = [sys.executable, tmp_path / "program.py"], subprocess.PIPE
    return partial(subprocess.Popen, command, env=environment, stdout=pipe, stderr=pipe, text=True)


def test_jobs_on_a_cold_cache_compile_each_signature_once(start):
    results = [job.communicate() for job in [start() for _ in range(5)]]
    assert all(out.startswith("42 0.5") for out, _ in results)
    assert 1 <= sum("compiling" in err for _, err in results) <= 2
    assert start().communicate() == ("42 0.5 False\n", "")


@pytest.mark.parametrize(
    ("blocked", "cache"), [(["__pycache__"], "home"), (["__pycache__", "home"], "temporary")]
)
def test_kernels_are_cached_elsewhere_when_a_folder_cannot_be_written(
    start, tmp_path, blocked, cache
):
    for name in blocked:
        (tmp_path / name).touch()  # A file in the way stops root too.
    assert "compiling" in start().communicate()[1]
    assert start().communicate() == ("42 0.5 False\n", "")
    assert len(list((tmp_path / cache).rglob("*.nbc"))) == 2
