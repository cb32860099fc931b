"""Forward and backward over sequences of any length, in memory for a few blocks.

Each block of a long sequence starts on the last position of the one before. The forward pass keeps
one row per block as a checkpoint, from which the backward pass computes the block again.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hmmgenome.core.threads import ordered_map
from hmmgenome.hmm.emissions.base import Likelihoods
from hmmgenome.hmm.evidence import Batch, Evidence
from hmmgenome.hmm.graph import Graph
from hmmgenome.hmm.kernels import logarithmic, scaled
from hmmgenome.hmm.memory import aligned, aligned_zeros
from hmmgenome.hmm.probabilities import log, softmax

_ALL_ROWS, _TWO_ROWS = -1, 1


class _ScaledPass:
    """One block's forward pass, which is of no use unless `exact`."""

    def __init__(
        self, graph: Graph, block: Likelihoods, bounds: np.ndarray, entry: np.ndarray, keep: bool
    ) -> None:
        self.graph, self.bounds = graph, bounds
        cells = (len(block.rows) if keep else 2) * graph.width
        self.predicted, self.filtered = aligned(cells), aligned(cells)
        self.scores = np.empty(len(bounds) - 1)
        linear = np.zeros(graph.width)
        np.maximum(np.exp(entry), scaled.FLOOR, out=linear[: graph.states], where=entry > -np.inf)
        rows, tiles = _ALL_ROWS if keep else _TWO_ROWS, graph.incoming
        self.last_scale = scaled.forward(
            *tiles[:3], block.table.scaled, block.table.shifts, block.rows, bounds, linear,
            graph.final, rows, self.predicted, self.filtered, self.scores,
        )  # fmt: skip
        self._last = ((len(block.rows) - 1) & rows) * graph.width
        self.exact = not math.isnan(self.last_scale)

    def last_predicted(self) -> np.ndarray:
        return log(self.predicted[self._last : self._last + self.graph.states])

    def last_posteriors(self) -> np.ndarray:
        rows = self.filtered.reshape(-1, self.graph.width)[self.bounds[1:] - 1]
        endings = rows[:, : self.graph.states] * self.graph.final
        return endings / endings.sum(axis=1, keepdims=True)

    def backward(self, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        graph, tiles = self.graph, self.graph.outgoing
        posteriors = aligned(self.bounds[-1], graph.states)
        posteriors[self.bounds[1:] - 1] = last
        flows, ratios = aligned_zeros(len(tiles.weights)), aligned(2 * graph.width)
        scaled.backward(
            *tiles[:3], self.bounds, self.predicted, self.filtered, ratios, posteriors, flows
        )
        return posteriors, flows[tiles.slots] * graph.weights


class LogPass:
    """One block's forward pass in logarithms, which is slower but has no limit on its range."""

    def __init__(
        self, graph: Graph, block: Likelihoods, bounds: np.ndarray, entry: np.ndarray
    ) -> None:
        self.graph, self.bounds = graph, bounds
        table, rows = block
        shape = len(rows), graph.states
        self.predicted, self.filtered = aligned(*shape), aligned(*shape)
        logarithmic.forward(
            *graph.edges, table.relative, rows, bounds, entry, self.predicted, self.filtered
        )
        self.shifts = table.shifts[rows]
        self.last_scale = float(self.shifts[:-1].sum())
        self._endings = self.filtered[bounds[1:] - 1] + graph.log_final
        self.scores = np.logaddexp.reduce(self._endings, axis=1)
        self.scores += np.add.reduceat(self.shifts, bounds[:-1])

    def last_predicted(self) -> np.ndarray:
        return self.predicted[-1]

    def last_posteriors(self) -> np.ndarray:
        return softmax(self._endings)

    def backward(self, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        posteriors = aligned_zeros(*self.filtered.shape)
        posteriors[self.bounds[1:] - 1] = last
        shares, counts = np.zeros((2, len(self.graph.weights)))
        logarithmic.backward(
            *self.graph.edges, self.bounds, self.filtered, shares, posteriors, counts
        )
        return posteriors, counts


def _forward(
    graph: Graph, block: Likelihoods, bounds: np.ndarray, entry: np.ndarray, keep: bool
) -> _ScaledPass | LogPass:
    if graph.weakest >= scaled.WEAKEST_TRANSITION:
        attempt = _ScaledPass(graph, block, bounds, entry, keep)
        if attempt.exact:
            return attempt
    return LogPass(graph, block, bounds, entry)


def rebased(logs: np.ndarray) -> tuple[np.ndarray, float]:
    """Split off the largest logarithm, so that precision does not fall along a long sequence."""
    top = float(logs.max())
    return (logs - top if top > -np.inf else logs), top


class _Checkpoint(NamedTuple):
    start: int
    end: int
    entry: np.ndarray


def _sweep(
    graph: Graph, evidence: Evidence, batch: Batch, keep: bool
) -> tuple[np.ndarray, list[_Checkpoint], _ScaledPass | LogPass]:
    """Return the log-likelihoods and, with `keep`, what the backward pass starts from."""
    start, entry, offset = batch.start, graph.log_start, 0.0
    checkpoints = []
    while True:
        end = min(start + graph.block_length, batch.end)
        block, bounds = evidence.likelihoods(start, end), batch.within(start, end)
        result = _forward(graph, block, bounds, entry, keep and end == batch.end)
        if keep:
            checkpoints.append(_Checkpoint(start, end, entry))
        if end == batch.end:
            return result.scores + offset, checkpoints, result
        entry, top = rebased(result.last_predicted())
        start, offset = end - 1, offset + result.last_scale + top


def log_likelihoods(graph: Graph, evidence: Evidence, threads: int | None) -> np.ndarray:
    scores = np.zeros(len(evidence.bounds) - 1)

    def score(batch: Batch, _: int | None) -> tuple[Batch, np.ndarray]:
        return batch, _sweep(graph, evidence, batch, keep=False)[0]

    for batch, found in evidence.map_batches(score, graph.block_length, threads):
        scores[batch.numbers] = found
    return scores


class Smoothed(NamedTuple):
    """A block's posteriors from position `start`, and the expected count of each edge."""

    start: int
    posteriors: np.ndarray
    edge_counts: np.ndarray


def smooth(
    graph: Graph, evidence: Evidence, batch: Batch, threads: int | None
) -> tuple[np.ndarray, Iterator[Smoothed]]:
    """Return the log-likelihoods, and the blocks from last to first."""
    scores, checkpoints, last_pass = _sweep(graph, evidence, batch, keep=True)
    batch.require_possible(scores)

    def repeat(checkpoint: _Checkpoint) -> tuple[int, _ScaledPass | LogPass]:
        start, end, entry = checkpoint
        block = evidence.likelihoods(start, end)
        return start, _forward(graph, block, batch.within(start, end), entry, keep=True)

    def blocks() -> Iterator[Smoothed]:
        posteriors, counts = last_pass.backward(last_pass.last_posteriors())
        following = posteriors[0].copy()
        yield Smoothed(checkpoints.pop().start, posteriors, counts)
        for start, result in ordered_map(repeat, reversed(checkpoints), threads):
            posteriors, counts = result.backward(following / following.sum())
            following = posteriors[0].copy()
            yield Smoothed(start, posteriors[:-1], counts)

    return scores, blocks()


def map_posteriors(
    graph: Graph,
    evidence: Evidence,
    function: Callable[[int, np.ndarray], np.ndarray],
    threads: int | None,
) -> np.ndarray:
    example = function(0, np.empty((0, graph.states)))
    values = np.empty((evidence.bounds[-1], *example.shape[1:]), example.dtype)

    def fill(batch: Batch, threads: int | None) -> None:
        for start, posteriors, _ in smooth(graph, evidence, batch, threads)[1]:
            values[start : start + len(posteriors)] = function(start, posteriors)

    list(evidence.map_batches(fill, graph.block_length, threads))
    return values


def forward_table(graph: Graph, evidence: Evidence) -> np.ndarray:
    length = len(evidence.encoded)
    if not length:
        return np.empty((0, graph.states))
    block = evidence.likelihoods(0, length)
    result = LogPass(graph, block, evidence.bounds, graph.log_start)
    return result.filtered + result.shifts.cumsum()[:, None]


def backward_table(graph: Graph, evidence: Evidence) -> np.ndarray:
    length = len(evidence.encoded)
    if not length:
        return np.empty((0, graph.states))
    table, rows = evidence.likelihoods(0, length)
    block = Likelihoods(table, rows[::-1].copy())
    result = LogPass(graph.reversed(), block, evidence.bounds, graph.log_final)
    return (result.predicted + np.append(0, result.shifts[:-1].cumsum())[:, None])[::-1]
