"""The best parse of a window, joining those of neighbouring windows, and reading genes off them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.runs import marked_runs
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.candidates import find_candidates
from hmmgenome.genes.eukaryote.kernels import TYPE
from hmmgenome.genes.eukaryote.scoring import Scorer
from hmmgenome.genes.eukaryote.strands import Strands
from hmmgenome.genes.gene import Gene
from hmmgenome.lattice import TERMINAL, forward_backward, viterbi
from hmmgenome.sequence.sampling import Window

_BETWEEN_GENES = TERMINAL
_LEAST_CODING = 90

STEP = np.dtype(
    [
        ("position", np.int64),
        ("type", np.int8),
        ("reverse", np.bool_),
        ("state", np.int32),  # the lattice's kind for what follows, or _BETWEEN_GENES
        ("coding", np.bool_),  # whether an exon follows
        ("frame", np.int8),  # that exon's codons begin and end at positions with this remainder
        ("posterior", np.float64),
        ("step", np.float64),  # the chance that a parse through here came from the site before
    ]
)


class Parse(NamedTuple):
    window: Window
    sites: NDArray[np.void]


def best_parses(windows: Sequence[Window], strands: Strands, scorer: Scorer) -> list[Parse]:
    candidates = find_candidates(strands, scorer)
    lattice, (forward, reverse) = candidates.lattice, candidates.sites
    path = viterbi(scorer.grammar, lattice).path
    posterior = forward_backward(scorer.grammar, lattice)
    bounds = path.searchsorted(lattice.bounds)
    shifts = [window.start for window in windows] - strands[0].stretches[:, 0]
    shifts = shifts.repeat(np.diff(bounds))
    outlets, origins = lattice.outlet[path], candidates.order[path]
    channels = scorer.kinds.channel[np.where(outlets < 0, outlets, outlets % scorer.kinds.count)]
    sites = np.empty(len(path), STEP)
    sites["position"] = lattice.begin[path] + shifts
    sites["type"] = np.append(forward[TYPE], reverse[TYPE, ::-1])[origins]
    sites["reverse"] = origins >= forward.shape[1]
    sites["state"] = np.where(channels == a.INTERGENIC, _BETWEEN_GENES, outlets)
    sites["coding"] = channels < a.INTRON
    sites["frame"] = (np.where(sites["reverse"], -channels, channels) + shifts) % 3
    sites["posterior"] = posterior.sites[path]
    linked = np.flatnonzero(lattice.inlet[path] != TERMINAL)
    sites["step"] = 1
    sites["step"][linked] = posterior.steps(path[linked - 1], path[linked])
    return list(map(Parse, windows, np.split(sites, bounds[1:-1])))


def join(parses: Sequence[Parse]) -> NDArray[np.void]:
    """Cross from each parse to the next where they agree, nearest the overlap's middle."""
    pieces, rest = [], parses[0].sites
    for before, after in pairwise(parses):
        start, end = after.window.start, before.window.end
        middle = (start + end) // 2
        places = np.concatenate([[middle], rest["position"], after.sites["position"]])
        places = places[(places > start) & (places < end)]
        places = places[np.argsort(np.abs(places - middle), kind="stable")]
        left, right = (np.searchsorted(s["position"], places, "right") for s in (rest, after.sites))
        ours, theirs = rest[left - 1], after.sites[right - 1]
        agreed = np.flatnonzero((ours["state"] == theirs["state"]) & ~ours["coding"])
        if len(agreed):
            cut, resume = left[agreed[0]], right[agreed[0]]
        else:  # give up the gene on each side of the middle
            cut = 1 + np.flatnonzero(rest["state"][: left[0]] == _BETWEEN_GENES).max(initial=-1)
            resume = (
                right[0] - 1 + np.argmax(after.sites["state"][right[0] - 1 :] == _BETWEEN_GENES)
            )
        pieces.append(rest[:cut][:-1])
        rest = np.append(rest[:cut][-1:], after.sites[resume:])
    return np.concatenate([*pieces, rest]) if pieces else rest


def read_genes(sequence: str, sites: NDArray[np.void], least_posterior: float) -> Iterator[Gene]:
    positions, types, reverse, _, coding, frames, posteriors, steps = (
        sites[name].tolist() for name in STEP.names or ()
    )
    for first, last in marked_runs(sites["state"] != _BETWEEN_GENES).tolist():
        exons = [k for k in range(first, last) if coding[k]]
        if not exons:
            continue
        five_prime, three_prime = (last, first) if reverse[first] else (first, last)
        has_start, has_stop = types[five_prime] == a.START, types[three_prime] == a.STOP
        parts = [[positions[k], positions[k + 1]] for k in exons]
        if reverse[first]:
            parts[0][0] -= 3 * has_stop
            phase = (parts[-1][1] - frames[exons[-1]]) % 3
        else:
            parts[-1][1] += 3 * has_stop
            phase = (frames[exons[0]] - parts[0][0]) % 3
        gene = Gene(
            sequence,
            "-" if reverse[first] else "+",
            tuple((start, end) for start, end in parts),
            has_start,
            has_stop,
            phase,
            min(posteriors[last] * prod(steps[first + 1 : last + 1]), 1),
            tuple(min(posteriors[k + 1] * steps[k + 1], 1) for k in exons),
        )
        if (
            gene.coding_length >= _LEAST_CODING
            and max(posteriors[first : last + 1]) >= least_posterior
        ):
            yield gene
