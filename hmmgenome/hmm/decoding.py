"""The most probable paths, and how sure their runs are."""

import math
from typing import NamedTuple

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.core.runs import Runs
from hmmgenome.hmm.evidence import Batch, Evidence, ImpossibleSequence
from hmmgenome.hmm.graph import Graph
from hmmgenome.hmm.inference import map_posteriors, rebased
from hmmgenome.hmm.kernels import paths
from hmmgenome.hmm.memory import aligned
from hmmgenome.hmm.sequences import Sequences

STATE = np.int16
MAX_PATHS = 10_000
MAX_LIST_CELLS = 1 << 28
_LOOKAHEAD_SHARE = 32


class Path(NamedTuple):
    """A state for each position, and the log-probability of these with the observations."""

    states: np.ndarray
    log_probability: float

    def runs(self) -> Runs:
        return Runs.of(self.states)


def decode(graph: Graph, evidence: Evidence, batch: Batch, path: np.ndarray) -> np.ndarray:
    """Write the batch's best states into `path`, which is as long, and return their scores.

    No pointers outlive their block. A block of a long sequence looks some way into the next and is
    traced back from the best state there. That guess nearly always meets the true path; the blocks
    where it did not are decoded again, from last to first.
    """
    stride = graph.block_length - math.ceil(graph.block_length / _LOOKAHEAD_SHARE)
    marked, best = aligned(graph.width), aligned(2 * graph.width)
    pointers = np.empty(min(graph.block_length, len(path)) * graph.width, STATE)
    scores = np.empty(len(batch.numbers))

    def run(start: int, end: int, entry: np.ndarray, final: np.ndarray) -> float:
        table, rows = evidence.likelihoods(batch.start + start, batch.start + end)
        tiles, bounds = graph.incoming, batch.within(batch.start + start, batch.start + end)
        return paths.viterbi(
            tiles.limits, tiles.others, tiles.log_weights, table.relative, table.shifts, rows,
            bounds, entry, final, stride, marked, best, pointers, pointers.view(np.int64),
            path[start:end], scores,
        )  # fmt: skip

    start, entry, offset = 0, graph.pad(graph.log_start), 0.0
    guesses = []
    while start + graph.block_length < len(path):
        shift = run(start, start + graph.block_length, entry, np.zeros(graph.states))
        guesses.append((start, entry, path[start + stride]))
        entry, top = rebased(marked.copy())
        start, offset = start + stride, offset + shift + top
    run(start, len(path), entry, graph.log_final)
    totals = scores + offset
    batch.require_possible(totals)
    for start, entry, guess in reversed(guesses):
        known = path[start + stride]
        if guess != known:
            only_known = np.where(np.arange(graph.states) == known, 0, -np.inf)
            run(start, start + stride + 1, entry, only_known)
    return totals


def viterbi(graph: Graph, evidence: Evidence, threads: int | None) -> list[Path]:
    states, scores = np.empty(evidence.bounds[-1], STATE), np.zeros(len(evidence.bounds) - 1)

    def work(batch: Batch, _: int | None) -> tuple[Batch, np.ndarray]:
        return batch, decode(graph, evidence, batch, states[batch.start : batch.end])

    for batch, found in evidence.map_batches(work, graph.block_length, threads):
        scores[batch.numbers] = found
    return list(map(Path, Sequences(states, evidence.bounds), scores.tolist()))


def best_paths(graph: Graph, evidence: Evidence, k: int) -> list[Path]:
    """Return up to k best paths of one sequence, by list Viterbi."""
    length = len(evidence.encoded)
    if not 1 <= k <= MAX_PATHS:
        raise DataError(f"the number of paths must be from 1 to {MAX_PATHS:,}, not {k}")
    if k == 1 or not length:
        return viterbi(graph, evidence, threads=1)
    if length * graph.states * k > MAX_LIST_CELLS:
        raise DataError(
            f"{k} best paths of {length:,} positions and {graph.states} states are too many: "
            f"the product of the three may be at most {MAX_LIST_CELLS:,}"
        )
    best, following = np.full((2, graph.states, k), -np.inf)
    table, (row,) = evidence.likelihoods(0, 1)
    best[:, 0], shift = graph.log_start + table.relative[row], table.shifts[row]
    pointers = np.zeros((length, graph.states * k), np.int32)
    taken, step = np.empty(graph.states, np.int64), max(graph.block_length // k, 1)
    for start in range(1, length, step):
        table, rows = evidence.likelihoods(start, min(start + step, length))
        work = best, following, taken, pointers[start:]
        paths.extend_lists(*graph.edges, table.relative, rows, *work)
        shift += table.shifts[rows].sum()
    scores = (best + graph.log_final[:, None]).ravel()
    found = []
    for last in np.argsort(-scores, kind="stable")[:k]:
        if scores[last] > -np.inf:
            found.append(Path(np.empty(length, STATE), float(scores[last] + shift)))
            paths.trace_list(pointers, last, k, found[-1].states)
    if not found:
        raise ImpossibleSequence(0)
    return found


def mean_posteriors(
    graph: Graph, evidence: Evidence, labels: np.ndarray, runs: Runs, threads: int | None
) -> np.ndarray:
    """Average over each run the posterior of the states whose `labels` are the run's value."""
    parts = {}

    def add(start: int, posteriors: np.ndarray) -> np.ndarray:
        first = runs.ends.searchsorted(start, side="right")
        inside = slice(first, runs.starts.searchsorted(start + len(posteriors)))
        if len(posteriors):
            sums = np.add.reduceat(posteriors, np.maximum(runs.starts[inside] - start, 0))
            parts[start] = inside, (sums * (labels == runs.values[inside, None])).sum(axis=1)
        return posteriors[:, :0]

    map_posteriors(graph, evidence, add, threads)
    totals = np.zeros(len(runs.starts))
    for start in sorted(parts):
        totals[parts[start][0]] += parts[start][1]
    return np.minimum(totals / runs.lengths, 1)
