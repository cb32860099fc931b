import re
from pathlib import Path

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.options import INPUT_FILE, file_option, genome_argument
from hmmgenome.cli.outputs import output_text
from hmmgenome.formats.names import EXPORT_FORMATS, export_format


def _check_prefix(ctx: click.Context, param: click.Parameter, prefix: str | None) -> str | None:
    if prefix is not None and not re.fullmatch("[A-Za-z][A-Za-z0-9]*", prefix):
        raise click.BadParameter("a prefix is a letter, then letters and digits, such as ECO1")
    return prefix


@command(
    "hmmgenome export genome.fa out/annotation.gff3 -o genome.gbk",
    "hmmgenome export genome.fa out/genes.gff3 --locus-tag ECO1 -o genome.tbl",
    "hmmgenome export genome.fa out/genes.gff3 --format gtf -o - | head",
)
@genome_argument
@click.argument("annotation", type=INPUT_FILE)
@file_option("FILE")
@click.option(
    "--format",
    type=click.Choice(list(EXPORT_FORMATS)),
    help="By default, what FILE's ending says: .gbk, .gtf, .bed or .tbl.",
)
@click.option(
    "--locus-tag",
    metavar="PREFIX",
    callback=_check_prefix,
    help="Name the genes PREFIX_00001 and so on, instead of by their IDs.",
)
def export(
    genome: Path, annotation: Path, output: Path, format: str | None, locus_tag: str | None
) -> None:
    """Convert our GFF3 to GenBank, GTF, BED12 or NCBI's feature table."""
    format = format or export_format(output)
    if not format:
        raise click.UsageError(f"the ending of '{output}' names no format; give --format")

    from hmmgenome.formats.annotations import read_annotation
    from hmmgenome.formats.export import WRITERS, arrange
    from hmmgenome.formats.sequences import read_genome
    from hmmgenome.formats.text import naming

    records, features = read_genome(genome), read_annotation(annotation).features
    with naming(annotation):
        sequences = arrange(records, features, locus_tag)
    with output_text(output) as handle:
        WRITERS[format](sequences, handle)
    genes = sum(len(sequence.loci) for sequence in sequences)
    logger.info("Wrote %s to %s", counted(genes, "gene"), output)
