"""DNA as the island model sees it: space, CpG, space, CpG, ..., space.

A CpG is observed as its flanks, and whether it has an echo: a CpG with the same surroundings
nearby, as in a tandem repeat. A space is observed as the number of CpGs that its C+G content would
lead one to expect, and the number of CpA and TpG in it, which is what methylated CpGs decay into.
Stored models depend on the meaning of these symbols.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmgenome.core.jit import inline, kernel
from hmmgenome.hmm import Sequences
from hmmgenome.sequence.alphabet import AMBIGUOUS, GAP_LENGTH, A, C, G, T, encode

FLANK = 3
"""Bases on each side: enough to tell the few CpGs of an Alu from all others."""
FLANKS = 4 ** (2 * FLANK)
DECAYS = 3
"""A space has 0, 1, or more CpA and TpG."""
_LEAST_EXPECTED, _CLASSES_PER_NAT = 0.05, 6
EXPECTED = _LEAST_EXPECTED * np.exp(np.arange(44) / _CLASSES_PER_NAT)
"""The expected number of CpGs in each class of space."""

# Symbols: `flanks * 2 + echo`, then `FIRST_SPACE + class * DECAYS + decay`, then two special ones.
FIRST_SPACE = 2 * FLANKS
UNREADABLE_CPG = FIRST_SPACE + len(EXPECTED) * DECAYS
ASSEMBLY_GAP = UNREADABLE_CPG + 1
SYMBOLS = ASSEMBLY_GAP + 1
EXPECTED_BY_SYMBOL = np.pad(EXPECTED.repeat(DECAYS), (FIRST_SPACE, SYMBOLS - UNREADABLE_CPG))

_ECHO_FLANK, _ECHO_DISTANCE, _ECHO_SLOTS = 5, 1000, 16381
_LAST_CLASS = len(EXPECTED) - 1

_CODES = encode(bytes(range(256))).copy()
_N = AMBIGUOUS + 1
_CODES[list(b"Nn")] = _N

# What a base adds to the tally of its space, by the code before it and its own.
_STRONG, _DECAYED, _EVENT = 1, 1 << 32, -1
_TALLY = np.zeros((8, 8), np.int64)
_TALLY[:, [C, G]] = _STRONG
_TALLY[[C, T], [A, G]] += _DECAYED
_TALLY[C, G] = _TALLY[:, _N] = _EVENT


class Observations(NamedTuple):
    """Observation t covers the bases from `edges[t]` up to `edges[t + 1]`, counted end to end."""

    symbols: Sequences
    edges: np.ndarray

    @property
    def cpg_counts(self) -> np.ndarray:
        """The number of CpGs in each sequence."""
        return np.diff(self.symbols.bounds) // 2

    @property
    def is_cpg(self) -> np.ndarray:
        return (self.symbols.values < FIRST_SPACE) | (self.symbols.values == UNREADABLE_CPG)


def observe(sequences: Sequence[bytes]) -> Observations:
    letters = np.frombuffer(b"".join(sequences), np.uint8)
    ends = np.cumsum([0, *map(len, sequences)])
    most = len(letters) + len(sequences) + 1
    symbols, edges, bounds = np.empty(most, np.int32), np.empty(most, np.int64), np.zeros_like(ends)
    _scan(letters, ends, symbols, edges, bounds, np.full((_ECHO_SLOTS, 2), -1))
    count = bounds[-1]
    edges[count] = len(letters)
    return Observations(Sequences(symbols[:count], bounds), edges[: count + 1])


@inline
def _space(length: int, tally: int, has_gap: bool) -> int:
    """Return a space's symbol. Half of the CpG on either side counts as part of it."""
    if has_gap:
        return ASSEMBLY_GAP
    strong = tally % _DECAYED + 2.0
    expected = strong * strong / (4 * (length + 2))
    rank = int(_CLASSES_PER_NAT * math.log(expected / _LEAST_EXPECTED) + 0.5)
    return FIRST_SPACE + min(max(rank, 0), _LAST_CLASS) * DECAYS + min(tally >> 32, DECAYS - 1)


@inline
def _surroundings(letters: np.ndarray, cpg: int, start: int, end: int) -> int:
    """Return the bases on both sides of a CpG as one number, or -1 if any is unknown."""
    if cpg - _ECHO_FLANK < start or cpg + 2 + _ECHO_FLANK > end:
        return -1
    word = seen = 0
    for i in range(2 * _ECHO_FLANK):
        code = _CODES[letters[np.uint64(cpg - _ECHO_FLANK + i + 2 * (i >= _ECHO_FLANK))]]
        word, seen = word * 4 + code, seen | code
    return word if seen < AMBIGUOUS else -1


@kernel
def _scan(
    letters: np.ndarray,
    ends: np.ndarray,
    symbols: np.ndarray,
    edges: np.ndarray,
    bounds: np.ndarray,
    recent: np.ndarray,
) -> None:
    """`recent` is a hash table of the surroundings last seen, and the observation that had them."""
    t = 0
    for s in range(len(ends) - 1):
        start, end = ends[s], ends[s + 1]
        edges[t] = start
        tally, unknown, has_gap, code = 0, 0, False, AMBIGUOUS
        for i in range(start, end):
            before, code = code, _CODES[letters[np.uint64(i)]]
            step = _TALLY[np.uint64(before), np.uint64(code)]
            if step != _EVENT:
                tally += step
            elif code == _N:
                unknown = unknown + 1 if before == _N else 1
                has_gap |= unknown >= GAP_LENGTH
            else:
                cpg = i - 1
                symbols[t] = _space(cpg - edges[t], tally - _STRONG, has_gap)
                symbols[t + 1] = UNREADABLE_CPG
                word = _surroundings(letters, cpg, start, end)
                if word >= 0:
                    slot = word % _ECHO_SLOTS
                    other = recent[slot, 1]
                    echo = recent[slot, 0] == word and other >= bounds[s]
                    echo = echo and cpg - edges[other] < _ECHO_DISTANCE
                    symbols[t + 1] = (word >> 2 * (_ECHO_FLANK - FLANK)) % FLANKS * 2 + echo
                    if echo:
                        symbols[other] |= 1
                    recent[slot, 0], recent[slot, 1] = word, t + 1
                edges[t + 1], edges[t + 2] = cpg, cpg + 2
                t, tally, has_gap = t + 2, 0, False
        symbols[t] = _space(end - edges[t], tally, has_gap)
        t += 1
        bounds[s + 1] = t
