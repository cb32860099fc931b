"""Fitting the two networks and the gap weights, as a conditional random field.

The objective is the log chance of the reference: the log partition of the lattice that knows it,
less that of the lattice that does not. Its gradient is the difference of their posteriors.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hmmgenome.genes.prokaryote.grammar import gap_counts, gene_grammar
from hmmgenome.genes.prokaryote.network import Network
from hmmgenome.genes.prokaryote.parameters import Generic
from hmmgenome.genes.prokaryote.strands import Floats, Singles
from hmmgenome.lattice import forward_backward
from scripts.prokaryote_model.examples import Example

_EPOCHS = 12
_UNITS = 24
_STEP_STARTS = 6_000  # candidates per step
_RATE = 0.02
_DECAY = 0.03  # of the hidden weights, per unit of rate
_MOMENTUM, _MEMORY = 0.9, 0.99  # Adam's


class _Learner:
    """A network on standardised inputs."""

    def __init__(
        self, names: tuple[str, ...], inputs: Singles, random: np.random.Generator
    ) -> None:
        self._names, count = names, len(names)
        self._mean, self._scale = inputs.mean(axis=0), inputs.std(axis=0) + np.float32(1e-4)
        self.weights = [
            np.zeros(count, np.float32),
            random.normal(0, count**-0.5, (_UNITS, count)).astype(np.float32),
            np.zeros(_UNITS, np.float32),
            random.normal(0, 0.1, _UNITS).astype(np.float32),
        ]

    def forward(self, inputs: Singles) -> Singles:
        direct, hidden, bias, output = self.weights
        self._inputs = (inputs - self._mean) / self._scale
        self._units = np.maximum(self._inputs @ hidden.T + bias, 0)
        return self._inputs @ direct + self._units @ output

    def backward(self, slopes: Floats) -> list[Singles]:
        matter = np.abs(slopes) > 1e-5
        slopes, inputs, units = (
            np.float32(slopes[matter]),
            self._inputs[matter],
            self._units[matter],
        )
        inner = np.outer(slopes, self.weights[3]) * (units > 0)
        return [slopes @ inputs, inner.T @ inputs, inner.sum(axis=0), slopes @ units]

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


def fit_networks(generic: Generic, examples: Sequence[Example], seed: int = 0) -> Generic:
    random, some = np.random.default_rng(seed), examples[::3]
    frames = _Learner(some[0].frame_names, np.concatenate([e.frame_inputs for e in some]), random)
    starts = _Learner(some[0].start_names, np.concatenate([e.start_inputs for e in some]), random)
    gap_weights = generic.gap_weights.copy()
    weights = [*frames.weights, *starts.weights, gap_weights]
    decays = [0, _DECAY, 0, _DECAY] * 2 + [0]
    means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
    steps = [group for _ in range(_EPOCHS) for group in _groups(examples, random)]
    for step, group in enumerate(steps, 1):
        gradients = [_gradient(example, frames, starts, gap_weights) for example in group]
        rate = _RATE * (1 - step / len(steps))
        for w, decay, mean, square, *parts in zip(
            weights, decays, means, squares, *gradients, strict=True
        ):
            gradient = sum(parts)
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _MEMORY) * (gradient**2 - square)
            spread = np.sqrt(square / (1 - _MEMORY**step)) + 0.1
            w += rate * (mean / spread - decay * w)
    return replace(
        generic,
        gap_weights=gap_weights,
        frame_network=frames.network(),
        start_network=starts.network(),
    )


def _groups(examples: Sequence[Example], random: np.random.Generator) -> Iterator[list[Example]]:
    group, size = [], 0
    for index in random.permutation(len(examples)):
        group.append(examples[index])
        size += len(examples[index].owners)
        if size >= _STEP_STARTS:
            yield group
            group, size = [], 0


def _gradient(example: Example, frames: _Learner, starts: _Learner, gaps: Floats) -> list[Floats]:
    lattice, owners = example.lattice, example.owners
    scores = frames.forward(example.frame_inputs)[owners] + starts.forward(example.start_inputs)
    grammar = gene_grammar(gaps + example.own_gaps)
    known = forward_backward(grammar, lattice.sites(scores + example.truth))
    free = forward_backward(grammar, lattice.sites(scores))
    slopes = (known.sites - free.sites)[lattice.places]
    return [
        *frames.backward(np.bincount(owners, slopes)),
        *starts.backward(slopes),
        gap_counts(known) - gap_counts(free),
    ]
