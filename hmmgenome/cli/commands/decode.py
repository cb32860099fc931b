from pathlib import Path
from typing import Literal

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.options import INPUT_FILE, file_option, genome_argument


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
@file_option("OUT.gff3", "The file to write: BED if it ends in .bed.")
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

    from hmmgenome.cli.labels import write_labels
    from hmmgenome.custom import decoding
    from hmmgenome.custom.model import CustomModel
    from hmmgenome.formats.own_models import read_own_model
    from hmmgenome.formats.sequences import read_genome

    own: CustomModel = read_own_model(model)
    records = read_genome(genome)
    results = decoding.decode(own, records, method, paths, threads)
    write_labels(results, records.length, genome, output)
