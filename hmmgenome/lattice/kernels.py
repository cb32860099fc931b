"""The recurrences. With `best`, sums become maxima, and they are Viterbi and its traceback.

    arrive[i]  = logsum over earlier j of  leave[j] + link(j, i) + duration(begin[i] - end[j])
    leave[i]   = arrive[i] + score[i]

The sites of each outlet form a stack, and a site walks down it only as far as the duration's table
reaches. All sites beyond that are in the geometric tail, and one term stands for them:

    carried[j] = logsum(leave[j], carried[below[j]] + decay * (end[j] - end[below[j]]))

The backward pass hands each site's posterior to its predecessors in proportion to their terms.
A share under a millionth goes to the largest term instead, so no posterior is lost and most sites
get none and are passed over.
"""

from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.jit import inline, kernel
from hmmgenome.lattice.sites import Sites

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_NEGLIGIBLE = 1e-6
_NEGLIGIBLE_LOG = -25.0
_UNDERFLOW = -40.0

RULE = np.dtype(
    [(name, np.int64) for name in ("link", "outlet", "slot", "shortest", "size", "row")]
    + [("weight", np.float64)]
)
TERM = np.dtype([("value", np.float64), ("site", np.int32), ("rule", np.int32)])


class Rules(NamedTuple):
    """A grammar as arrays."""

    rules: NDArray[np.void]  # links in order of inlet
    first_rule: Integers  # [inlet]
    weights: Floats  # each duration's table, tail and decay
    tail_cells: Integers  # [outlet, slot]: where the tail is in `weights`, or -1


class Trellis(NamedTuple):
    """What the forward pass leaves behind."""

    arrive: Floats  # [site]
    leave: Floats  # [site]
    carried: Floats  # [site, slot]
    below: Integers  # [site]
    top: Integers  # [sequence, outlet]
    totals: Floats  # [sequence]
    terms: NDArray[np.void]  # scratch


class Flow(NamedTuple):
    """What the backward pass adds up."""

    sites: Floats  # [site]
    held: Floats  # [site, slot]: posterior on its way down a tail
    links: Floats  # [link]
    lengths: Floats  # laid out like `Rules.weights`


@inline
def _exp(x: float) -> float:
    """Return e**x for x <= 0, to within 1e-12, with no call or branch: a series, then squarings."""
    y = max(x, _UNDERFLOW) * (1 / 128)
    y = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720))))))
    for _ in range(7):
        y *= y
    return y


@inline
def _add(a: float, b: float, best: bool) -> float:
    high, low = max(a, b), min(a, b)
    if best or not low - high > _NEGLIGIBLE_LOG:
        return high
    return high + log(1.0 + _exp(low - high))


@inline
def _gather(
    i: int, sequence: int, sites: Sites, grammar: Rules, trellis: Trellis
) -> tuple[int, float]:
    """Put the terms of `arrive[i]` in the scratch space; return their number and the largest."""
    count, peak = 0, -np.inf
    inlet, region, begin = sites.inlet[i], sites.inlet_region[i], sites.begin[i]
    for r in range(grammar.first_rule[inlet], grammar.first_rule[inlet + 1]):
        rule = grammar.rules[r]
        j = trellis.top[sequence, rule["outlet"]]
        while j >= 0 and sites.outlet_region[j] >= region:
            index = begin - sites.end[j] - rule["shortest"]
            excess = index - rule["size"]
            if index >= 0 and sites.outlet_region[j] == region:
                if excess < 0:
                    value = trellis.leave[j] + grammar.weights[rule["row"] + index]
                elif rule["slot"] >= 0:
                    cell = rule["row"] + rule["size"]
                    value = trellis.carried[j, rule["slot"]] + grammar.weights[cell]
                    value += excess * grammar.weights[cell + 1]
                else:
                    break
                term = trellis.terms[count]
                term["value"], term["site"], term["rule"] = value + rule["weight"], j, r
                peak = max(peak, term["value"])
                count += 1
                if excess >= 0:
                    break
            j = trellis.below[j]
    return count, peak


