"""Models of one shape, scored side by side."""

from collections.abc import Hashable, Sequence
from itertools import product

import numpy as np

from hmmgenome.core.threads import ordered_map
from hmmgenome.hmm import inference
from hmmgenome.hmm.emissions.base import checked_rows, exponentiated
from hmmgenome.hmm.evidence import Batch, Evidence
from hmmgenome.hmm.kernels import lanes
from hmmgenome.hmm.kernels.scaled import WEAKEST_TRANSITION
from hmmgenome.hmm.memory import aligned_zeros
from hmmgenome.hmm.model import HMM

_BATCH = 1 << 20  # Positions that repay bringing a model's table into the processor's cache.
_MOST_STEPS = 1 << 27  # Transitions taken by one lane in one call, which must not delay Ctrl-C.
_FEWEST_LANES = 5  # With fewer in use, a vector of states is the faster.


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
                tables = aligned_zeros(len(self.models), len(log), graph.width)
            self._shifts[number] = log.max(initial=0)
            tables[number, :, : graph.states] = exponentiated(log - self._shifts[number])
        return tables

    def log_likelihoods(
        self, evidence: Evidence, wanted: np.ndarray, threads: int | None
    ) -> np.ndarray:
        """Return sequences x models, with -inf for the pairs that are not `wanted`."""
        scores = np.where(wanted, 0.0, -np.inf)

        def fill(task: tuple[Batch, int]) -> None:
            batch, first = task
            models, members = np.nonzero(wanted[batch.numbers, first : first + lanes.JOBS].T)
            if len(models):
                bounds = batch.bounds - batch.start
                jobs = np.column_stack([first + models, bounds[members], bounds[members + 1]])
                found = self._score(evidence.encoded[batch.start : batch.end], jobs)
                scores[batch.numbers[members], first + models] = found

        tasks = product(evidence.batches(_BATCH), range(0, len(self.models), lanes.JOBS))
        list(ordered_map(fill, tasks, threads))
        return scores

    def _score(self, encoded: np.ndarray, jobs: np.ndarray) -> np.ndarray:
        """Score each job: a model's number, and the first and end position of a sequence."""
        scores = self._score_in_lanes(encoded, jobs)
        missing = np.isnan(scores)
        for number in set(jobs[missing, 0].tolist()):
            model, chosen = self.models[number], missing & (jobs[:, 0] == number)
            evidence = _excerpts(model, encoded, *jobs[chosen, 1:].T)
            scores[chosen] = inference.log_likelihoods(model.graph, evidence, threads=1)
        return scores

    def _score_in_lanes(self, encoded: np.ndarray, jobs: np.ndarray) -> np.ndarray:
        """Return NaN for the jobs that are left to the general forward pass."""
        graph, lengths = self._graph, jobs[:, 2] - jobs[:, 1]
        scores = np.full(len(jobs), np.nan)
        work, longest = lengths.sum(), lengths.max()
        busy = longest > 1 and work >= _FEWEST_LANES * longest
        brief = max(work // lanes.JOBS, longest) * len(graph.weights) <= _MOST_STEPS
        if self._tables is None or not (busy and brief):
            return scores
        vectors = len(self._edges[0]), 2 * graph.states, graph.width, 1, 1
        rows = checked_rows(encoded, len(encoded), self._tables.shape[1])
        lanes.forward(
            *self._edges, graph.final, self._starts, self._transitions, self._tables,
            rows, jobs, int(lengths.argmax()), np.zeros((lanes.ROW + 1, lanes.JOBS), np.int64),
            *(aligned_zeros(count * lanes.JOBS) for count in vectors),  # type: ignore[call-arg]
            scores,
        )  # fmt: skip
        return scores + self._shifts[jobs[:, 0]] * lengths


def _excerpts(model: HMM, encoded: np.ndarray, firsts: np.ndarray, ends: np.ndarray) -> Evidence:
    """Return the sequences from `firsts` to `ends`, which are in order, and nothing between."""
    bounds = np.append(0, (ends - firsts).cumsum())
    if bounds[-1] < len(encoded):
        encoded = encoded[np.repeat(firsts - bounds[:-1], ends - firsts) + np.arange(bounds[-1])]
    return Evidence(model.emissions, encoded, bounds)


def panels(models: Sequence[HMM]) -> list[tuple[list[int], Panel]]:
    """Group models into panels, each with the numbers of its members."""
    groups: dict[Hashable, list[int]] = {}
    for number, model in enumerate(models):
        graph = model.graph
        layout = (array.tobytes() for array in (graph.sources, graph.targets, graph.final))
        groups.setdefault((model.emissions.encoding, *layout), []).append(number)
    return [(members, Panel([models[n] for n in members])) for members in groups.values()]
