"""What every benchmark needs: its arguments, timing, scoring and tables."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate
from xopen import xopen

HMMGENOME = (sys.executable, "-m", "hmmgenome")
"""The start of a command line: `run(*HMMGENOME, "cpg", genome, "-o", folder)`."""

# A child's peak memory starts from its parent's, so a small process does the launching.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabyte = 2**20 if sys.platform == "darwin" else 2**10
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / megabyte)
sys.exit(status)
"""


class Cost(NamedTuple):
    """Wall time, CPU time, and the peak resident memory of the largest process."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser of the `data` folder, to which a benchmark may add options."""
    result = argparse.ArgumentParser(description=description)
    result.add_argument("data", type=lambda path: Path(path).resolve(), help="the data folder")
    return result


def data_folder(description: str | None) -> Path:
    """Return the data folder of a benchmark that has no options."""
    return parser(description).parse_args().data


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="hmmgenome-benchmark-") as folder:
        yield Path(folder)


def unpacked(source: Path, target: Path) -> Path:
    """Decompress a file, so that peers can read it and nobody is timed decompressing."""
    with xopen(source, "rb") as packed, target.open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return target


def run(*command: object, repeats: int = 1, cwd: Path | None = None) -> Cost:
    """Run a command and return the cost of its fastest run. Its output shows only if it fails."""
    words, costs = [str(word) for word in command], []
    for _ in range(repeats):
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *words],
            capture_output=True,
            errors="replace",
            cwd=cwd,
        )
        if done.returncode:
            raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr[-4000:]}")
        costs.append(Cost(*map(float, done.stdout.split())))
    return min(costs)


def best_seconds(function: Callable[[], object], repeats: int = 3) -> float:
    """Time the fastest of some calls; with two or more, compilation is left out."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def score(data: Path, measure: str, *files: Path) -> dict[str, float]:
    """Score a prediction with `score.py`, the independent yardstick beside the data folder."""
    command = [sys.executable, str(data.parent / "score.py"), measure, *map(str, files)]
    return json.loads(subprocess.check_output(command))


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], decimals: int = 1
) -> None:
    """Print a Markdown table. Floats are rounded, strings stay as they are, None is blank."""
    cells = [[f"{c:,.{decimals}f}" if isinstance(c, float) else c for c in row] for row in rows]
    table = tabulate(cells, header, tablefmt="github", disable_numparse=True)
    print(f"\n### {title}\n\n{table}", flush=True)