@kernel
def forward(sites: Sites, grammar: Rules, trellis: Trellis, best: bool) -> None:
    for sequence in range(len(sites.bounds) - 1):
        total = -np.inf
        for i in range(sites.bounds[sequence], sites.bounds[sequence + 1]):
            arrive = 0.0
            if sites.inlet[i] >= 0:
                count, arrive = _gather(i, sequence, sites, grammar, trellis)
                if count > 1 and not best and arrive > -np.inf:
                    ratio = 0.0
                    for t in range(count):
                        ratio += _exp(trellis.terms[t]["value"] - arrive)
                    arrive += log(ratio)
            leave = arrive + sites.score[i]
            trellis.arrive[i], trellis.leave[i] = arrive, leave
            outlet = sites.outlet[i]
            if outlet < 0:
                total = _add(total, leave, best)
            elif leave > -np.inf:
                j = trellis.below[i] = trellis.top[sequence, outlet]
                trellis.top[sequence, outlet] = i
                joined = j >= 0 and sites.outlet_region[j] == sites.outlet_region[i]
                for slot in range(grammar.tail_cells.shape[1]):
                    cell = grammar.tail_cells[outlet, slot]
                    carried = leave
                    if joined and cell >= 0:
                        decay = grammar.weights[cell + 1] * (sites.end[i] - sites.end[j])
                        carried = _add(leave, trellis.carried[j, slot] + decay, best)
                    trellis.carried[i, slot] = carried
        trellis.totals[sequence] = total


@kernel
def backward(sites: Sites, grammar: Rules, trellis: Trellis, flow: Flow, best: bool) -> None:
    for sequence in range(len(sites.bounds) - 1):
        total = trellis.totals[sequence]
        for i in range(sites.bounds[sequence + 1] - 1, sites.bounds[sequence] - 1, -1):
            leave, outlet = trellis.leave[i], sites.outlet[i]
            if not leave > -np.inf:
                continue
            if outlet >= 0:
                trellis.top[sequence, outlet] = trellis.below[i]
                _take_from_tails(i, sites, grammar, trellis, flow, best)
            elif not best:
                flow.sites[i] = _exp(min(leave - total, 0.0))
            elif leave >= total:
                flow.sites[i], total = 1.0, np.inf  # of sinks that tie, one wins
            if flow.sites[i] == 0 or sites.inlet[i] < 0:
                continue
            count, peak = _gather(i, sequence, sites, grammar, trellis)
            mass = rest = flow.sites[i]
            least = np.inf if best else trellis.arrive[i] + log(_NEGLIGIBLE / mass)
            largest = -1
            for t in range(count):
                value = trellis.terms[t]["value"]
                if value >= peak and largest < 0:
                    largest = t
                elif value > least:
                    part = mass * _exp(value - trellis.arrive[i])
                    _hand_back(part, i, t, sites, grammar, trellis, flow)
                    rest -= part
            if largest >= 0:
                _hand_back(rest, i, largest, sites, grammar, trellis, flow)


@inline
def _take_from_tails(
    i: int, sites: Sites, grammar: Rules, trellis: Trellis, flow: Flow, best: bool
) -> None:
    """Give site i its share of what its outlet's tails hold, and pass the rest down the stack."""
    for slot in range(flow.held.shape[1]):
        held = own = flow.held[i, slot]
        if held == 0:
            continue
        shortfall = trellis.leave[i] - trellis.carried[i, slot]
        if shortfall < 0:
            own = 0.0 if best else held * _exp(shortfall)
            own *= own > _NEGLIGIBLE
            j, cell = trellis.below[i], grammar.tail_cells[sites.outlet[i], slot]
            if own > 0 and held - own < _NEGLIGIBLE:
                own = held
            flow.held[j, slot] += held - own
            flow.lengths[cell + 1] += (held - own) * (sites.end[i] - sites.end[j])
        flow.sites[i] += own


@inline
def _hand_back(
    part: float, i: int, t: int, sites: Sites, grammar: Rules, trellis: Trellis, flow: Flow
) -> None:
    """Hand `part` of site i's posterior to its term t, and count the link and length."""
    j, rule = trellis.terms[t]["site"], grammar.rules[trellis.terms[t]["rule"]]
    index = sites.begin[i] - sites.end[j] - rule["shortest"]
    flow.links[rule["link"]] += part
    flow.lengths[rule["row"] + min(index, rule["size"])] += part
    if index < rule["size"]:
        flow.sites[j] += part
    else:
        flow.held[j, rule["slot"]] += part
        flow.lengths[rule["row"] + rule["size"] + 1] += part * (index - rule["size"])
