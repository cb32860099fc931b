"""The annotated genomes that the generic model learns from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.sequences import read_genome
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.genome import Genome

_TABLES = {"mgenitalium": 4}
_START_TRUST = {"ccrescentus_cb15": 1.5, "saureus_502a": 2.5}
"""Nats for an annotated start over another. These two annotations are old, or another tool's."""
_USUAL_START_TRUST = 4.0


@dataclass(frozen=True, eq=False)
class Reference:
    """`genes` are in order, and have their verified start where there is one."""

    name: str
    table: int
    genome: Genome
    genes: list[Gene]
    verified: list[Gene]
    start_trust: float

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
    trust = _START_TRUST.get(folder.name, _USUAL_START_TRUST)
    return Reference(folder.name, _TABLES.get(folder.name, 11), genome, genes, verified, trust)


def read_references(data: Path) -> list[Reference]:
    return [read_reference(folder) for folder in sorted((data / "prokaryotes").iterdir())]
