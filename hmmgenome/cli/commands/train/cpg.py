from pathlib import Path

from hmmgenome.cli.framework import command
from hmmgenome.cli.options import adapt_option, annotation_option, genomes_argument, trained_option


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
    from hmmgenome.api.islands import IslandOptions
    from hmmgenome.cli.jobs import train_each

    options = IslandOptions(annotation=annotation, adapt=adapt)
    train_each("cpg", genomes, output, options.model_for, threads=threads)
