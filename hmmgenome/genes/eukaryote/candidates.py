"""The lattice of stretches of DNA: their candidate sites on both strands, with their scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote import grammar as g
from hmmgenome.genes.eukaryote import kernels
from hmmgenome.genes.eukaryote.kernels import (
    INLET,
    INLET_REGION,
    OUTLET,
    OUTLET_REGION,
    POSITION,
    TYPE,
    Floats,
    Integers,
)
from hmmgenome.genes.eukaryote.scoring import Scorer
from hmmgenome.genes.eukaryote.spans import flags
from hmmgenome.genes.eukaryote.strands import Strand, Strands
from hmmgenome.lattice import TERMINAL, Sites

_HINTED_BASE = 0.1  # nats for each coding base under a hint
# By channel: how far an open segment is taken to run on past the sequence's end, and its log odds
# against ending between genes.
_OVERHANG = (0, 0, 0, 30, 120)
_OPEN_END = np.array([-3.0, -3.0, -3.0, -4.0, 0.0])
_OPEN_SEGMENT = [a.INTERNAL, a.INTERNAL, a.INTERNAL, a.SPLICED, a.TANDEM]


@dataclass(frozen=True)
class Candidates:
    """Each strand's own table of sites, and the lattice in which they are merged.

    Lattice site i is number `order[i]` among the forward sites followed by the mirrored ones.
    """

    sites: tuple[Integers, Integers]
    lattice: Sites
    order: NDArray[np.intp]

    def merged(self, forward: np.ndarray, reverse: np.ndarray) -> np.ndarray:
        """Put one value per site of each strand in the lattice's order."""
        return np.append(forward, reverse[::-1]).take(self.order)

    def by_strand(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Deal one value per lattice site back to the two strands, each in its own order."""
        dealt = np.empty_like(values)
        dealt[self.order] = values
        split = self.sites[0].shape[1]
        return dealt[:split], dealt[: split - 1 : -1].copy()


def find_candidates(strands: Strands, scorer: Scorer) -> Candidates:
    (forward, forward_scores), (reverse, reverse_scores) = (
        _strand_sites(strand, scorer) for strand in strands
    )
    back, count = reverse[:, ::-1], scorer.kinds.count
    twins = np.array([*range(count, 2 * count), TERMINAL], np.int32)
    positions = np.append(forward[POSITION], len(strands[0]) - back[POSITION]).astype(np.int64)
    order = np.argsort(positions, kind="stable")

    def merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.append(first, second).take(order)

    positions = positions.take(order)
    lattice = Sites.of(
        positions,
        positions,
        merged(forward_scores, reverse_scores[::-1]),
        merged(forward[INLET], twins.take(back[OUTLET])),
        merged(forward[OUTLET], twins.take(back[INLET])),
        merged(forward[INLET_REGION], -back[OUTLET_REGION]),
        merged(forward[OUTLET_REGION], -back[INLET_REGION]),
        np.append(positions.searchsorted(strands[0].stretches[:, 0] - a.MARGIN), len(positions)),
    )
    return Candidates((forward, reverse), lattice, order)


def _strand_sites(strand: Strand, scorer: Scorer) -> tuple[Integers, Floats]:
    """Return one strand's sites in order, scored by their signals and the content between them."""
    sites, scores = _framed_signals(strand, scorer)
    kinds, weights = scorer.kinds, scorer.weights
    content = np.empty((2, len(scores)))
    kernels.score_content(strand.contexts, sites, kinds.channel, scorer.content, content)
    scores += content[0]
    if len(strand.evidence.coding):
        hinted = np.append(0, flags(strand.evidence.coding, len(strand)).cumsum())[sites[POSITION]]
        hinted -= np.maximum.accumulate(hinted * (sites[TYPE] == a.SOURCE))
        closes, opens = kinds.channel[sites[[INLET, OUTLET]]] < a.INTRON
        scores += _HINTED_BASE * hinted * (closes.astype(int) - opens)

    # Most sites end no exon that could pay for its introns, and only slow the lattice down.
    best = np.full(len(scores), -np.inf)
    for leftward in (False, True):
        kernels.best_exons(sites, kinds.channel, scores, leftward, np.empty((2, 3)), best)
    kept = np.flatnonzero((best > weights.least_exon) | (sites[TYPE] >= a.SOURCE))
    return sites.take(kept, 1), scores.take(kept) + content[1].take(kept)


def _framed_signals(strand: Strand, scorer: Scorer) -> tuple[Integers, Floats]:
    found = [_plausible(strand, scorer, signal) for signal in range(len(a.SIGNALS))]
    starts, ends = strand.stretches.T.astype(np.int32)
    found += [(some, np.zeros(len(some))) for some in (strand.barriers, starts - a.MARGIN, ends)]
    types = np.repeat(np.arange(len(found), dtype=np.int32), [len(some) for some, _ in found])
    positions, signal_scores = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(positions, kind="stable")
    signals = positions.take(order), types.take(order), signal_scores.take(order)

    kinds, weights, open_ends = scorer.kinds, scorer.weights, _open_ends(scorer)
    most = 3 * len(order) + len(starts) * len(open_ends[1])
    sites, scores = np.empty((6, most), np.int32), np.empty(most)
    latest = np.empty((3, 3), np.int32)
    tables = kinds.after_donor, kinds.before_acceptor, scorer.phases
    late_starts = weights.per_inner_start, weights.per_shadowed_start
    count = kernels.frame_sites(
        strand.words, *signals, *tables, late_starts, *open_ends, latest, sites, scores
    )
    return sites[:, :count].copy(), scores[:count]


def _plausible(strand: Strand, scorer: Scorer, signal: int) -> tuple[Integers, Floats]:
    """Score one kind of signal, and return the sites that are good enough or that a hint names."""
    positions, evidence, weights = strand.motifs[signal], strand.evidence, scorer.weights
    named = evidence.positions[signal].astype(np.int32)
    hinted = np.searchsorted(positions, named)
    real = hinted < np.searchsorted(positions, named, "right")  # it has the signal's bases
    hinted, bonuses = hinted[real], evidence.bonuses[signal][real]
    if evidence.exclusive and signal != a.STOP:
        positions, hinted = positions[hinted], np.arange(len(hinted))
    scores = np.zeros(len(positions))
    if signal == a.ACCEPTOR:
        kernels.score_branch(strand.words, positions, *scorer.branch, scores)
        scores *= weights.branch
    starts = positions - a.SIGNALS[signal].before
    kernels.score_signal(strand.words, starts, scorer.signals[signal], scores)
    least = -np.inf if signal == a.STOP else weights.least_signal
    keep = scores > (np.inf if evidence.exclusive else least)
    keep[hinted] = True
    scores[hinted] += bonuses
    if signal == a.STOP:  # every stop codon bars its frame, even where no gene may end
        return positions, np.where(keep, scores, -np.inf)
    return positions[keep], scores[keep]


def _open_ends(scorer: Scorer) -> tuple[Integers, Floats]:
    """Return the sources and the sinks: a stretch may begin and end anywhere in a gene."""
    kinds = scorer.kinds
    after_donors, before_acceptors = (
        sorted(set(side)) for side in zip(*kinds.introns, strict=True)
    )
    sources = [g.AFTER_GENE, *after_donors, *range(g.AFTER_ACCEPTOR, g.AFTER_ACCEPTOR + 3)]
    sinks = [*range(g.BEFORE_DONOR, g.BEFORE_DONOR + 3), *before_acceptors, g.BEFORE_GENE]
    # An open segment may have any length from what is seen upwards, not just the one.
    scores = np.log(scorer.mean_lengths[_OPEN_SEGMENT]) + _OPEN_END
    channels = kinds.channel.tolist()
    sites = [
        (a.MARGIN - _OVERHANG[channels[k]], a.SOURCE, TERMINAL, k, a.INTERGENIC, channels[k])
        for k in sources
    ] + [(_OVERHANG[channels[k]], a.SINK, k, TERMINAL, channels[k], a.INTERGENIC) for k in sinks]
    return np.array(sites, np.int32).T.copy(), scores[kinds.channel[sources + sinks]]
