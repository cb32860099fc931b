"""Stretches of DNA laid out for the kernels, which then need to know of one strand only."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.jit import kernel
from hmmgenome.sequence.alphabet import Codes, encode

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]

UNKNOWN = 64
"""The code of a triplet that has an ambiguous base or lies outside every piece."""
MARGIN = 96
"""Unknown bases around each piece, so that a window about a start needs no bounds check."""

_AMBIGUOUS_STOPS = {b"TAR": b"TAA", b"TRA": b"TAA", b"YTA": b"TTA", b"TYA": b"TTA"}
"""Triplets that are a stop however they are read, on this strand or on the other."""


class Strands(NamedTuple):
    """Pieces end to end, followed by the reverse complement of them all.

    The interval (a, b) is the interval (size - b, size - a) on the other strand.
    """

    triplets: Codes  # the triplet that begins at each position
    strong: NDArray[np.uint16]  # running count of G and C on the first strand; it wraps round
    pieces: Integers  # [piece, (start, end)] on the first strand

    @classmethod
    def of(cls, pieces: Sequence[bytes]) -> "Strands":
        """Lay out pieces, none of which holds an assembly gap."""
        letters = (b"N" * MARGIN).join([b"", *pieces, b""])
        if any(letter in letters for letter in b"RYry"):
            letters = letters.upper()
            for ambiguous, stop in _AMBIGUOUS_STOPS.items():
                letters = letters.replace(ambiguous, stop)
        triplets = np.full(2 * len(letters), UNKNOWN, np.uint8)
        strong = np.zeros(len(letters) + 1, np.uint16)
        backward = np.empty(len(letters) - 2, np.uint8)
        _fill(encode(letters), triplets, backward, strong[1:])
        triplets[len(letters) : -2] = backward[::-1]
        lengths = np.array([len(piece) for piece in pieces], np.int64)
        ends = np.cumsum(lengths + MARGIN)
        return cls(triplets, strong, np.column_stack([ends - lengths, ends]))

    @property
    def size(self) -> int:
        return len(self.triplets)

    def hexamers(self) -> Floats:
        """Count pairs of adjacent triplets in every frame of both strands."""
        counts = np.zeros((UNKNOWN + 1, UNKNOWN + 1), np.int32)
        half = self.size // 2
        _count_pairs(self.triplets[: half - 3], self.triplets[3:half], counts)
        known = counts[:UNKNOWN, :UNKNOWN].astype(np.float64)
        return known + known[np.ix_(OPPOSITE, OPPOSITE)].T


BASES = np.array(np.unravel_index(np.arange(64), (4, 4, 4)))
"""[place, triplet]: the code of the base."""
OPPOSITE = np.ravel_multi_index(tuple(3 - BASES[::-1]), (4, 4, 4))
"""Each triplet's reverse complement."""
GC_COUNT = ((BASES == 1) | (BASES == 2)).sum(axis=0)


@kernel
def _fill(bases: Codes, forward: Codes, backward: Codes, strong: NDArray[np.uint16]) -> None:
    second, third = bases[1:], bases[2:]
    for i in range(len(third)):
        a, b, c = bases[i], second[i], third[i]
        known = (a | b | c) < 4
        forward[i] = a << 4 | b << 2 | c if known else UNKNOWN
        backward[i] = (c << 4 | b << 2 | a) ^ 63 if known else UNKNOWN
    count = 0
    for i in range(len(bases)):
        count += (bases[i] + 1) >> 1 & 1
        strong[i] = count


@kernel
def _count_pairs(first: Codes, second: Codes, counts: NDArray[np.int32]) -> None:
    for i in range(len(first)):
        counts[first[i], second[i]] += 1
