"""What can be said of sequences without any model: their triplets, and how much is repeated."""

from typing import NamedTuple

import numpy as np

from hmmgenome.core.jit import kernel
from hmmgenome.hmm import Sequences
from hmmgenome.sequence.alphabet import AMBIGUOUS, IUPAC_CLASSES, C, G

_WORD, _SLOT_BITS = 12, 14
_WORDS = 4**_WORD
_SCATTER = 0x9E3779B1  # Knuth's multiplicative hash.
_FIRST_ORDER_PARAMETERS, _SECOND_ORDER_PARAMETERS = 12, 48
_LOG_SHARES = np.log([len(bases) / 4 for bases in IUPAC_CLASSES])


class Complexity(NamedTuple):
    """For each sequence: its unambiguous bases, and those that end a word seen earlier in it.

    `own_score` is the log-likelihood under the sequence's own GC content or first-order chain, less
    the cost of their parameters. `triplet_bias` is what a second-order chain adds, beyond chance.
    """

    known: np.ndarray
    repeated: np.ndarray
    gc: np.ndarray
    own_score: np.ndarray
    triplet_bias: np.ndarray


def measure(sequences: Sequences) -> Complexity:
    triplets = np.zeros((len(sequences), 64), np.int32)
    known, repeated = np.zeros((2, len(sequences)), np.int64)
    seen, ambiguous_score = np.full(1 << _SLOT_BITS, -1), np.zeros(len(sequences))
    _count(sequences.values, sequences.bounds, triplets, known, repeated, ambiguous_score, seen)
    counts = triplets.reshape(-1, 16, 4)
    pairs = np.einsum("sabc->sbc", counts.reshape(-1, 4, 4, 4))
    bases = np.einsum("sbc->sc", pairs)
    counted = bases.sum(axis=1)
    first, second = _best_fit(pairs), _best_fit(counts)
    strong = bases[:, C] + bases[:, G]
    by_gc = _best_fit(np.column_stack([strong, counted - strong])[:, None]) - counted * np.log(2)
    parameter_cost = np.log1p(known) / 2
    own = np.maximum(first - _FIRST_ORDER_PARAMETERS * parameter_cost, by_gc - parameter_cost)
    return Complexity(
        known,
        repeated,
        gc=strong / counted.clip(1),
        own_score=own + ambiguous_score - (known - counted) * np.log(4),
        triplet_bias=second - first - (_SECOND_ORDER_PARAMETERS - _FIRST_ORDER_PARAMETERS) / 2,
    )


def _best_fit(counts: np.ndarray) -> np.ndarray:
    """Return each sequence's greatest log-likelihood, from counts[sequence, context, base]."""
    numbers = np.arange(counts.max(initial=0) * 4 + 1)
    x_log_x = numbers * np.log(numbers.clip(1))
    return np.einsum("scb->s", x_log_x[counts]) - x_log_x[np.einsum("scb->sc", counts)].sum(axis=1)


@kernel
def _count(
    codes: np.ndarray,
    bounds: np.ndarray,
    triplets: np.ndarray,
    known: np.ndarray,
    repeated: np.ndarray,
    ambiguous_score: np.ndarray,
    seen: np.ndarray,
) -> None:
    """`seen` is a hash table of the words last met, each tagged with its sequence."""
    for s in range(len(bounds) - 1):
        word, run, bases, repeats = 0, 0, 0, 0
        for i in range(bounds[s], bounds[s + 1]):
            code = codes[np.uint64(i)]
            if code >= AMBIGUOUS:
                ambiguous_score[s] += _LOG_SHARES[code - AMBIGUOUS]
                run = 0
                continue
            word, run, bases = (word * 4 + code) & (_WORDS - 1), run + 1, bases + 1
            triplets[s, word & 63] += run >= 3
            if run >= _WORD:
                slot = np.uint64((word * _SCATTER & 0xFFFFFFFF) >> (32 - _SLOT_BITS))
                repeats += seen[slot] == s * _WORDS + word
                seen[slot] = s * _WORDS + word
        known[s], repeated[s] = bases, repeats
