"""Fitting the two networks and the gap weights, as a conditional random field.

The objective is the log chance of the reference: the log partition of the lattice that knows it,
less that of the lattice that does not. Its gradient is the difference of their posteriors.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.prokaryote.grammar import gap_counts, gene_grammar
from hmmgenome.genes.prokaryote.network import Network
from hmmgenome.genes.prokaryote.parameters import Generic
from hmmgenome.genes.prokaryote.strands import Floats, Singles
from hmmgenome.lattice import forward_backward
from scripts.prokaryote_model.examples import Example, Table
from scripts.prokaryote_model.labels import NO_REFERENCE

_FRAME_UNITS = 31
_START_UNITS = 13
_STEP_STARTS = 6_000  # candidates per step
_RATE = 0.05
_DECAY = 0.8  # of the hidden weights, per unit of rate
_HABIT_DECAY = 0.02
_MOMENTUM, _MEMORY, _DAMPING = 0.9, 0.99, 0.1  # Adam's
_SHIFT = 0.2  # standard deviations by which an example's inputs are moved, as by a new species
_VERIFIED_WEIGHT = 6


def fit_networks(generic: Generic, examples: Sequence[Example], fits: int, epochs: int) -> Generic:
    """Average several fits, each from its own random beginning."""
    members = [_Field(generic, examples, seed).fit(epochs) for seed in range(fits)]
    return replace(
        generic,
        gap_weights=np.mean([member.gap_weights for member in members], axis=0),
        frame_network=_average([member.frames.network() for member in members]),
        start_network=_average([member.starts.network() for member in members]),
    )


def _average(networks: list[Network]) -> Network:
    return Network(
        networks[0].inputs,
        np.mean([network.direct for network in networks], axis=0),
        np.concatenate([network.hidden for network in networks]),
        np.concatenate([network.bias for network in networks]),
        np.concatenate([network.output for network in networks]) / len(networks),
    )


class _Learner:
    """A network on standardised inputs."""

    decays = (0, _DECAY, 0, _DECAY)

    def __init__(self, tables: list[Table], units: int, random: np.random.Generator) -> None:
        inputs = np.concatenate([table.values for table in tables])
        self._names, self._random, count = tables[0].names, random, inputs.shape[1]
        self._mean, self._scale = inputs.mean(axis=0), inputs.std(axis=0) + np.float32(1e-4)
        self.weights = [
            np.zeros(count, np.float32),
            random.normal(0, count**-0.5, (units, count)).astype(np.float32),
            np.zeros(units, np.float32),
            random.normal(0, 0.1, units).astype(np.float32),
        ]

    def forward(self, table: Table) -> Singles:
        direct, hidden, bias, output = self.weights
        shift = _SHIFT * self._scale * self._random.standard_normal(len(direct), np.float32)
        self._inputs = (table.values - (self._mean + shift)) / self._scale
        self._units = np.maximum(self._inputs @ hidden.T + bias, 0)
        return self._inputs @ direct + self._units @ output

    def backward(self, slopes: Floats) -> list[NDArray]:
        kept = np.abs(slopes) > 1e-5
        outer, inputs, units = (
            slopes[kept].astype(np.float32),
            self._inputs[kept],
            self._units[kept],
        )
        inner = np.outer(outer, self.weights[3]) * (units > 0)
        return [outer @ inputs, inner.T @ inputs, inner.sum(axis=0), outer @ units]

    def network(self) -> Network:
        """Fold the standardisation in. One more unit, always on, holds the constant."""
        direct, hidden, bias, output = self.weights
        direct, hidden = direct / self._scale, hidden / self._scale
        return Network(
            self._names,
            direct,
            np.vstack([hidden, np.zeros_like(direct)]),
            np.append(bias - hidden @ self._mean, np.float32(1)),
            np.append(output, -direct @ self._mean),
        )


class _Field:
    """Everything that is fitted together.

    Each reference's readiness to annotate short and long genes is fitted too, and then dropped, so
    that the networks need not explain it.
    """

    def __init__(self, generic: Generic, examples: Sequence[Example], seed: int) -> None:
        self._examples, self._random = examples, np.random.default_rng(seed)
        self.frames = _Learner([e.frames for e in examples], _FRAME_UNITS, self._random)
        self.starts = _Learner([e.starts for e in examples], _START_UNITS, self._random)
        self.gap_weights = generic.gap_weights.copy()
        references = 1 + max(e.labels.reference.max(initial=0) for e in examples)
        self._habits = np.zeros((references, 2))

    def fit(self, epochs: int) -> "_Field":
        weights = [*self.frames.weights, *self.starts.weights, self.gap_weights, self._habits]
        decays = [*self.frames.decays, *self.starts.decays, 0, _HABIT_DECAY]
        means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
        steps = [group for _ in range(epochs) for group in self._groups()]
        for step, group in enumerate(steps, 1):
            gradients = map(sum, zip(*map(self._gradient, group), strict=True))
            rate = _RATE * (1 - step / len(steps))
            for w, decay, mean, square, gradient in zip(
                weights, decays, means, squares, gradients, strict=True
            ):
                mean += (1 - _MOMENTUM) * (gradient - mean)
                square += (1 - _MEMORY) * (gradient**2 - square)
                w += rate * (mean / (np.sqrt(square / (1 - _MEMORY**step)) + _DAMPING) - decay * w)
            self._habits -= self._habits.mean(axis=0)
        return self

    def _groups(self) -> Iterator[list[Example]]:
        group, size = [], 0
        for index in self._random.permutation(len(self._examples)):
            group.append(self._examples[index])
            size += len(self._examples[index].owners)
            if size >= _STEP_STARTS:
                yield group
                group, size = [], 0

    def _gradient(self, example: Example) -> list[NDArray]:
        lattice, owners, labels = example.lattice, example.owners, example.labels
        real = labels.reference != NO_REFERENCE
        habit = (2 * labels.reference + example.short) * real
        scores = self.frames.forward(example.frames)[owners] + self.starts.forward(example.starts)
        scores = scores + example.own_short * example.short + self._habits.ravel()[habit] * real
        grammar = gene_grammar(self.gap_weights + example.own_gaps)
        known = forward_backward(grammar, lattice.sites(scores + labels.belief))
        free = forward_backward(grammar, lattice.sites(scores))
        slopes = (known.sites - free.sites)[lattice.places]
        slopes[labels.verified] *= _VERIFIED_WEIGHT
        return [
            *self.frames.backward(np.bincount(owners, slopes)),
            *self.starts.backward(slopes),
            gap_counts(known) - gap_counts(free),
            np.bincount(habit, slopes * real, self._habits.size).reshape(self._habits.shape),
        ]
