"""The annotated genomes that the generic model learns from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.sequences import read_genome
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.genome import Genome

_TABLES = {"mgenitalium": 4}

VERIFIED, CURATED, AUTOMATIC, OLD = range(4)
"""How good an annotation's starts are."""
_QUALITIES = {
    **dict.fromkeys(
        ["ecoli_k12", "bsub_168", "hsalinarum_r1", "phage_lambda", "phage_t7"], CURATED
    ),
    **dict.fromkeys(["ccrescentus_cb15", "synechocystis_6803", "mgenitalium"], OLD),
}


@dataclass(frozen=True, eq=False)
class Reference:
    """`genes` are in order, and have their verified start where there is one."""

    name: str
    table: int
    genome: Genome
    genes: list[Gene]
    verified: list[Gene]
    quality: int

    @cached_property
    def whole_genes(self) -> list[Gene]:
        lengths = {record.name: record.length for record in self.genome}
        return [
            gene
            for gene in self.genes
            if gene.has_start and gene.has_stop and len(gene.parts) == 1
            if gene.coding_length % 3 == 0 and gene.end <= lengths[gene.sequence]
        ]


def read_reference(folder: Path) -> Reference:
    genome = read_genome(folder / "genome.fna.xz")
    path = folder / "verified_starts.gff3.xz"
    verified = read_genes(path, genome).genes if path.exists() else []
    by_stop = {
        (gene.sequence, gene.strand, gene.end if gene.strand == "+" else gene.start): gene
        for gene in [*read_genes(folder / "genes.gff3.xz", genome).genes, *verified]
    }
    genes = sorted(by_stop.values(), key=lambda gene: (gene.sequence, gene.start))
    quality = _QUALITIES.get(folder.name, AUTOMATIC)
    return Reference(folder.name, _TABLES.get(folder.name, 11), genome, genes, verified, quality)


def read_references(data: Path) -> list[Reference]:
    return [read_reference(folder) for folder in sorted((data / "prokaryotes").iterdir())]
