from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from hmmgenome.cli.framework import command
from hmmgenome.cli.options import adapt_option, annotation_option, genomes_argument, trained_option

if TYPE_CHECKING:
    from hmmgenome.core.archive import Data
    from hmmgenome.cpg import IslandModel
    from hmmgenome.sequence.genome import Genome


@command(
    "hmmgenome train cpg genome.fa.gz -o cpg.model",
    "hmmgenome train cpg genome.fa.gz --annotation islands.bed -o cpg.model",
    "hmmgenome train cpg contigs.fa --adapt relative.model -o cpg.model",
)
@genomes_argument
@trained_option
@annotation_option
@adapt_option
def cpg(
    genomes: tuple[Path, ...],
    output: Path,
    annotation: Path | None,
    adapt: Path | None,
    threads: int,
) -> None:
    """Train a CpG island model for `hmmgenome cpg --model`.

    The annotation is a BED file, or a GFF3 file with CpG_island rows. It must be complete for each
    sequence that it names; other sequences are left out.
    """
    from hmmgenome.cli.jobs import train_each

    train_each("cpg", genomes, output, trainer(annotation, adapt, threads))


def trainer(
    annotation: Path | None, adapt: Path | None, threads: int
) -> "Callable[[Genome, str], tuple[IslandModel, Data]]":
    from hmmgenome.cpg import IslandModel, train
    from hmmgenome.formats.islands import read_islands
    from hmmgenome.formats.models import read_model

    generic = read_model(adapt, cpg=IslandModel.from_data).model if adapt else None

    def run(genome: "Genome", name: str) -> "tuple[IslandModel, Data]":
        known = read_islands(annotation, genome) if annotation else None
        return train(genome, annotation=known, adapt=generic, threads=threads)

    return run
