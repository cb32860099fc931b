"""Decoding a genome in parts, and joining their results into those of a single run."""

import filecmp
import json
import shutil
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.formats.names import STEPS
from hmmgenome.formats.output import Outputs
from hmmgenome.formats.reports import format_json
from hmmgenome.formats.text import open_text
from hmmgenome.sequence.genome import Genome


class _Result(NamedTuple):
    """One shard's result, as its .json file describes it."""

    number: int
    total: int
    checksum: int
    files: list[str]
    folder: Path
    report: Data


def select(genome: Genome, shard: tuple[int, int]) -> Genome:
    """Return the records whose middle lies in the shard's share of the genome."""
    number, total = shard
    records, offset, length = [], 0, genome.length
    for record in genome:
        if (offset + record.length // 2) * total // length == number - 1:
            records.append(record)
        offset += record.length
    return Genome(tuple(records))


def describe(shard: tuple[int, int], genome: Genome, files: list[str]) -> Data:
    """Return what a shard's .json file must say for `gather` to check and join it."""
    checksum = zlib.crc32("".join(f"{r.name} {r.length}\n" for r in genome).encode())
    return {"number": shard[0], "total": shard[1], "checksum": checksum, "files": list(files)}


def gather(folders: Iterable[Path], outputs: Outputs) -> None:
    """Write the files of an unsharded run, for each step whose shards are in `folders`."""
    steps = defaultdict(list)
    for folder in folders:
        found = [step for step in STEPS if (folder / f"{step}.json").exists()]
        if not found:
            raise DataError(f"{folder}: there is no result of `cpg --shard` or `genes --shard`")
        for step in found:
            steps[step].append(_read_result(folder / f"{step}.json"))
    for step, results in steps.items():
        results.sort(key=lambda result: result.number)
        _check_complete(step, results)
        for name in results[0].files:
            _join([result.folder / name for result in results], outputs.path(name))
        outputs.open(f"{step}.json").write(format_json(_join_reports(results)))


def _read_result(path: Path) -> _Result:
    with open_text(path) as handle:
        try:
            report = json.load(handle)
            shard = report.pop("shard")
            files = [Path(name).name for name in shard["files"]]
            numbers = int(shard["number"]), int(shard["total"]), int(shard["checksum"])
            result = _Result(*numbers, files, path.parent, report)
            _join_reports([result])
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            raise DataError("this is not the report of a run with --shard") from None
    return result


def _check_complete(step: str, results: list[_Result]) -> None:
    first = results[0]
    for result in results:
        if (result.total, result.checksum) != (first.total, first.checksum):
            raise DataError(
                f"{first.folder} and {result.folder} differ in their genome or number of shards"
            )
    numbers = [result.number for result in results]
    if len(numbers) != first.total or numbers != list(range(1, len(numbers) + 1)):
        given = ", ".join(map(str, numbers))
        raise DataError(f"{step} needs each of its {first.total} shards once, but has {given}")


def _join(parts: list[Path], target: Path) -> None:
    if target.suffix == ".model":
        for part in parts:
            if not filecmp.cmp(parts[0], part, shallow=False):
                raise DataError(f"the shards used different models: {parts[0]} and {part}")
        parts = parts[:1]
    with target.open("wb") as joined:
        for index, part in enumerate(parts):
            with part.open("rb") as handle:
                if index and target.suffix == ".gff3":
                    handle.readline()  # ##gff-version
                shutil.copyfileobj(handle, joined)


def _join_reports(results: list[_Result]) -> Data:
    counts: Counter[str] = Counter()
    timings: Counter[str] = Counter()
    warnings: dict[str, None] = {}
    for result in results:
        counts.update(result.report["counts"])
        timings.update(result.report["timings"])
        warnings |= dict.fromkeys(result.report["warnings"])
    return results[0].report | {
        "counts": {name: int(count) for name, count in counts.items()},
        "timings": {task: round(seconds, 3) for task, seconds in timings.items()},
        "warnings": list(warnings),
    }
