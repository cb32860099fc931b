"""States that each choose among several distributions."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.hmm.emissions.base import Emissions, Likelihoods, Table
from hmmgenome.hmm.emissions.gaussian import FullGaussian, Gaussian
from hmmgenome.hmm.probabilities import (
    check_distributions,
    cumulative,
    log,
    log_score,
    normalised,
    numbers,
)
from hmmgenome.hmm.sequences import Sequences


@dataclass(frozen=True, eq=False, init=False)
class Mixture(Emissions):
    """`weights[state, m]` is the share of distribution `state * M + m` of `components`."""

    family = "mixture"

    weights: np.ndarray
    components: Emissions

    def __init__(self, weights: ArrayLike, components: Emissions) -> None:
        shares = numbers(weights, "mixture weights")
        if shares.ndim != 2 or shares.size != components.n_states:
            raise DataError(
                f"mixture weights must be states x components, {components.n_states} in all"
            )
        check_distributions(shares, lambda state: f"the mixture weights of state {state}")
        vars(self).update(weights=shares, components=components)

    @classmethod
    def split(cls, gaussian: Gaussian | FullGaussian, components: int) -> Self:
        """Start a mixture from copies of each state, spread along its widest direction."""
        copies = gaussian.select(np.repeat(np.arange(gaussian.n_states), components))
        steps = np.tile((2 * np.arange(components) + 1) / components - 1, gaussian.n_states)
        offsets = (steps[:, None] * copies.widest_directions()).reshape(copies.means.shape)
        weights = np.full((gaussian.n_states, components), 1 / components)
        return cls(weights, replace(copies, means=copies.means + offsets))

    @property
    def n_states(self) -> int:
        return len(self.weights)

    @property
    def encoding(self) -> Hashable:
        return self.components.encoding

    def encode(self, sequences: Sequences) -> np.ndarray:
        return self.components.encode(sequences)

    def _terms(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return scaled weighted likelihoods as M x rows x states, their log scale, and rows."""
        table, rows = self.components.likelihoods(block)
        by_component = table.log.reshape(-1, *self.weights.shape).transpose(2, 0, 1)
        terms = np.add(by_component, log(self.weights.T[:, None]), order="C")
        top = np.maximum(terms.max(axis=0), np.finfo(float).min)
        terms -= top
        return np.exp(terms, out=terms), top, rows

    def likelihoods(self, block: np.ndarray) -> Likelihoods:
        terms, top, rows = self._terms(block)
        return Likelihoods(Table(log(terms.sum(axis=0)) + top), rows)

    # A row of statistics holds each component's count, and then the components' own statistics.

    def statistics(self, block: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
        terms, _, rows = self._terms(block)
        shares = (terms / np.maximum(terms.sum(axis=0), 1)).take(rows, axis=1) * posteriors
        inner = self.components.statistics(block, shares.transpose(1, 2, 0).reshape(len(block), -1))
        return self._packed(shares.sum(axis=1).T, inner)

    def _packed(self, counts: np.ndarray, inner: np.ndarray) -> np.ndarray:
        return np.hstack([counts, inner.reshape(self.n_states, -1)])

    def _unpacked(self, statistics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        counts, inner = np.split(statistics, [self.weights.shape[1]], axis=1)
        return counts, inner.reshape(self.components.n_states, -1)

    def updated(self, statistics: np.ndarray) -> Self:
        counts, inner = self._unpacked(statistics)
        return type(self)(normalised(counts, self.weights), self.components.updated(inner))

    def prior(self, generic: Self, pseudocount: float, strength: float) -> np.ndarray | None:
        plain = self.components.prior(generic.components, pseudocount, 0)
        full = self.components.prior(generic.components, pseudocount, strength)
        if plain is None or full is None:
            return None
        inner = plain + generic.weights.reshape(-1, 1) * (full - plain)
        return self._packed(pseudocount * (generic.weights > 0) + strength * generic.weights, inner)

    def log_prior(self, statistics: np.ndarray) -> float:
        counts, inner = self._unpacked(statistics)
        return log_score(counts, self.weights) + self.components.log_prior(inner)

    def select(self, states: np.ndarray) -> Self:
        members = np.arange(self.weights.size).reshape(self.weights.shape)[states]
        return type(self)(self.weights[states], self.components.select(members.ravel()))

    def sample(self, states: np.ndarray, random: np.random.Generator) -> np.ndarray:
        chosen = (random.random((len(states), 1)) >= cumulative(self.weights)[states]).sum(axis=1)
        return self.components.sample(states.astype(int) * self.weights.shape[1] + chosen, random)

    def to_data(self) -> Data:
        return {"weights": self.weights, "components": self.components}
