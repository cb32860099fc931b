"""Forced alignment: a pattern of labels, unrolled into states."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.errors import DataError
from hmmgenome.core.runs import Runs
from hmmgenome.hmm import decoding
from hmmgenome.hmm.decoding import STATE, Path
from hmmgenome.hmm.emissions.combined import Combined
from hmmgenome.hmm.evidence import Evidence, ImpossibleSequence
from hmmgenome.hmm.graph import Graph
from hmmgenome.hmm.model import HMM, check_size
from hmmgenome.hmm.naming import unknown_name
from hmmgenome.hmm.pattern import MAX_LINKS, Pattern
from hmmgenome.hmm.sequences import Many

MAX_NETWORK_STATES = 30_000
LEAVE = 0.1


class Segment(NamedTuple):
    """One label's stretch. `branch` is the innermost alternative that it lies in, as written."""

    label: str
    start: int
    end: int
    branch: str | None


class Alignment(NamedTuple):
    """`branches` are the alternatives that won, in order. `states` are the given models' own."""

    segments: tuple[Segment, ...]
    branches: tuple[str, ...]
    states: np.ndarray
    log_probability: float


class _Unit(NamedTuple):
    """What a label stands for: some states of a model, and their columns among all emissions."""

    model: HMM
    states: np.ndarray
    columns: np.ndarray


