from pathlib import Path
from typing import Any

from hmmgenome.cli.framework import command
from hmmgenome.cli.gene_options import gene_options
from hmmgenome.cli.options import genomes_argument, trained_option


@command(
    "hmmgenome train genes genome.fa -o genes.model",
    "hmmgenome train genes genome.fa --annotation genes.gff3 -o genes.model",
    "hmmgenome train genes plasmid.fa --adapt host/genes.model -o plasmid.model",
)
@genomes_argument
@trained_option
@gene_options
def genes(
    genomes: tuple[Path, ...], output: Path, circular: bool, threads: int, **given: Any
) -> None:
    """Train a gene model, for use with `hmmgenome genes --model`."""
    from hmmgenome.api.genes import GeneOptions
    from hmmgenome.cli.jobs import train_each

    options = GeneOptions(**given)
    train_each(
        "genes",
        genomes,
        output,
        lambda genome, threads: options.model_for(genome, options.read_hints(genome), threads),
        threads=threads,
        circular=circular,
    )
