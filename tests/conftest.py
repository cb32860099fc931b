"""Fixtures for every test: the command, the data folders and outside programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from hmmgenome.cli import hmmgenome as program

ROOT = Path(__file__).parent.parent


def _missing(what):
    if os.environ.get("HMMGENOME_NO_SKIP"):
        pytest.fail(f"{what} is missing, and HMMGENOME_NO_SKIP is set")
    pytest.skip(f"{what} is missing")


@pytest.fixture(scope="session")
def need():
    """`need("gt")` returns an outside program's path, or skips the test."""
    return lambda name: shutil.which(name) or _missing(f"the program {name}")


@pytest.fixture(scope="session")
def benchmark_data():
    """The folder of benchmark genomes that HMMGENOME_DATA names; without it the test skips."""
    folder = Path(os.environ.get("HMMGENOME_DATA", ROOT.parent / "shared" / "data"))
    return folder if folder.is_dir() else _missing(f"the benchmark data ({folder})")


@pytest.fixture(scope="session")
def messy():
    return ROOT / "tests" / "data" / "messy"


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples" / "data"


@pytest.fixture(scope="session")
def cli():
    """`cli("cpg", path, "-o", out)` runs a command in this process and checks its exit code."""

    def run(*words, code=0):
        result = CliRunner().invoke(program, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture(scope="session")
def cli_process():
    """As `cli`, in a process of its own. Keywords go to `subprocess.run`."""

    def run(*words, code=0, **settings):
        command = [sys.executable, "-m", "hmmgenome", *map(str, words)]
        result = subprocess.run(command, **{"capture_output": True, "text": True} | settings)
        assert result.returncode == code, result.stderr
        assert "Traceback" not in str(result.stderr)
        return result

    return run


@pytest.fixture(scope="session")
def validate_gff3(need):
    """Hold a file to GenomeTools' validator, with types checked against the Sequence Ontology."""

    def validate(path):
        command = [need("gt"), "gff3validator", "-typecheck", "so", str(path)]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        assert "warning" not in result.stderr, result.stderr

    return validate
