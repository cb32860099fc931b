"""Markov emissions that are the same on both strands, and as detailed as the data can bear."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from hmmgenome.compare.model import ANY_BASE, CYCLES, STATES, at_order
from hmmgenome.hmm import Markov
from hmmgenome.hmm.probabilities import log_score
from hmmgenome.sequence.alphabet import A, G, T
from hmmgenome.sequence.words import reverse_complements

Lessons = list[np.ndarray]

_STRENGTHS = (30, 30, 30, 60, 120, 200)
"""How many observations the prediction from a shorter context is worth, at each order."""
_TRUSTS, _GUIDED_STRENGTHS = (0.5, 1), (200, 1000, 5000)
"""How far a generic model's lessons may be followed, and what that prediction may be worth."""

# Each base's odds at the three codon positions: codons tend to read GNN, with A or T second.
_CODON_BIAS = np.array([[1, 0.85, 1.4, 0.7], [1.1, 1, 0.7, 1.1], [1, 1, 1, 1]])
_STOP_ODDS = {(T, A, A): 0.01, (T, A, G): 0.01, (T, G, A): 0.2}
_GC_SHIFTS = {"typical": 0.04, "atypical": -0.05}
_GUESSED_BASES = 100_000


@dataclass(frozen=True, eq=False, init=False)
class Interpolated(Markov):
    """Training shrinks each context towards the next shorter one, as changed by any `lessons`."""

    lessons: Lessons

    def __init__(
        self,
        probabilities: np.ndarray,
        classes: tuple[tuple[int, ...], ...],
        context_weights: np.ndarray | None,
        lessons: Lessons,
    ) -> None:
        super().__init__(probabilities, classes, context_weights)
        vars(self)["lessons"] = lessons

    def updated(self, statistics: np.ndarray) -> Self:
        probabilities, weights = _estimate(self.counts(statistics), self.lessons)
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
    probabilities, weights = _estimate(_GUESSED_BASES * triples.reshape(len(STATES), 16, 4), [])
    return Markov(probabilities, ANY_BASE, weights)


def _estimate(counts: np.ndarray, lessons: Lessons) -> tuple[np.ndarray, np.ndarray]:
    """Return the probabilities and the context weights for counts[state, context, base]."""
    counts = _both_strands(counts)
    estimate = np.full((len(STATES), 1, 4), 1 / 4)
    for order, level in enumerate(_by_order(counts)):
        expected = _widened(estimate, level)
        prior = _STRENGTHS[order] * expected
        if order < len(lessons):
            guided = [_conditional(expected * lessons[order] ** trust) for trust in _TRUSTS]
            options = [strength * shares for shares in guided for strength in _GUIDED_STRENGTHS]
            prior = max(prior, *options, key=partial(_held_out_score, level))
        estimate = _conditional(level + prior)
    return estimate, counts.sum(axis=2) + 1


def _held_out_score(counts: np.ndarray, prior: np.ndarray) -> float:
    """Return the counts' log-likelihood, with each predicted from the prior and the others."""
    own = counts.clip(max=1)
    totals = (counts + prior).sum(axis=2, keepdims=True)
    return log_score(counts, (counts - own + prior) / (totals - own))


def lessons_of(generic: Markov) -> Lessons:
    """Return the factor by which each further base of context changes a model's probabilities."""
    levels = [at_order(generic, order).probabilities for order in range(generic.order + 1)]
    return [
        levels[0],
        *(longer / _widened(shorter, longer) for shorter, longer in pairwise(levels)),
    ]


def _widened(table: np.ndarray, like: np.ndarray) -> np.ndarray:
    return np.tile(table, (1, like.shape[1] // table.shape[1], 1))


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
