from pathlib import Path
from typing import TYPE_CHECKING

import click

from hmmgenome.cli.commands.decode import write_labels
from hmmgenome.cli.framework import command
from hmmgenome.cli.options import INPUT_FILE, file_option

if TYPE_CHECKING:
    from hmmgenome.compare.model import GenomeModel
    from hmmgenome.cpg import IslandModel
    from hmmgenome.custom.model import CustomModel


@command(
    "hmmgenome align promoter.fa --model cpg.model --path 'background island background' -o o.gff3",
    "hmmgenome align contig.fa --model ecoli.model --path 'noncoding (forward|reverse) noncoding' "
    "-o o.gff3",
    "hmmgenome align contig.fa --model gc_content.yaml --path '(at_rich gc_rich){3}' -o o.gff3",
)
@click.argument("sequences", type=INPUT_FILE)
@click.option(
    "--model",
    required=True,
    type=INPUT_FILE,
    metavar="MODEL",
    help="A CpG model, a genome model or one of your own.",
)
@click.option("--path", required=True, metavar="PATTERN", help="The labels, in order.")
@file_option("OUT.gff3")
def align(sequences: Path, model: Path, path: str, output: Path, threads: int) -> None:
    """Find the boundaries of a known order of labels.

    A CpG model has the labels background and island; a genome model has noncoding, forward and
    reverse. In the pattern, | separates alternatives, ( ) groups, and ? * + {n} {m,n} repeat.
    The alternative that won is in each feature's `branch` attribute.
    """
    from hmmgenome.cpg import IslandModel
    from hmmgenome.custom.alignment import Aligner
    from hmmgenome.formats.sequences import read_genome

    given = read_labelled(model)
    types = {"island": "CpG_island"} if isinstance(given, IslandModel) else {}
    aligner = Aligner(given.labelled(), path, getattr(given, "types", types))
    records = read_genome(sequences)
    write_labels(aligner(records, threads), "Aligning", records.length, sequences, output)


def read_labelled(path: Path) -> "CustomModel | IslandModel | GenomeModel":
    """Load any model that has one labelled state for each position."""
    from hmmgenome.compare.model import GenomeModel
    from hmmgenome.cpg import IslandModel
    from hmmgenome.formats.own_models import read_own_model

    return read_own_model(path, cpg=IslandModel.from_data, genome=GenomeModel.from_data)
