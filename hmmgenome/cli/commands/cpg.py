from pathlib import Path

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.options import (
    Shard,
    adapt_option,
    annotation_option,
    folder_option,
    genomes_argument,
    model_option,
    shard_option,
)


@command(
    "hmmgenome cpg genome.fa.gz -o results",
    "hmmgenome cpg contigs.fa --model results/cpg.model -o more",
)
@genomes_argument
@folder_option
@model_option
@annotation_option
@adapt_option
@shard_option
def cpg(
    genomes: tuple[Path, ...],
    output: Path,
    model: Path | None,
    annotation: Path | None,
    adapt: Path | None,
    shard: Shard | None,
    threads: int,
) -> None:
    """Find CpG islands.

    Trains on each genome, decodes it, and writes cpg_islands.gff3, cpg_islands.bed, cpg.model and
    cpg.json. A genome that is not CpG-depleted as vertebrates are has no islands.
    """
    from hmmgenome.api.islands import IslandOptions
    from hmmgenome.cli.jobs import Job, annotate_each
    from hmmgenome.core.progress import track
    from hmmgenome.cpg import decode
    from hmmgenome.formats import bed, gff3

    options = IslandOptions(model, annotation, adapt)

    def annotate(job: Job) -> str:
        with job.timing("training"):
            island_model, report = options.model_for(job.whole_genome, job.threads)
        job.keep_model(island_model, report)
        if not island_model.has_islands:
            logger.info("%s: %s", job.name, report.get("reason", ""))
        gff3_file = job.outputs.open("cpg_islands.gff3")
        bed_file = job.outputs.open("cpg_islands.bed")
        gff3_file.write(gff3.HEADER)
        count = bases = 0
        with job.timing("decoding"):
            found = decode(island_model, job.genome, job.threads)
            for record, islands in track(
                found, "Decoding", job.genome.length, size=lambda pair: pair[0].length
            ):
                gff3_file.write(gff3.format_record(record, islands))
                if islands:
                    bed_file.write(bed.format_features(islands))
                    count += len(islands)
                    bases += sum(island.end - island.start for island in islands)
        job.counts |= {"islands": count, "island_bases": bases}
        return counted(count, "CpG island")

    annotate_each("cpg", genomes, output, annotate, threads=threads, shard=shard)
