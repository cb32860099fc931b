"""The frame around work on a genome: reading, timing, reporting and carrying on after a bad one."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import click

from hmmgenome import __version__
from hmmgenome.cli.messages import EXPECTED_ERRORS, collecting_warnings, counted, explain, logger
from hmmgenome.cli.options import Shard
from hmmgenome.cli.outputs import inputs, output_folder, output_path
from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.formats import shards
from hmmgenome.formats.models import Storable, model_bytes
from hmmgenome.formats.names import genome_name, name_genomes
from hmmgenome.formats.output import Outputs
from hmmgenome.formats.reports import format_json
from hmmgenome.formats.sequences import read_genome
from hmmgenome.sequence.genome import Genome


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
    shard: Shard | None = None,
    circular: bool = False,
) -> None:
    """Annotate each genome into `folder`, or several into `folder/NAME`.

    `annotate` writes the files and returns what it found, as in '4,301 genes'.
    """
    if shard and not _model_is_given():
        raise click.UsageError("--shard needs --model, so that every shard uses the same one")

    def run(name: str, path: Path, target: Path) -> None:
        with collecting_warnings() as warnings:
            start = time.perf_counter()
            whole = read_genome(path, circular=circular)
            genome = shards.select(whole, shard) if shard else whole
            with output_folder(target) as outputs, collecting_warnings() as own_warnings:
                job = Job(step, name, genome, whole, outputs, own_warnings)
                job.counts |= {"sequences": len(genome), "bases": genome.length}
                job.timings["reading"] = round(time.perf_counter() - start, 3)
                found = annotate(job)
                job.timings["total"] = round(time.perf_counter() - start, 3)
                _write_report(job, warnings, shard)
        logger.info("%s: %s in %s (%.1f s)", name, found, _size(genome), job.timings["total"])
        logger.info("Wrote to %s: %s", target, ", ".join(outputs.names))

    _each(paths, lambda name, path: run(name, path, folder / name if _several(paths) else folder))


def train_each(
    kind: str,
    paths: Sequence[Path],
    output: Path,
    train: Callable[[Genome], tuple[Storable, Data]],
    *,
    circular: bool = False,
) -> None:
    """Save the model and report of `train(genome)`; several go to `output/NAME.model`."""

    def run(name: str, path: Path) -> None:
        target = output / f"{name}.model" if _several(paths) or output.is_dir() else output
        genome = read_genome(path, circular=circular)
        with output_path(target) as staged, collecting_warnings() as warnings:
            model, report = train(genome)
            staged.write_bytes(model_bytes(kind, model, _with_warnings(report, warnings)))
        logger.info("%s: trained the %s model on %s", name, kind, _size(genome))
        logger.info("Wrote %s", target)

    _each(paths, run)


def _each(paths: Sequence[Path], run: Callable[[str, Path], None]) -> None:
    if not _several(paths):
        return run(genome_name(paths[0]), paths[0])
    genomes, failed = name_genomes(paths), []
    inputs().extend(genomes.values())
    for name, path in genomes.items():
        try:
            run(name, path)
        except EXPECTED_ERRORS as error:
            cause = explain(error)
            logger.error("%s", cause if cause.startswith(f"{path}: ") else f"{path}: {cause}")
            failed.append(name)
    if failed:
        raise DataError(f"{len(failed)} of {len(genomes)} genomes failed: {', '.join(failed)}")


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
