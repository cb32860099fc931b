from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hmmgenome.cli.framework import command
from hmmgenome.cli.gene_options import gene_options
from hmmgenome.cli.messages import counted
from hmmgenome.cli.options import Shard, folder_option, genomes_argument, model_option, shard_option

if TYPE_CHECKING:
    from hmmgenome.cli.jobs import Job
    from hmmgenome.genes.gene import Gene
    from hmmgenome.genes.model import GeneModel
    from hmmgenome.sequence.genome import Record

_BASES_WRITTEN_AT_ONCE = 1 << 18


@command(
    "hmmgenome genes genome.fa.gz -o results",
    "hmmgenome genes contigs.fa --metagenome -o results",
    "hmmgenome genes strain2.fa --model strain1/genes.model -o strain2",
    "hmmgenome genes genomes/*.fa -o results",
)
@genomes_argument
@folder_option
@model_option
@gene_options
@shard_option
def genes(
    genomes: tuple[Path, ...],
    output: Path,
    circular: bool,
    shard: Shard | None,
    threads: int,
    **given: Any,
) -> None:
    """Find protein-coding genes, after training on the genome itself.

    Writes genes.gff3, proteins.faa, cds.fna, genes.model and genes.json. Several genomes go to
    DIR/NAME/.
    """
    from hmmgenome.api.genes import GeneOptions
    from hmmgenome.cli.jobs import annotate_each
    from hmmgenome.core.progress import track
    from hmmgenome.genes.finder import decode

    options = GeneOptions(**given)

    def annotate(job: "Job") -> str:
        evidence = options.read_hints(job.whole_genome)
        with job.timing("training"):
            trained, report = options.model_for(job.whole_genome, evidence, job.threads)
        job.keep_model(trained, report)
        with job.timing("decoding"):
            found = decode(trained, job.genome, hints=evidence, threads=job.threads)
            total = job.genome.length
            _write(job, trained, track(found, "Finding genes", total, size=lambda r: r[0].length))
        return f"{counted(job.counts['genes'], 'gene')} ({trained.kind}, table {trained.table})"

    annotate_each(
        "genes", genomes, output, annotate, threads=threads, shard=shard, circular=circular
    )


def _write(job: "Job", model: "GeneModel", found: "Iterable[tuple[Record, list[Gene]]]") -> None:
    from hmmgenome.core.batching import batched
    from hmmgenome.formats import fasta, gff3
    from hmmgenome.genes.products import coding_letters, proteins
    from hmmgenome.genes.rows import gene_features, product_title

    rows, faa, fna = map(job.outputs.open, ("genes.gff3", "proteins.faa", "cds.fna"))
    rows.write(gff3.HEADER)
    counts = dict.fromkeys(("genes", "partial_genes", "introns", "coding_bases"), 0)
    for batch in batched(found, lambda pair: pair[0].length, _BASES_WRITTEN_AT_ONCE):
        genes, titles, coding = [], [], []
        for record, own in batch:
            rows.write(gff3.format_record(record, gene_features(model, own)))
            genes += own
            titles += [product_title(gene, rank) for rank, gene in enumerate(own, 1)]
            coding += [coding_letters(gene, record) for gene in own]
        faa.write("".join(map(fasta.format_entry, titles, proteins(genes, coding, model.table))))
        fna.write("".join(map(fasta.format_entry, titles, coding)))
        counts["genes"] += len(genes)
        for gene in genes:
            counts["partial_genes"] += not (gene.has_start and gene.has_stop)
            counts["introns"] += len(gene.parts) - 1
            counts["coding_bases"] += gene.coding_length
    job.counts |= counts
