"""The maximisation step: a new model from counts, under priors, freezing and tying."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.hmm.counting import Counts
from hmmgenome.hmm.probabilities import log_score, normalised

if TYPE_CHECKING:
    from hmmgenome.hmm.model import HMM

State = int | str
Frozen = Collection[str | tuple[str, State]]
TiedStates = Iterable[Sequence[State]]
TiedTransitions = Iterable[Sequence[tuple[State, State]]]

_PARTS = ("start", "transitions", "emissions")
# Baum-Welch shrinks an unused probability without end. Stopping here changes no likelihood, and
# keeps the model on the scaled kernels.
_RAREST = 1e-30


class Estimator:
    """Re-estimates models that descend from `generic`, which is also the centre of the prior."""

    def __init__(
        self,
        generic: "HMM",
        pseudocount: float,
        strength: float,
        frozen: Frozen,
        tied: TiedStates,
        tied_transitions: TiedTransitions,
    ) -> None:
        if not (0 <= pseudocount < np.inf and 0 <= strength < np.inf):
            raise DataError("the pseudocount and the prior's strength must be 0 or more")
        self._free = _free_states(generic, frozen)
        self._leaders = _leaders(generic, tied)
        self._ties = _TransitionTies(generic, tied_transitions)
        self._free["emissions"] &= ~np.isin(self._leaders, self._leaders[~self._free["emissions"]])
        self._ties.check_free(self._free["transitions"])
        if (self._leaders != np.arange(generic.n_states)).any():
            generic = replace(generic, emissions=generic.emissions.select(self._leaders))
        if self._ties.blocks:
            equal = self._ties.estimate(generic.transitions, generic.transitions)
            generic = replace(generic, transitions=equal)
        self.initial = generic
        self._weights = pseudocount, strength
        self._start = pseudocount * (generic.start > 0) + strength * generic.start
        self._transitions = pseudocount * (generic.transitions > 0) + strength * generic.transitions

    @property
    def trains_emissions(self) -> bool:
        return bool(self._free["emissions"].any())

    def _imagined(self, model: "HMM") -> np.ndarray | None:
        if not (self.trains_emissions and any(self._weights)):
            return None
        return model.emissions.prior(self.initial.emissions, *self._weights)

    def log_prior(self, model: "HMM") -> float:
        """Return the part of the objective that the imagined counts add to the log-likelihood."""
        if not any(self._weights):
            return 0.0
        imagined = self._imagined(model)
        return (
            log_score(self._start, model.start)
            + log_score(self._transitions, model.transitions)
            + (0.0 if imagined is None else model.emissions.log_prior(imagined))
        )

    def maximise(self, model: "HMM", counts: Counts) -> "HMM":
        start = (counts.start + self._start) * self._free["start"]
        transitions = self._transitions.copy()
        transitions[model.graph.sources, model.graph.targets] += counts.edges
        transitions[~self._free["transitions"]] = 0
        emissions = model.emissions
        if counts.emissions is not None:
            imagined = self._imagined(model)
            statistics = counts.emissions if imagined is None else counts.emissions + imagined
            emissions = emissions.updated(self._pooled(statistics))
        return replace(
            model,
            start=_floored(normalised(start, model.start), start),
            transitions=_floored(self._ties.estimate(transitions, model.transitions), transitions),
            emissions=emissions,
        )

    def _pooled(self, statistics: np.ndarray) -> np.ndarray:
        """Give tied states the sum of their statistics, and frozen states none."""
        free, leaders = self._free["emissions"], self._leaders
        if free.all() and (leaders == np.arange(len(leaders))).all():
            return statistics
        if len(statistics) != len(leaders):
            raise DataError("the states of combined emissions cannot be frozen one by one")
        sums = np.zeros_like(statistics)
        for state in np.flatnonzero(free):
            sums[leaders[state]] += statistics[state]
        return sums[leaders]


def _floored(probabilities: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.where(counts > 0, np.maximum(probabilities, _RAREST), probabilities)


def _free_states(model: "HMM", frozen: Frozen) -> dict[str, np.ndarray]:
    free = {part: np.ones(model.n_states, bool) for part in _PARTS}
    for item in [frozen] if isinstance(frozen, str) else frozen:
        if isinstance(item, str) and item in _PARTS:
            free[item][:] = False
        elif len(item) == 2 and item[0] in _PARTS[1:]:
            free[item[0]][model.index(item[1])] = False
        else:
            raise DataError(
                f"cannot freeze {item!r}: name 'start', 'transitions' or 'emissions', "
                "or one state's as ('transitions', state) or ('emissions', state)"
            )
    return free


def _leaders(model: "HMM", tied: TiedStates) -> np.ndarray:
    """Return for each state the first of the states with which it shares its emissions."""
    groups = [[model.index(state) for state in group] for group in tied]
    members = [state for group in groups for state in group]
    if len(members) != len(set(members)):
        raise DataError("a state may be in only one group of tied states")
    leaders = np.arange(model.n_states)
    for group in groups:
        leaders[group] = group[:1]
    return leaders


class _TransitionTies:
    """Groups of transitions that share one probability.

    The states that a group leaves must each have equally many transitions in every group. They
    then form a block with pooled counts, and its most likely probabilities have a closed form.
    """

    def __init__(self, model: "HMM", groups: TiedTransitions) -> None:
        self._group = np.full(model.transitions.shape, -1, np.int32)
        for number, group in enumerate(groups):
            for pair in group:
                edge = model.index(pair[0]), model.index(pair[1])
                if self._group[edge] >= 0 or model.transitions[edge] == 0:
                    raise DataError(f"the transition {pair} is zero or tied twice")
                self._group[edge] = number
        blocks: dict[tuple[tuple[int, ...], bool], list[int]] = {}
        for state in np.flatnonzero((self._group >= 0).any(axis=1)).tolist():
            tied = self._group[state] >= 0
            has_others = bool(model.transitions[state, ~tied].any())
            blocks.setdefault((tuple(sorted(self._group[state, tied])), has_others), []).append(
                state
            )
        if sum(len(set(key)) for key, _ in blocks) != len({g for key, _ in blocks for g in key}):
            raise DataError(
                "states with tied transitions must match: each needs as many in every group, "
                "and all or none of them may have untied transitions"
            )
        self.blocks = list(blocks.values())

    def check_free(self, free: np.ndarray) -> None:
        if not all(free[block].all() for block in self.blocks):
            raise DataError("a transition cannot be both tied and frozen")

    def estimate(self, counts: np.ndarray, previous: np.ndarray) -> np.ndarray:
        result = normalised(counts, previous)
        for block in self.blocks:
            pooled, group = counts[block], self._group[block]
            if not pooled.any():
                continue
            tied = group >= 0
            _, members, sizes = np.unique(group[tied], return_inverse=True, return_counts=True)
            shared = np.bincount(members, pooled[tied]) / sizes * len(block) / pooled.sum()
            others = normalised(pooled * ~tied, normalised(previous[block] * ~tied, 0 * pooled))
            rows = others * pooled[~tied].sum() / pooled.sum()
            rows[tied] = shared[members]
            result[block] = rows
        return result
