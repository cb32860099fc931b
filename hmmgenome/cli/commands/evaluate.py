from pathlib import Path

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.options import INPUT_FILE, file_option
from hmmgenome.cli.outputs import output_text


@command(
    "hmmgenome evaluate out/genes.gff3 reference.gff3.gz",
    "hmmgenome evaluate out/cpg_islands.gff3 known_islands.bed --json",
)
@click.argument("predicted", type=INPUT_FILE)
@click.argument("reference", type=INPUT_FILE)
@click.option(
    "--verified-starts",
    type=INPUT_FILE,
    metavar="FILE",
    help="Also count how many of these genes, whose starts are proven, are exactly right.",
)
@file_option("FILE", "Write here instead of to standard output.", default="-")
@click.option("--json", "as_json", is_flag=True, help="Write JSON instead of a table.")
def evaluate(
    predicted: Path, reference: Path, verified_starts: Path | None, output: Path, as_json: bool
) -> None:
    """Score genes or CpG islands against a reference.

    Both files may be GFF3, GTF, BED or GenBank. Sensitivity, precision and F1 are
    percentages, at each of these levels:

    \b
      stop    genes with the right stop codon (the usual figure for prokaryotes)
      exact   genes with the right start and stop
      exon    coding exons with both edges right
      gene    genes with every coding exon of one isoform right (usual for eukaryotes)
      island  islands that overlap one in the other file
      base    bases in islands
    """
    from hmmgenome.formats import evaluation, reports, tsv

    figures = evaluation.evaluate(predicted, reference, verified_starts)
    table = "".join(map(tsv.format_row, [("measure", "value"), *figures.items()]))
    with output_text(output) as handle:
        handle.write(reports.format_json(figures) if as_json else table)
