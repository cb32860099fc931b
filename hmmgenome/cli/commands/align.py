from pathlib import Path

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.options import INPUT_FILE, file_option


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
@file_option("OUT.gff3", "The file to write: BED if it ends in .bed.")
def align(sequences: Path, model: Path, path: str, output: Path, threads: int) -> None:
    """Find the boundaries of a known order of labels.

    A CpG model has the labels background and island; a genome model has noncoding, forward and
    reverse. In the pattern, | separates alternatives, ( ) groups, and ? * + {n} {m,n} repeat.
    The alternative that won is in each feature's `branch` attribute.
    """
    from hmmgenome.api.labelling import aligner
    from hmmgenome.cli.labels import write_labels
    from hmmgenome.formats.sequences import read_genome

    align_each, records = aligner(model, path), read_genome(sequences)
    write_labels(align_each(records, threads), records.length, sequences, output)
