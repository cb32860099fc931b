"""Models of one shape, scored side by side."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from hmmgenome.core.threads import ordered_map
from hmmgenome.hmm import inference
from hmmgenome.hmm.emissions.base import checked_rows, exponentiated
from hmmgenome.hmm.evidence import Batch, Evidence
from hmmgenome.hmm.kernels import lanes
from hmmgenome.hmm.kernels.scaled import WEAKEST_TRANSITION
from hmmgenome.hmm.kernels.simd import LANES, aligned_zeros
from hmmgenome.hmm.model import HMM

_BATCH = 1 << 18
_MOST_STEPS = 1 << 29  # Transitions taken by one lane in one call, which must not delay Ctrl-C.
_FEWEST_LANES = 3  # With fewer in use, a vector of states is the faster.


class Panel:
    """Models that share their encoding, their final states and the places of their transitions."""

    def __init__(self, models: Sequence[HMM]) -> None:
        self.models, self._graph = models, models[0].graph
        self._starts = np.array([model.start for model in models])
        entered = self._graph.edges.limits[1:] > self._graph.edges.limits[:-1]
        sources, targets = (
            np.insert(ends, self._graph.edges.limits[:-1][~entered], np.flatnonzero(~entered))
            for ends in (self._graph.sources, self._graph.targets)
        )  # A state that nothing enters gets a loop, of probability 0.
        self._edges = sources, np.diff(targets, append=-1) != 0
        self._transitions = np.array([model.transitions[sources, targets] for model in models])
        self._shifts = np.zeros(len(models))
        self._tables = self._stack_tables()

    def _stack_tables(self) -> np.ndarray | None:
        """Return models x rows x states of likelihoods, if all models suit the lanes."""
        graph, tables = self._graph, None
        weakest = min(min(m.graph.weakest, m.start[m.start > 0].min()) for m in self.models)
        if weakest < WEAKEST_TRANSITION or len(graph.weights) >= len(graph.incoming.weights):
            return None
        for number, model in enumerate(self.models):
            log = model.emissions.whole_table()
            if log is None or (tables is not None and len(log) != tables.shape[1]):
                return None
            if tables is None:
                shape = len(self.models), len(log), graph.width
                tables = aligned_zeros(int(np.prod(shape))).reshape(shape)
            self._shifts[number] = log.max(initial=0)
            tables[number, :, : graph.states] = exponentiated(log - self._shifts[number])
        return tables

    def log_likelihoods(self, evidence: Evidence, threads: int | None) -> np.ndarray:
        """Return sequences x models."""
        tasks = [
            (batch, slice(first, first + LANES))
            for batch in evidence.batches(_BATCH)
            for first in range(0, len(self.models), LANES)
        ]
        scores = np.zeros((len(evidence.bounds) - 1, len(self.models)))
        results = ordered_map(lambda task: self._score(evidence, *task), tasks, threads)
        for (batch, chosen), found in zip(tasks, results, strict=True):
            scores[batch.numbers, chosen] = found.T
        return scores

    def _score(self, evidence: Evidence, batch: Batch, chosen: slice) -> np.ndarray:
        encoded, bounds = evidence.encoded[batch.start : batch.end], batch.bounds - batch.start
        scores = self._score_in_lanes(encoded, bounds, chosen)
        for model, found in zip(self.models[chosen], scores, strict=True):
            missing = np.isnan(found)
            if missing.any():
                lengths = np.diff(bounds)
                again = replace(
                    evidence,
                    emissions=model.emissions,
                    encoded=encoded if missing.all() else encoded[np.repeat(missing, lengths)],
                    bounds=np.append(0, lengths[missing].cumsum()),
                )
                found[missing] = inference.log_likelihoods(model.graph, again, threads=1)
        return scores

    def _score_in_lanes(self, encoded: np.ndarray, bounds: np.ndarray, chosen: slice) -> np.ndarray:
        """Return models x sequences, with NaN for what is left to the general forward pass."""
        graph, lengths = self._graph, np.diff(bounds)
        scores = np.full((len(self.models[chosen]), len(lengths)), np.nan)
        work, longest = len(scores) * len(encoded), lengths.max()
        busy = longest > 1 and work >= _FEWEST_LANES * longest
        brief = max(work // LANES, longest) * len(graph.weights) <= _MOST_STEPS
        if self._tables is None or not (busy and brief):
            return scores
        vectors = len(self._edges[0]), 2 * graph.states, graph.width, 1, 1
        rows = checked_rows(encoded, len(encoded), self._tables.shape[1])
        lanes.forward(
            *self._edges, graph.final,
            self._starts[chosen], self._transitions[chosen], self._tables[chosen],
            rows, bounds, int(lengths.argmax()), np.zeros((lanes.ROW + 1, LANES), np.int64),
            *(aligned_zeros(count * LANES) for count in vectors),  # type: ignore[call-arg]
            scores,
        )  # fmt: skip
        return scores + self._shifts[chosen, None] * lengths


def panels(models: Sequence[HMM]) -> list[tuple[list[int], Panel]]:
    """Group models into panels, each with the numbers of its members."""
    groups: dict[Hashable, list[int]] = {}
    for number, model in enumerate(models):
        graph = model.graph
        layout = (array.tobytes() for array in (graph.sources, graph.targets, graph.final))
        groups.setdefault((model.emissions.encoding, *layout), []).append(number)
    return [(members, Panel([models[n] for n in members])) for members in groups.values()]
