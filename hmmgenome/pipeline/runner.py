"""Starting Snakemake on the bundled workflow, from any folder."""

import fcntl
import json
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from hmmgenome.core.errors import DataError
from hmmgenome.core.progress import progress
from hmmgenome.formats.output import output_path
from hmmgenome.pipeline import WORKFLOW
from hmmgenome.pipeline.plan import Plan
from hmmgenome.pipeline.settings import Settings

logger = logging.getLogger(__name__)

_RECORDS = ".snakemake"
_LEVELS = {"Warning": logging.WARNING, "Error": logging.ERROR}
_JOBS_DONE = re.compile(r"\d+ of (\d+) steps")
_BOOKKEEPING = re.compile(
    r"Assuming unrestricted|Building DAG|Using shell|Provided cores|Rules claiming|Job stats"
    r"|Conda environments: ignored|job +count$|[- ]+$|\w+ +\d+$|Select jobs|Execute \d+ jobs"
    r"|\[\w+ \w+ +\d.*\]$|Finished jobid|Removing temporary|Touching output|Elapsed time"
    r"|Complete log|RuleException|CalledProcessError in|Command 'set -euo"
    r"|Exiting because a job|At least one job|WorkflowError:$"
    r"|Wrote "  # The last lines say where the results are.
)


def as_file(path: Path, outdir: Path) -> Path:
    """Return `path`, or for `-` a copy of standard input, which jobs can read more than once."""
    if str(path) != "-":
        return path
    copy = outdir / _RECORDS / "stdin"
    with output_path(copy) as staged, staged.open("wb") as handle:
        shutil.copyfileobj(sys.stdin.buffer, handle)
    return copy


def run_workflow(config: Settings, outdir: Path, profile: str | None, words: list[str]) -> int:
    """Run Snakemake inside `outdir`, where it then keeps its records, and return the exit code."""
    config = config | {"input_folder": Path(config.get("input_folder") or "").absolute()}
    Plan.of(config | {"outdir": outdir})  # Bad settings are refused before anything is written.
    records = outdir.absolute() / _RECORDS
    records.mkdir(parents=True, exist_ok=True)
    text = json.dumps(config | {"outdir": "."}, default=str)
    configfile = records / f"config-{zlib.crc32(text.encode()):08x}.json"
    if profile:
        bundled = WORKFLOW / "profiles" / profile
        profile = os.path.abspath(profile) if os.path.isdir(profile) else profile
        words = ["--profile", str(bundled if bundled.is_dir() else profile), *words]
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")]
    command += ["--configfile", str(configfile), "--keep-going", "--rerun-incomplete", "--nolock"]
    # On a cluster, Snakemake's account of a job is all that the user sees of it.
    command += words if profile or "--dry-run" in words else ["--quiet", "rules", "host", *words]
    # Unlike Snakemake's own lock, this one ends with the process, so a killed run needs no repair.
    with open(records / "run.lock", "a") as lock:
        _wait_for_turn(lock, outdir)
        configfile.write_text(text)
        with (
            subprocess.Popen(
                command,
                cwd=outdir,
                env=_with_writable_cache(records / "cache"),
                pass_fds=[lock.fileno()],
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            ) as snakemake,
            _passing_on_signals(snakemake.pid) as signals,
        ):
            _relay(snakemake.stderr or ())
    if snakemake.returncode and not signals:
        raise DataError(f"the workflow did not finish; the jobs' logs are in {outdir / 'logs'}")
    return 128 + signals[0] if signals else 0


def _with_writable_cache(spare: Path) -> dict[str, str]:
    """Return the environment for Snakemake, which does not start without a cache folder."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute()
    nearest = next(folder for folder in [cache, *cache.parents] if os.path.exists(folder))
    usable = nearest.is_dir() and os.access(nearest, os.W_OK)
    return os.environ | ({} if usable else {"XDG_CACHE_HOME": str(spare)})


def _relay(lines: Iterable[str]) -> None:
    """Show what the jobs say and what goes wrong, with Snakemake's count of jobs as progress."""
    said: set[str] = set()
    just_said: set[str] = set()
    with ExitStack() as stack:
        advance = None
        for line in map(str.rstrip, lines):
            if count := _JOBS_DONE.match(line):
                total = int(count[1])
                advance = advance or stack.enter_context(progress("Workflow", total, "jobs"))
                advance(1)
            elif (
                line and line not in said and line not in just_said and not _BOOKKEEPING.match(line)
            ):
                label, _, text = line.partition(": ")
                logger.log(
                    _LEVELS.get(label, logging.INFO), "%s", text if label in _LEVELS else line
                )
                if label in ("Warning", "First run"):  # Several jobs say these alike.
                    said.add(line)
                # So do the jobs of one bad genome, but an error is repeated once it has scrolled.
                just_said = just_said | {line} if label == "Error" else set()


def _wait_for_turn(lock: IO[str], outdir: Path) -> None:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        logger.warning("another run is writing to %s; waiting for it to end", outdir)
        fcntl.flock(lock, fcntl.LOCK_EX)


@contextmanager
def _passing_on_signals(pid: int) -> Iterator[list[int]]:
    """Stop a process and its jobs on Ctrl-C or SIGTERM. Yield the signals received."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        # Snakemake starts no more jobs once told, but it would wait for those that are running.
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            for process in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.Error):
                    process.terminate()

    previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
