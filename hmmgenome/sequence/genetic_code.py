"""NCBI's genetic codes, indexed by codon: bases a, b, c make the codon 16a + 4b + c."""

import itertools
from dataclasses import dataclass
from functools import cache

import numpy as np
from Bio.Data.CodonTable import unambiguous_dna_by_id
from Bio.Data.IUPACData import ambiguous_dna_values
from numpy.typing import NDArray

from hmmgenome.core.errors import DataError
from hmmgenome.sequence.alphabet import AMBIGUOUS, encode

CODONS = tuple(map("".join, itertools.product("ACGT", repeat=3)))
TABLES = tuple(sorted(unambiguous_dna_by_id))


@dataclass(frozen=True, eq=False)
class GeneticCode:
    """One translation table. `amino_acids` holds 64 letters, with `*` for a stop.

    A codon that may be either a stop or an amino acid (tables 27, 28 and 31) counts as a stop.
    """

    table: int
    amino_acids: bytes
    is_start: NDArray[np.bool_]

    @property
    def is_stop(self) -> NDArray[np.bool_]:
        return np.frombuffer(self.amino_acids, np.uint8) == ord("*")

    def translate(self, letters: bytes) -> bytes:
        """Translate whole codons. An ambiguous one is X, unless all its readings agree."""
        first, second, third = encode(letters)[: len(letters) // 3 * 3].reshape(-1, 3).T.copy()
        protein = bytearray(first * 16 + second * 4 + third).translate(self.amino_acids * 4)
        for index in np.flatnonzero((first | second | third) >= AMBIGUOUS).tolist():
            protein[index] = _resolve(self.amino_acids, letters[3 * index : 3 * index + 3].upper())
        return bytes(protein)


@cache
def _resolve(amino_acids: bytes, codon: bytes) -> int:
    choices = (ambiguous_dna_values.get(chr(base), "ACGT") for base in codon)
    readings = {amino_acids[CODONS.index("".join(bases))] for bases in itertools.product(*choices)}
    return readings.pop() if len(readings) == 1 else ord("X")


@cache
def genetic_code(table: int) -> GeneticCode:
    """Return the code that NCBI gives this number."""
    if table not in TABLES:
        known = ", ".join(map(str, TABLES))
        raise DataError(f"there is no NCBI translation table {table}; the tables are {known}")
    source = unambiguous_dna_by_id[table]
    letters = ("*" if c in source.stop_codons else source.forward_table[c] for c in CODONS)
    is_start = np.array([codon in source.start_codons for codon in CODONS])
    return GeneticCode(table, "".join(letters).encode(), is_start)
