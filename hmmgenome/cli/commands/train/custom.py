from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import logger
from hmmgenome.cli.options import (
    INPUT_FILE,
    adapt_option,
    annotation_option,
    genomes_argument,
    trained_option,
)
from hmmgenome.cli.outputs import output_text
from hmmgenome.core.errors import DataError
from hmmgenome.formats.names import ending

if TYPE_CHECKING:
    from hmmgenome.core.archive import Data
    from hmmgenome.custom.model import CustomModel
    from hmmgenome.sequence.genome import Genome


@command(
    "hmmgenome train custom genome.fa --model gc_content.yaml -o trained.model",
    "hmmgenome train custom genome.fa --model gc_content.yaml -o trained.yaml",
    "hmmgenome train custom genome.fa --model gc_content.yaml --annotation known.bed -o m.model",
    "hmmgenome train custom contig.fa --adapt trained.model -o adapted.model",
)
@genomes_argument
@trained_option
@click.option("--model", type=INPUT_FILE, metavar="MODEL", help="Your model, to start from.")
@annotation_option
@click.option("--elsewhere", metavar="LABEL", help="The label between the annotation's rows.")
@adapt_option
@click.option(
    "--strength",
    type=click.FloatRange(0, 1e12),
    metavar="N",
    help="Hold each distribution to its start as firmly as N bases would.",
)
@click.option(
    "--iterations",
    type=click.IntRange(0),
    default=100,
    show_default=True,
    metavar="N",
    help="Stop after this many at the latest.",
)
@click.option(
    "--method",
    type=click.Choice(["baum-welch", "viterbi"]),
    default="baum-welch",
    show_default=True,
    help="Count along all paths, or more quickly along the best.",
)
def custom(
    genomes: tuple[Path, ...],
    output: Path,
    model: Path | None,
    annotation: Path | None,
    elsewhere: str | None,
    adapt: Path | None,
    strength: float | None,
    iterations: int,
    method: Literal["baum-welch", "viterbi"],
    threads: int,
) -> None:
    """Train a model of your own, for `hmmgenome decode` and `hmmgenome align`.

    Rows of a BED or GFF3 annotation whose name or type is a label fix the label of their bases.
    An output that ends in .yaml is written as text, in the form of your own file.
    """
    source, as_text = adapt or model, ending(output) in (".yaml", ".yml")
    if source is None:
        raise click.UsageError("give --model or --adapt")
    if elsewhere is not None and not annotation:
        raise click.UsageError("--elsewhere needs --annotation")
    if as_text and (len(genomes) > 1 or genomes[0].is_dir()):
        raise click.UsageError("a .yaml output takes one genome")

    from hmmgenome.cli.jobs import train_each
    from hmmgenome.custom.training import ADAPTATION_STRENGTH, train
    from hmmgenome.formats.annotations import on_genome, read_annotation
    from hmmgenome.formats.own_models import format_model, read_own_model
    from hmmgenome.formats.sequences import read_genome
    from hmmgenome.formats.text import naming

    start: CustomModel = read_own_model(source)
    if adapt and model and read_own_model(model).hmm.states != start.hmm.states:
        raise DataError(f"{adapt}: its states are not those of {model}")
    rows = read_annotation(annotation).features if annotation else None

    def run(genome: "Genome", threads: int) -> "tuple[CustomModel, Data]":
        known = None
        if annotation and rows is not None:
            with naming(annotation):
                known = on_genome(rows, genome, annotation)
        return train(
            start,
            genome,
            annotation=known,
            elsewhere=elsewhere,
            strength=(ADAPTATION_STRENGTH if adapt else 0) if strength is None else strength,
            iterations=iterations,
            method=method,
            threads=threads,
        )

    if not as_text:
        return train_each("custom", genomes, output, run, threads=threads)
    with output_text(output) as handle:
        handle.write(format_model(run(read_genome(genomes[0]), threads)[0]))
    logger.info("Wrote %s", output)
