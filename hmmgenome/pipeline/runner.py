"""Starting Snakemake on the bundled workflow, from any folder."""

import fcntl
import json
import logging
import os
import signal
import subprocess
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil
import yaml

from hmmgenome.core.errors import DataError
from hmmgenome.formats.text import open_text
from hmmgenome.pipeline import WORKFLOW
from hmmgenome.pipeline.plan import Plan
from hmmgenome.pipeline.settings import Settings

logger = logging.getLogger(__name__)


def gather_config(configfile: Path | None, entries: Iterable[str]) -> Settings:
    """Return a file's settings, overridden by entries such as `genes.table=4`."""
    config = _read_yaml(configfile) if configfile else {}
    for entry in entries:
        key, _, text = entry.partition("=")
        *sections, option = key.split(".")
        place = config
        for section in sections:
            place[section] = place[section] if isinstance(place.get(section), dict) else {}
            place = place[section]
        place[option] = text
        with suppress(yaml.YAMLError):
            place[option] = yaml.load(text, yaml.BaseLoader)
    return config


def run_workflow(config: Settings, outdir: Path, profile: str | None, words: list[str]) -> int:
    """Run Snakemake inside `outdir`, where it then keeps its records, and return the exit code."""
    config = config | {"input_folder": Path(config.get("input_folder") or "").absolute()}
    Plan.of(config | {"outdir": outdir})  # Bad settings are refused before anything is written.
    records = outdir.absolute() / ".snakemake"
    records.mkdir(parents=True, exist_ok=True)
    text = json.dumps(config | {"outdir": "."}, default=str)
    configfile = records / f"config-{zlib.crc32(text.encode()):08x}.json"
    if profile:
        bundled = WORKFLOW / "profiles" / profile
        profile = os.path.abspath(profile) if os.path.isdir(profile) else profile
        words = ["--profile", str(bundled if bundled.is_dir() else profile), *words]
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")]
    command += ["--configfile", str(configfile), "--keep-going", "--rerun-incomplete", "--nolock"]
    # Unlike Snakemake's own lock, this one ends with the process, so a killed run needs no repair.
    with open(records / "run.lock", "a") as lock:
        _wait_for_turn(lock, outdir)
        configfile.write_text(text)
        if logger.isEnabledFor(logging.INFO):
            command += [] if "--dry-run" in words else ["--quiet", "rules", "host"]
        else:
            command += ["--quiet", "all"]
        return _wait(subprocess.Popen([*command, *words], cwd=outdir, pass_fds=[lock.fileno()]))


def _read_yaml(path: Path) -> Settings:
    with open_text(path) as handle:
        try:
            config = yaml.safe_load(handle) or {}
        except yaml.YAMLError as error:
            raise DataError(f"this is not valid YAML: {error}") from None
        if not isinstance(config, dict):
            raise DataError("expected lines of the form 'key: value'")
        return config


def _wait_for_turn(lock: IO[str], outdir: Path) -> None:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        logger.warning("another run is writing to %s; waiting for it to end", outdir)
        fcntl.flock(lock, fcntl.LOCK_EX)


def _wait(snakemake: "subprocess.Popen[bytes]") -> int:
    received = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        # Snakemake starts no more jobs once told, but it would wait for those that are running.
        with suppress(psutil.Error):
            parent = psutil.Process(snakemake.pid)
            for process in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.Error):
                    process.terminate()

    previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    code = snakemake.wait()
    for number, handler in previous.items():
        signal.signal(number, handler)
    return 128 + received[0] if received else 1 if code < 0 else code
