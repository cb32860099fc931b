"""The frame around work on a genome: reading, timing, reporting and carrying on after a bad one."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

import click

from hmmgenome import __version__
from hmmgenome.cli.messages import EXPECTED_ERRORS, collecting_warnings, counted, explain, logger
from hmmgenome.cli.options import Shard
from hmmgenome.cli.outputs import inputs, output_folder, output_path
from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.core.threads import ordered_map
from hmmgenome.formats import shards
from hmmgenome.formats.models import Storable, model_bytes
from hmmgenome.formats.names import genome_name, name_genomes
from hmmgenome.formats.output import Outputs
from hmmgenome.formats.reports import format_json
from hmmgenome.formats.sequences import read_genome
from hmmgenome.sequence.genome import Genome

_MOST_AT_ONCE = 4  # More would only queue for Python's lock.


@dataclass
class Job:
    """One genome's turn. `report` and `counts` end up in the step's .json file.

    `genome` holds the records to decode, which for a shard are only some of `whole_genome`.
    `counts` holds what adds up over shards, such as the number of genes.
    """

    step: str
    name: str
    genome: Genome
    whole_genome: Genome
    outputs: Outputs
    warnings: list[str]
    threads: int
    report: Data = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    timings: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timing(self, task: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.timings[task] = round(time.perf_counter() - start, 3)

    def keep_model(self, model: Storable, report: Data) -> None:
        """Write the step's model file, and put the report of its training in the .json file."""
        if not _model_is_given():
            report = _with_warnings(report, self.warnings)
        self.outputs.path(f"{self.step}.model").write_bytes(model_bytes(self.step, model, report))
        self.report |= report


def annotate_each(
    step: str,
    paths: Sequence[Path],
    folder: Path,
    annotate: Callable[[Job], str],
    *,
    threads: int,
    shard: Shard | None = None,
    circular: bool = False,
) -> None:
    """Annotate each genome into `folder`, or several into `folder/NAME`.

    `annotate` writes the files and returns what it found, as in '4,301 genes'.
    """
    if shard and not _model_is_given():
        raise click.UsageError("--shard needs --model, so that every shard uses the same one")

    def run(name: str, path: Path, threads: int) -> None:
        target = folder / name if _several(paths) else folder
        with collecting_warnings() as warnings:
            start = time.perf_counter()
            whole = read_genome(path, circular=circular)
            genome = shards.select(whole, shard) if shard else whole
            with output_folder(target) as outputs, collecting_warnings() as own_warnings:
                job = Job(step, name, genome, whole, outputs, own_warnings, threads)
                job.counts |= {"sequences": len(genome), "bases": genome.length}
                job.timings["reading"] = round(time.perf_counter() - start, 3)
                found = annotate(job)
                job.timings["total"] = round(time.perf_counter() - start, 3)
                _write_report(job, warnings, shard)
        logger.info("%s: %s in %s (%.1f s)", name, found, _size(genome), job.timings["total"])
        logger.info("Wrote to %s: %s", target, ", ".join(outputs.names))

    _each(paths, run, threads)


def train_each(
    kind: str,
    paths: Sequence[Path],
    output: Path,
    train: Callable[[Genome, int], tuple[Storable, Data]],
    *,
    threads: int,
    circular: bool = False,
) -> None:
    """Save the model and report of `train(genome, threads)`; several go to `output/NAME.model`."""

    def run(name: str, path: Path, threads: int) -> None:
        target = output / f"{name}.model" if _several(paths) or output.is_dir() else output
        genome = read_genome(path, circular=circular)
        with output_path(target) as staged, collecting_warnings() as warnings:
            model, report = train(genome, threads)
            staged.write_bytes(model_bytes(kind, model, _with_warnings(report, warnings)))
        logger.info("%s: trained the %s model on %s", name, kind, _size(genome))
        logger.info("Wrote %s", target)

    _each(paths, run, threads)


def _each(paths: Sequence[Path], run: Callable[[str, Path, int], None], threads: int) -> None:
    if not _several(paths):
        return run(genome_name(paths[0]), paths[0], threads)
    genomes, context = name_genomes(paths), click.get_current_context()
    inputs().extend(genomes.values())
    at_once = _genomes_at_once(genomes.values(), threads)

    def fails(name: str) -> bool:
        path = genomes[name]
        try:
            with context.scope(cleanup=False):
                run(name, path, threads // at_once)
        except EXPECTED_ERRORS as error:
            cause = explain(error)
            logger.error("%s", cause if cause.startswith(f"{path}: ") else f"{path}: {cause}")
            return True
        return False

    if failed := list(compress(genomes, ordered_map(fails, genomes, at_once))):
        raise DataError(f"{len(failed)} of {len(genomes)} genomes failed: {', '.join(failed)}")


def _genomes_at_once(paths: Collection[Path], threads: int) -> int:
    """One small genome keeps few threads busy, so many of them go side by side."""
    from hmmgenome.pipeline.batch import SMALL_MEGABASES
    from hmmgenome.pipeline.samples import megabases

    if not all(path.is_file() and megabases(path) <= SMALL_MEGABASES for path in paths):
        return 1
    return max(min(threads, len(paths) // 2, _MOST_AT_ONCE), 1)


def _model_is_given() -> bool:
    return bool(click.get_current_context().params.get("model"))


def _with_warnings(report: Data, warnings: list[str]) -> Data:
    return report | {"warnings": list(dict.fromkeys([*report.get("warnings", []), *warnings]))}


def _several(paths: Sequence[Path]) -> bool:
    return len(paths) > 1 or paths[0].is_dir()


def _size(genome: Genome) -> str:
    return f"{counted(len(genome), 'sequence')}, {counted(genome.length, 'base')}"


def _write_report(job: Job, warnings: list[str], shard: Shard | None) -> None:
    report = {"version": __version__, "genome": job.name} | job.report
    report = _with_warnings(report, warnings) | {"counts": job.counts, "timings": job.timings}
    if shard:
        report["shard"] = shards.describe(shard, job.whole_genome, job.outputs.names)
    job.outputs.open(f"{job.step}.json").write(format_json(report))
