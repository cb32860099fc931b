"""Markov emissions that are the same on both strands, and as detailed as the data can bear."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmgenome.compare.model import ANY_BASE, CYCLES, STATES
from hmmgenome.hmm import Markov
from hmmgenome.sequence.alphabet import A, G, T
from hmmgenome.sequence.words import reverse_complements

SHRINKAGE = 100
"""A context seen this often counts as much as what its shorter context predicts."""

# Each base's odds at the three codon positions: codons tend to read GNN, with A or T second.
_CODON_BIAS = np.array([[1, 0.85, 1.4, 0.7], [1.1, 1, 0.7, 1.1], [1, 1, 1, 1]])
_STOP_ODDS = {(T, A, A): 0.01, (T, A, G): 0.01, (T, G, A): 0.2}
_GC_SHIFTS = {"typical": 0.03, "atypical": -0.08}
_GUESSED_BASES = 100_000


@dataclass(frozen=True, eq=False, init=False)
class Interpolated(Markov):
    """Training shrinks each context towards the next shorter one, or as `generic` would."""

    generic: Markov | None

    def __init__(
        self,
        probabilities: np.ndarray,
        classes: tuple[tuple[int, ...], ...],
        context_weights: np.ndarray | None,
        generic: Markov | None = None,
    ) -> None:
        super().__init__(probabilities, classes, context_weights)
        vars(self)["generic"] = generic

    def updated(self, statistics: np.ndarray) -> Self:
        probabilities, weights = _estimate(self.counts(statistics), self.generic)
        return replace(self, probabilities=probabilities, context_weights=weights)

    def prior(self, generic: Self, pseudocount: float, strength: float) -> None:  # type: ignore[override]
        """The shrinkage takes the place of imagined counts."""


def guess(gc: float) -> Markov:
    """Return a rough order-2 model of any genome with this GC content, to break the symmetry."""

    def bases(gc: float) -> np.ndarray:
        gc = min(max(gc, 0.1), 0.9)
        return np.array([1 - gc, gc, gc, 1 - gc]) / 2

    triples = np.zeros((len(STATES), 4, 4, 4))
    triples[0] = np.einsum("i,j,k", *[bases(gc)] * 3)
    for kind, shift in _GC_SHIFTS.items():
        codons = np.einsum("i,j,k", *bases(gc + shift) * _CODON_BIAS)
        for stop, odds in _STOP_ODDS.items():
            codons[stop] *= odds
        codons /= codons.sum()
        first, second, third = map(STATES.index, CYCLES[kind, "+"])
        triples[first] = np.einsum("abc,def->bcd", codons, codons)
        triples[second] = np.einsum("abc,def->cde", codons, codons)
        triples[third] = codons
    probabilities, weights = _estimate(_GUESSED_BASES * triples.reshape(len(STATES), 16, 4), None)
    return Markov(probabilities, ANY_BASE, weights)


def _estimate(counts: np.ndarray, generic: Markov | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the probabilities and the context weights for counts[state, context, base]."""
    counts = _both_strands(counts)
    levels = _by_order(counts)
    shapes = _generic_levels(generic) if generic else [np.ones((1, 1, 4))] * len(levels)
    estimate = shorter = np.ones((1, 1, 4))
    for level, shape in zip(levels, shapes, strict=True):
        # What the generic model learns from one more base of context is expected to hold here too.
        change = estimate / shorter
        expected = np.tile(change, (1, level.shape[1] // change.shape[1], 1)) * shape
        estimate = _conditional(level + SHRINKAGE * _conditional(expected))
        shorter = shape
    return estimate, counts.sum(axis=2) + 1


def _generic_levels(generic: Markov) -> list[np.ndarray]:
    assert generic.context_weights is not None
    words = generic.probabilities * generic.context_weights[:, :, None]
    return [_conditional(level) for level in _by_order(words)]


def _by_order(counts: np.ndarray) -> list[np.ndarray]:
    """Return the counts for contexts of each length, from 0 up."""
    levels = [counts]
    while levels[0].shape[1] > 1:
        levels.insert(0, levels[0].reshape(len(counts), 4, -1, 4).sum(axis=1))
    return levels


def _conditional(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)


def _both_strands(counts: np.ndarray) -> np.ndarray:
    """Add the counts that the other strand would have given.

    A word is counted in the state of its last base, which on the other strand is its first.
    """
    words = counts.reshape(len(STATES), -1)
    length = (words.shape[1].bit_length() - 1) // 2
    partners = np.zeros(len(STATES), int)
    for (kind, strand), cycle in CYCLES.items():
        opposite = CYCLES[kind, "-" if strand == "+" else "+"][::-1]
        for phase, state in enumerate(cycle):
            partners[STATES.index(state)] = STATES.index(opposite[(phase - length + 1) % 3])
    return (words + words[partners][:, reverse_complements(length)]).reshape(counts.shape)
