"""The expectation step: counts from posteriors, from best paths or from known paths."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.hmm.decoding import STATE, decode
from hmmgenome.hmm.evidence import Batch, Evidence
from hmmgenome.hmm.graph import Graph
from hmmgenome.hmm.inference import Smoothed, smooth


@dataclass(frozen=True)
class Counts:
    """How often each start and each edge of the graph was used, and the emissions' statistics."""

    log_likelihood: float
    start: np.ndarray
    edges: np.ndarray
    emissions: np.ndarray | None

    def __add__(self, other: "Counts") -> "Counts":
        both = self.emissions is not None and other.emissions is not None
        return Counts(
            self.log_likelihood + other.log_likelihood,
            self.start + other.start,
            self.edges + other.edges,
            add(self.emissions, other.emissions) if both else None,
        )


@dataclass(frozen=True)
class Counter:
    """Counts over all sequences, in an order that does not depend on the threads."""

    graph: Graph
    evidence: Evidence
    with_emissions: bool
    threads: int | None

    def expected(self) -> Counts:
        def count(batch: Batch, threads: int | None) -> Counts:
            return self._gather(batch, *smooth(self.graph, self.evidence, batch, threads))

        return reduce(add, self.evidence.map_batches(count, self.graph.block_length, self.threads))

    def along_best_paths(self) -> Counts:
        def count(batch: Batch, _: int | None) -> Counts:
            path = np.empty(batch.end - batch.start, STATE)
            scores = decode(self.graph, self.evidence, batch, path)
            return self._gather(batch, scores, self._certain(batch, path))

        return reduce(add, self.evidence.map_batches(count, self.graph.block_length, self.threads))

    def along(self, paths: np.ndarray) -> Counts:
        def count(batch: Batch, _: int | None) -> Counts:
            blocks = self._certain(batch, paths[batch.start : batch.end])
            return self._gather(batch, np.zeros(1), blocks)

        return reduce(add, self.evidence.map_batches(count, self.graph.block_length, self.threads))

    def _certain(self, batch: Batch, path: np.ndarray) -> Iterator[Smoothed]:
        """Present a path as blocks whose posteriors are all 0 or 1."""
        graph, firsts = self.graph, path[batch.bounds[:-1] - batch.start]
        if not graph.start[firsts].all():
            first = firsts[graph.start[firsts].argmin()]
            raise DataError(f"the labels start in state {first}, which the model forbids")
        for start in range(0, len(path), graph.block_length):
            states = path[start : start + graph.block_length + 1].astype(np.int64)
            joins = batch.bounds[1:-1] - batch.start - 1  # From one sequence to the next.
            steps = np.delete(states[:-1] * graph.states + states[1:], joins)
            edges = graph.edge_numbers.take(steps)
            if edges.min(initial=0) < 0:
                source, target = divmod(steps[edges.argmin()], graph.states)
                raise DataError(
                    f"the labels go from state {source} to state {target}, which the model forbids"
                )
            counts = np.bincount(edges, minlength=len(graph.weights))
            states = states[: graph.block_length]
            posteriors = np.zeros((len(states), graph.states))
            posteriors[np.arange(len(states)), states] = 1
            yield Smoothed(batch.start + start, posteriors, counts.astype(float))

    def _gather(self, batch: Batch, scores: np.ndarray, blocks: Iterable[Smoothed]) -> Counts:
        def count(block: Smoothed) -> Counts:
            start, posteriors, edges = block
            observed = self.evidence.encoded[start : start + len(posteriors)]
            emissions = self.evidence.emissions
            statistics = emissions.statistics(observed, posteriors) if self.with_emissions else None
            if start > batch.start:
                return Counts(0.0, np.zeros(self.graph.states), edges, statistics)
            starts = posteriors[batch.bounds[:-1] - start].sum(axis=0)
            return Counts(float(scores.sum()), starts, edges, statistics)

        return reduce(add, map(count, blocks))
