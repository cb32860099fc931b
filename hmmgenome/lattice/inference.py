"""Posteriors and the best parse of a lattice."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hmmgenome.lattice import kernels
from hmmgenome.lattice.duration import LengthCounts
from hmmgenome.lattice.grammar import Grammar
from hmmgenome.lattice.kernels import Floats, Flow, Trellis
from hmmgenome.lattice.sites import Sites


@dataclass(frozen=True)
class Parse:
    """The sites on the best parse, in order. A sequence with no parse has -inf and no sites."""

    path: NDArray[np.intp]
    log_weights: Floats  # [sequence]


@dataclass(frozen=True)
class Posterior:
    """Expected uses of each site, link and length, over all parses."""

    log_partitions: Floats  # [sequence]
    sites: Floats
    links: Floats
    lengths: list[LengthCounts]  # [duration]
    _lattice: Sites
    _grammar: Grammar
    _arrive: Floats

    @property
    def log_partition(self) -> float:
        return float(self.log_partitions.sum())

    def steps(self, before: NDArray[np.intp], after: NDArray[np.intp]) -> Floats:
        """For linked pairs of sites: the chance that a parse through `after` came from `before`.

        The posterior of a chain of sites is that of its last site times each of its steps.
        """
        sites, grammar = self._lattice, self._grammar
        links = grammar.link_between[sites.outlet[before], sites.inlet[after]]
        lengths = sites.begin[after] - sites.end[before]
        weights = self._arrive[before] + sites.score[before] - self._arrive[after]
        for index in set(links.tolist()):
            link, chosen = grammar.links[index], links == index
            duration = grammar.durations[link.duration]
            weights[chosen] += link.weight + duration.log_weight(lengths[chosen])
        return np.exp(np.minimum(weights, 0))


def forward_backward(grammar: Grammar, sites: Sites) -> Posterior:
    trellis, flow = _sweep(grammar, sites, best=False)
    lengths = [
        LengthCounts(flow.lengths[start : end - 2], *flow.lengths[end - 2 : end])
        for start, end in pairwise(grammar.rows)
    ]
    return Posterior(
        trellis.totals, flow.sites, flow.links, lengths, sites, grammar, trellis.arrive
    )


def viterbi(grammar: Grammar, sites: Sites) -> Parse:
    trellis, flow = _sweep(grammar, sites, best=True)
    return Parse(np.flatnonzero(flow.sites), trellis.totals)


def _sweep(grammar: Grammar, sites: Sites, best: bool) -> tuple[Trellis, Flow]:
    sites.check(grammar.kinds)
    rules, count, sequences = grammar.rules, len(sites.score), len(sites.bounds) - 1
    slots = (count, rules.tail_cells.shape[1])
    trellis = Trellis(
        arrive=np.empty(count),
        leave=np.empty(count),
        carried=np.empty(slots),
        below=np.empty(count, np.int64),
        top=np.full((sequences, grammar.kinds), -1, np.int64),
        totals=np.empty(sequences),
        terms=np.empty(count, kernels.TERM),
    )
    flow = Flow(
        np.zeros(count), np.zeros(slots), np.zeros(len(grammar.links)), np.zeros_like(rules.weights)
    )
    kernels.forward(sites, rules, trellis, best)
    kernels.backward(sites, rules, trellis, flow, best)
    return trellis, flow
