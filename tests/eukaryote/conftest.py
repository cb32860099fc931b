"""An invented genome whose genes are known."""

from typing import NamedTuple

import numpy as np
import pytest
from Bio.Seq import reverse_complement

from hmmgenome.genes import eukaryote
from hmmgenome.genes.eukaryote.priors import bundled_library
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.genetic_code import CODONS, genetic_code
from hmmgenome.sequence.genome import Entry, Genome


class Invented(NamedTuple):
    text: str
    genes: list[Gene]

    def genome(self, text=None):
        return Genome.of([Entry("chr", (self.text if text is None else text).encode())])

    def found(self, genes):
        """Return the share of the true genes that are among these."""
        known = {(gene.strand, gene.parts) for gene in self.genes}
        return len(known & {(gene.strand, gene.parts) for gene in genes}) / len(known)


def _invent(count, seed=0, table=1):
    rng = np.random.default_rng(seed)
    usage = bundled_library()["spombe"].frequencies["content"][0, 2].reshape(-1, 64).sum(0)
    usage *= ~genetic_code(1).is_stop
    if table == 6:
        for old, new in (("CAA", "TAA"), ("CAG", "TAG")):
            usage[CODONS.index(new)] = 1.5 * usage[CODONS.index(old)]

    def dna(length):
        return "".join(rng.choice(list("ACGT"), length, p=[0.33, 0.17, 0.17, 0.33]))

    pieces, genes, offset = [], [], 0
    for _ in range(count):
        codons = rng.choice(CODONS, rng.integers(150, 600), p=usage / usage.sum())
        coding = "ATG" + "".join(codons) + "TGA"
        cuts = np.sort(rng.choice(np.arange(40, len(coding) - 40, 50), rng.integers(4), False))
        text, parts = "TAATCAAAA", []  # a leader whose stop codon leaves no doubt of the start
        for start, end in zip([0, *cuts], [*cuts, len(coding)], strict=True):
            if start:
                donor = "GCAAGT" if rng.random() < 0.03 else "GTAAGT"
                text += f"{donor}{dna(rng.integers(25, 70))}TACTAACTTTTCTTTAG"
            parts.append((len(text), len(text) + int(end - start)))
            text += coding[start:end]
        strand = "+-"[rng.integers(2)]
        if strand == "-":
            parts = [(len(text) - end, len(text) - start) for start, end in reversed(parts)]
            text = reverse_complement(text)
        gap = dna(rng.integers(300, 1200))
        offset += len(gap)
        genes.append(Gene("chr", strand, tuple((offset + s, offset + e) for s, e in parts)))
        pieces += [gap, text]
        offset += len(text)
    return Invented("".join(pieces) + dna(500), genes)


@pytest.fixture(scope="session")
def invent():
    return _invent


@pytest.fixture(scope="session")
def invented():
    return _invent(200)


@pytest.fixture(scope="session")
def model(invented):
    return eukaryote.train(invented.genome(), threads=1)[0]


@pytest.fixture(scope="session")
def call():
    """`call(model, genome)` returns the genes of all its records."""
    return lambda model, genome, **options: [
        gene for _, genes in eukaryote.decode(model, genome, **options) for gene in genes
    ]
