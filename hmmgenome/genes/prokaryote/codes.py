"""What a genetic code means to the bundled tables, which were learned under code 11."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.prokaryote.strands import BASES, Integers
from hmmgenome.sequence.genetic_code import CODONS, genetic_code

BACTERIAL = 11
START_CODONS = ("ATG", "GTG", "TTG")
START_TRIPLETS = np.array([CODONS.index(codon) for codon in START_CODONS])

_WITH_BACTERIAL_RIBOSOMES = (4, 11, 15, 25)  # NCBI lists only ATG for 15, but phages use all three


def usable_starts(table: int) -> Integers:
    """Return the indices in `START_CODONS` of those that start genes under a code."""
    listed = genetic_code(table).is_start[START_TRIPLETS]
    return np.flatnonzero(listed | (table in _WITH_BACTERIAL_RIBOSOMES))


def synonymous(table: int, other: int | None = None) -> NDArray[np.bool_]:
    """Return [codon, codon under the `other` code, or the same]: whether they mean the same."""
    ours, theirs = (
        np.frombuffer(genetic_code(t).amino_acids, np.uint8) for t in (table, other or table)
    )
    return ours[:, None] == theirs


@cache
def stand_ins(table: int) -> Integers:
    """Return for each codon the most similar one that has its meaning under code 11."""
    shared_bases = (BASES[:, :, None] == BASES[:, None, :]).sum(axis=0)
    return np.where(synonymous(table, BACTERIAL), shared_bases, -1).argmax(axis=1)
