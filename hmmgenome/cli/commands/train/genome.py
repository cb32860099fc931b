from pathlib import Path

from hmmgenome.cli.framework import command
from hmmgenome.cli.options import adapt_option, genomes_argument, trained_option


@command(
    "hmmgenome train genome ecoli.fa.gz -o models/ecoli.model",
    "hmmgenome train genome references/ -o models",
    "hmmgenome train genome contig.fa --adapt models/relative.model -o models/new.model",
)
@genomes_argument
@trained_option
@adapt_option
def genome(genomes: tuple[Path, ...], output: Path, adapt: Path | None, threads: int) -> None:
    """Train a genome's model for `hmmgenome compare`, from its sequence alone."""
    from hmmgenome.cli.jobs import train_each
    from hmmgenome.compare import GenomeModel, train
    from hmmgenome.formats.models import read_model

    generic = read_model(adapt, genome=GenomeModel.from_data).model if adapt else None
    train_each(
        "genome", genomes, output, lambda g, n: train(g, adapt=generic, threads=n), threads=threads
    )
