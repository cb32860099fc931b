"""Starting from another genome's model, which is trusted as far as the new genes bear it out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hmmgenome.genes.prokaryote.fitting import seed_counts
from hmmgenome.genes.prokaryote.parameters import Generic, Species, Starts
from hmmgenome.genes.prokaryote.pieces import Piece
from hmmgenome.genes.prokaryote.scorer import Scorer
from hmmgenome.genes.prokaryote.signals import Motif

_WEIGHTS = (1.0, 0.8, 0.6, 0.4, 0.2, 0.1)  # of the given model, from which the best is chosen


def adapted_prior(
    generic: Generic, guess: Species, given: Species, sample: Sequence[Piece]
) -> tuple[Species, float]:
    """Return the blend of `given` and `guess` that best explains the sample, and its weight."""
    pairs = seed_counts(Scorer(generic, guess, False), sample).codon_pairs

    def likelihood(weight: float) -> float:
        coding = _blend(given.coding, guess.coding, weight)
        return float((pairs * np.log(coding / coding.sum(axis=1, keepdims=True))).sum())

    weight = max(_WEIGHTS, key=likelihood)
    # The experience of another species says little about how far to trust this one's tables.
    genes = given.genes if weight == 1 else 0.0
    return replace(_blend(given, guess, weight), gc=guess.gc, genes=genes), weight


def _blend(first: Any, second: Any, weight: float) -> Any:
    """Mix every table in two sets of parameters."""
    if isinstance(first, np.ndarray):
        return weight * first + (1 - weight) * second
    if isinstance(first, dict):
        return {name: _blend(first[name], second[name], weight) for name in first}
    if isinstance(first, Species | Starts | Motif):
        return replace(first, **_blend(vars(first), vars(second), weight))
    return first
