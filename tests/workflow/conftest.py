import gzip
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def write_genome(examples):
    """`write_genome(path, piece, records)` saves a piece of E. coli, 12 kb to a record."""
    letters = "".join(
        gzip.decompress((examples / "ecoli.fna.gz").read_bytes()).decode().split("\n")[1:]
    )

    def write(path, piece=0, records=1):
        starts = [100_000 * piece + 12_000 * number for number in range(records)]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            "".join(f">c{start}\n{letters[start : start + 12_000]}\n" for start in starts)
        )
        return path

    return write


@pytest.fixture
def snakemake(tmp_path):
    """Run Snakemake in the test's folder. The result's `jobs` counts the jobs of each rule."""

    def run(*words, code=0, snakefile=ROOT / "Snakefile"):
        command = [sys.executable, "-m", "snakemake", "-s", snakefile, "--cores", "2", *words]
        result = subprocess.run(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert result.returncode == code, result.stdout
        assert "Traceback" not in result.stdout
        counts = re.findall(r"^(\w+) +(\d+)$", result.stdout, re.MULTILINE)
        result.jobs = {rule: int(n) for rule, n in counts if rule not in ("all", "total")}
        return result

    return run
