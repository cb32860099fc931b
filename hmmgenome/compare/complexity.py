"""What can be said of sequences without any model: their base pairs, and how much is repeated."""

from typing import NamedTuple

import numpy as np

from hmmgenome.core.jit import kernel
from hmmgenome.hmm import Sequences
from hmmgenome.sequence.alphabet import AMBIGUOUS, C, G

_WORD, _SLOT_BITS = 12, 14
_WORDS = 4**_WORD
_SCATTER = 0x9E3779B1  # Knuth's multiplicative hash.
_CHAIN_PARAMETERS = 12


class Complexity(NamedTuple):
    """For each sequence: its unambiguous bases, and those that end a word seen earlier in it.

    `own_score` is the log-likelihood under a first-order chain fitted to the sequence itself,
    less the cost of that chain's parameters.
    """

    known: np.ndarray
    repeated: np.ndarray
    gc: np.ndarray
    own_score: np.ndarray


def measure(sequences: Sequences) -> Complexity:
    pairs = np.zeros((len(sequences), AMBIGUOUS + 1, AMBIGUOUS + 1), np.int32)
    repeated = np.zeros(len(sequences), np.int64)
    _count(sequences.values, sequences.bounds, pairs, repeated, np.full(1 << _SLOT_BITS, -1))
    counts = pairs[:, :, :AMBIGUOUS].astype(float)
    bases = np.einsum("spb->sb", counts)
    known = bases.sum(axis=1)
    fitted = _sum_xlogx(counts) - _sum_xlogx(np.einsum("spb->sp", counts))
    own_score = fitted - _CHAIN_PARAMETERS / 2 * np.log1p(known)
    return Complexity(known, repeated, (bases[:, C] + bases[:, G]) / known.clip(1), own_score)


def _sum_xlogx(counts: np.ndarray) -> np.ndarray:
    flat = counts.reshape(len(counts), -1)
    return np.einsum("si,si->s", flat, np.log(flat.clip(1)))


@kernel
def _count(
    codes: np.ndarray, bounds: np.ndarray, pairs: np.ndarray, repeated: np.ndarray, seen: np.ndarray
) -> None:
    """`seen` is a hash table of the words last met, each tagged with its sequence."""
    for s in range(len(bounds) - 1):
        before, word, run, repeats = AMBIGUOUS, 0, 0, 0
        for i in range(bounds[s], bounds[s + 1]):
            code = min(codes[np.uint64(i)], AMBIGUOUS)
            pairs[s, np.uint64(before), np.uint64(code)] += 1
            before, word = code, (word * 4 + (code & 3)) & (_WORDS - 1)
            run = run + 1 if code < AMBIGUOUS else 0
            if run >= _WORD:
                slot = np.uint64((word * _SCATTER & 0xFFFFFFFF) >> (32 - _SLOT_BITS))
                repeats += seen[slot] == s * _WORDS + word
                seen[slot] = s * _WORDS + word
        repeated[s] = repeats
