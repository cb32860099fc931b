"""States and transitions, laid out for the kernels."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmgenome.hmm.kernels.simd import LANES, padded
from hmmgenome.hmm.memory import aligned
from hmmgenome.hmm.probabilities import log

# A block's tables should stay in the processor's cache, but one row of each block is kept as a
# checkpoint, so blocks of many states may grow beyond that. No kernel call may delay Ctrl-C.
_CACHED_CELLS = 1 << 18
_MOST_CELLS = 1 << 22
_PREFERRED_POSITIONS = 1 << 12
_MOST_STEPS = 1 << 26
_FEWEST_POSITIONS = 16


class Edges(NamedTuple):
    """Transitions by destination: those into j are `limits[j]` to `limits[j + 1]`."""

    limits: np.ndarray
    sources: np.ndarray
    log_weights: np.ndarray


class Tiles(NamedTuple):
    """Transitions between groups of eight states and single other states, one vector to a tile.

    Tiles that hold only zeros are left out, so one layout serves dense and sparse models. Group g
    has an even number of tiles, ending at `limits[g]`. Edge e lies at `weights[slots[e]]`. A lone
    group keeps every tile, for the kernels hold its states in a register and address them by lane.
    """

    limits: np.ndarray
    others: np.ndarray
    weights: np.ndarray
    log_weights: np.ndarray
    slots: np.ndarray

    @classmethod
    def of(cls, states: int, own: np.ndarray, other: np.ndarray, weights: np.ndarray) -> "Tiles":
        key_of_edge = own // LANES * states + other
        keys = np.unique(key_of_edge) if states > LANES else np.arange(states)
        groups = keys // states
        sizes = np.bincount(groups, minlength=padded(states) // LANES)
        fillers = sizes % 2
        places = np.arange(len(keys)) + (np.cumsum(fillers) - fillers)[groups]
        limits = np.cumsum(sizes + fillers)
        others = np.zeros(limits[-1], np.int64)
        others[places] = keys % states
        slots = places[keys.searchsorted(key_of_edge)] * LANES + own % LANES
        size = max(len(others), LANES) * LANES
        linear, logs = aligned(size), aligned(size)
        linear[:], logs[:] = 0, -np.inf
        linear[slots], logs[slots] = weights, np.log(weights)
        return cls(limits, others, linear, logs, slots)


class Graph:
    """Start weights, final states and the non-zero transitions. Rows may sum to less than 1."""

    def __init__(
        self,
        start: np.ndarray,
        final: np.ndarray,
        sources: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        order = np.lexsort((sources, targets))
        self.sources, self.targets, self.weights = sources[order], targets[order], weights[order]
        self.states, self.width = len(start), padded(len(start))
        self.start, self.final = start, final.astype(float)
        self.log_start, self.log_final = log(self.start), log(self.final)
        self.weakest = weights.min(initial=1.0)
        self.incoming = Tiles.of(self.states, self.targets, self.sources, self.weights)
        roomy = min(_PREFERRED_POSITIONS, _MOST_CELLS // self.width)
        brief = max(_MOST_STEPS // (len(weights) + 1), _FEWEST_POSITIONS)
        self.block_length = min(max(_CACHED_CELLS // self.width, roomy), brief)

    @cached_property
    def outgoing(self) -> Tiles:
        return Tiles.of(self.states, self.sources, self.targets, self.weights)

    @cached_property
    def edges(self) -> Edges:
        limits = np.searchsorted(self.targets, np.arange(self.states + 1))
        return Edges(limits, self.sources, np.log(self.weights))

    @cached_property
    def edge_numbers(self) -> np.ndarray:
        """Sources x targets, with -1 where there is no edge."""
        numbers = np.full((self.states, self.states), -1, np.int32)
        numbers[self.sources, self.targets] = np.arange(len(self.weights))
        return numbers

    def reversed(self) -> "Graph":
        """Return the graph whose forward recursion is this one's backward recursion."""
        return Graph(self.final, self.start, self.targets, self.sources, self.weights)

    def pad(self, logs: np.ndarray) -> np.ndarray:
        """Extend one logarithm per state to whole vectors, with impossible states."""
        result = np.full(self.width, -np.inf)
        result[: self.states] = logs
        return result