class Network:
    """The paths that follow a pattern, through the labels of one model or through named models.

    One model keeps its own transitions between labels. Each of several models is left from its
    final states with probability `leave`, shared equally among those that may follow.
    """

    def __init__(self, models: HMM | Mapping[str, HMM], pattern: str, leave: float = LEAVE) -> None:
        if not 0 < leave < 1:
            raise DataError(f"the probability of leaving must be between 0 and 1, not {leave}")
        self._pattern, self._whole = Pattern(pattern), models if isinstance(models, HMM) else None
        self._leave = leave
        self._units = self._units_of(models)
        self._items, self._follow = self._nodes()
        self._labels = [self._pattern.labels[item] for item in self._items]
        self._label_numbers = np.unique(self._labels, return_inverse=True)[1]
        units = [self._units[label] for label in self._labels]
        sizes = [len(unit.states) for unit in units]
        if sum(sizes) > MAX_NETWORK_STATES:
            raise DataError(
                f"the pattern needs {sum(sizes):,} states, and the limit is {MAX_NETWORK_STATES:,}"
            )
        self._offsets = np.cumsum([0, *sizes])
        self._node = np.repeat(np.arange(len(units)), sizes)
        self._state = np.concatenate([unit.states for unit in units])
        used = [self._whole] if self._whole else [unit.model for unit in self._units.values()]
        columns = np.concatenate([unit.columns for unit in units])
        self.emissions = Combined([model.emissions for model in used], columns)
        self.graph = Graph(*self._ends(units), *self._edges())

    def _units_of(self, models: HMM | Mapping[str, HMM]) -> dict[str, _Unit]:
        units, columns = {}, 0
        known = models.label_names if isinstance(models, HMM) else tuple(models)
        for label in dict.fromkeys(self._pattern.labels):
            if label not in known:
                raise unknown_name("label", label, known)
            if isinstance(models, HMM):
                states = np.flatnonzero(models.label_numbers == known.index(label))
                units[label] = _Unit(models, states, states)
            else:
                states = np.arange(models[label].n_states)
                units[label] = _Unit(models[label], states, columns + states)
                columns += len(states)
        return units

    def _nodes(self) -> tuple[list[int], list[list[int]]]:
        """Return each node's item of the pattern, and the nodes that may follow it.

        A model that follows itself takes turns with a twin, so that its boundaries can be seen.
        """
        items = list(range(len(self._pattern.labels)))
        follow = [sorted(after - {item}) for item, after in enumerate(self._pattern.follow)]
        for item, after in enumerate(self._pattern.follow):
            if item in after and not self._whole:
                follow.append([*follow[item], item])
                follow[item].append(len(items))
                items.append(item)
        return items, follow

    def _ends(self, units: Sequence[_Unit]) -> tuple[np.ndarray, np.ndarray]:
        start = np.concatenate([unit.model.start[unit.states] for unit in units])
        final = np.concatenate([unit.model.graph.final[unit.states] for unit in units])
        start *= np.isin(self._node, self._pattern.first)
        final *= np.isin(np.take(self._items, self._node), self._pattern.last)
        return start if self._whole else start / len(self._pattern.first), final

    def _edges(self) -> list[np.ndarray]:
        @cache
        def block(before: str, after: str, within: bool, exits: int) -> list[np.ndarray]:
            source, target = self._units[before], self._units[after]
            final = source.model.graph.final[:, None]
            if self._whole:
                weights = self._whole.transitions[np.ix_(source.states, target.states)]
            elif within:
                weights = source.model.transitions * (1 - self._leave * final * (exits > 0))
            else:
                weights = self._leave / exits * final * target.model.start
            return [*np.nonzero(weights), weights[weights > 0]]

        edges, count = [], 0
        for node, followers in enumerate(self._follow):
            for other in node, *followers:
                labels = self._labels[node], self._labels[other]
                sources, targets, weights = block(*labels, other == node, len(followers))
                edges.append(
                    (sources + self._offsets[node], targets + self._offsets[other], weights)
                )
                count += max(len(weights), 1)
                if count > MAX_LINKS:
                    raise DataError(f"the pattern needs over {MAX_LINKS:,} transitions")
        return [np.concatenate(column) for column in zip(*edges, strict=True)]

    def align(self, sequence: ArrayLike) -> Alignment:
        """Find the most probable boundaries."""
        return self.align_all([sequence], threads=1)[0]

    def align_all(self, sequences: Many, threads: int | None = None) -> list[Alignment]:
        evidence = Evidence.of(self.emissions, sequences)
        lengths = np.diff(evidence.bounds)
        try:
            if not (lengths.all() or self._pattern.optional):
                raise ImpossibleSequence(int(lengths.argmin()))
            paths = decoding.viterbi(self.graph, evidence, threads)
        except ImpossibleSequence as error:
            raise ImpossibleSequence(error.index, self._why_not(lengths[error.index])) from None
        return list(map(self._alignment, paths))

    def _alignment(self, path: Path) -> Alignment:
        steps = path.runs()
        visited = self._node[steps.values]
        # Within one model, nothing marks where a label ends if the same label follows.
        runs = Runs.of(self._label_numbers[visited] if self._whole else visited)
        starts, ends = steps.starts[runs.starts].tolist(), steps.ends[runs.ends - 1].tolist()
        segments = []
        for node, start, end in zip(visited[runs.starts], starts, ends, strict=True):
            inside = self._pattern.branches[self._items[node]]
            branch = inside[-1].text if inside else None
            segments.append(Segment(self._labels[node], start, end, branch))
        states = np.repeat(self._state[steps.values].astype(STATE), steps.ends - steps.starts)
        return Alignment(tuple(segments), self._won(visited), states, path.log_probability)

    def _won(self, visited: np.ndarray) -> tuple[str, ...]:
        inside = [self._pattern.branches[self._items[node]] for node in visited.tolist()]
        return tuple(
            branch.text
            for before, now in pairwise([[], *inside])
            for branch in now
            if branch not in before
        )

    def _why_not(self, length: int) -> str:
        graph = self.graph
        seen, reached, shortest = graph.start > 0, graph.start > 0, 1
        while reached.any() and not graph.final[reached].any():
            reached = (np.bincount(graph.targets, reached[graph.sources], graph.states) > 0) & ~seen
            seen, shortest = seen | reached, shortest + 1
        if not seen.any():
            cause = "the model cannot start where the pattern does"
        elif not reached.any():
            entered = set(self._node[seen].tolist())
            blocked = [(n, m) for n in sorted(entered) for m in self._follow[n] if m not in entered]
            cause = "the model cannot end where the pattern does"
            if blocked and not entered & set(self._pattern.last):
                before, after = (self._labels[node] for node in blocked[0])
                cause = f"the model cannot go from {before!r} to {after!r}"
        elif length < shortest:
            cause = f"it needs at least {shortest} positions, and the sequence has {length}"
        else:
            cause = "every path that follows it has probability 0 for this sequence"
        return f"the pattern cannot fit: {cause}"

    def _as_hmm(self) -> HMM:
        graph = self.graph
        check_size(graph.states)
        transitions = np.zeros((graph.states, graph.states))
        transitions[graph.sources, graph.targets] = graph.weights
        labels = [self._labels[node] for node in self._node]
        names = [
            f"{node}:{label}.{self._units[label].model.states[state]}"
            for node, label, state in zip(self._node, labels, self._state, strict=True)
        ]
        final = np.flatnonzero(graph.final).tolist()
        return HMM(graph.start, transitions, self.emissions, names, final, labels)


def align(models: HMM | Mapping[str, HMM], sequence: ArrayLike, pattern: str) -> Alignment:
    """Find the boundaries of a known order of one model's labels, or of several named models."""
    return Network(models, pattern).align(sequence)


def compose(models: Mapping[str, HMM], pattern: str, leave: float = LEAVE) -> HMM:
    """Join small models into one, labelled with their names, to score, sample, train or draw."""
    return Network(dict(models), pattern, leave)._as_hmm()
