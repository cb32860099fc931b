from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.options import INPUT_FILE, file_option, genome_argument, output_text

if TYPE_CHECKING:
    from hmmgenome.sequence.features import Feature
    from hmmgenome.sequence.genome import Record


@command(
    "hmmgenome decode genome.fa --model gc_content.yaml -o runs.gff3",
    "hmmgenome decode genome.fa --model trained.model --method posterior -o runs.gff3",
    "hmmgenome decode promoter.fa --model gc_content.yaml --paths 5 -o paths.gff3",
)
@genome_argument
@click.option(
    "--model",
    required=True,
    type=INPUT_FILE,
    metavar="MODEL",
    help="Your model's YAML file, or the result of `hmmgenome train custom`.",
)
@file_option("OUT.gff3")
@click.option(
    "--method",
    type=click.Choice(["viterbi", "posterior"]),
    default="viterbi",
    show_default=True,
    help="Take the most probable path, or the most probable label of each base.",
)
@click.option("--paths", type=click.IntRange(1), metavar="K", help="Write the K best paths.")
def decode(
    genome: Path,
    model: Path,
    output: Path,
    method: Literal["viterbi", "posterior"],
    paths: int | None,
    threads: int,
) -> None:
    """Label a genome with a model of your own.

    Each run of one label becomes a feature, with the label as its Name and the label's mean
    posterior as its score.
    """
    if paths and method == "posterior":
        raise click.UsageError("--paths ranks whole paths, so it cannot go with --method posterior")

    from hmmgenome.custom import decoding
    from hmmgenome.custom.model import CustomModel
    from hmmgenome.formats.own_models import read_own_model
    from hmmgenome.formats.sequences import read_genome

    own: CustomModel = read_own_model(model)
    records = read_genome(genome)
    results = decoding.decode(own, records, method, paths, threads)
    write_labels(results, "Decoding", records.length, genome, output)


def write_labels(
    results: "Iterable[tuple[Record, list[Feature]]]",
    task: str,
    bases: int,
    source: Path,
    output: Path,
) -> None:
    from collections import Counter

    from hmmgenome.core.errors import DataError
    from hmmgenome.core.progress import track
    from hmmgenome.formats import gff3
    from hmmgenome.formats.text import display_name

    found: Counter[object] = Counter()
    with output_text(output) as handle:
        handle.write(gff3.HEADER)
        try:
            for record, features in track(results, task, bases, size=lambda pair: pair[0].length):
                handle.write(gff3.format_record(record, features))
                found.update(feature.attributes["Name"] for feature in features)
        except DataError as error:
            raise DataError(f"{display_name(source)}: {error}") from None
    commonest = ", ".join(f"{count:,} {label}" for label, count in found.most_common(10))
    logger.info(
        "Wrote %s to %s (%s)", counted(found.total(), "feature"), output, commonest or "none"
    )
