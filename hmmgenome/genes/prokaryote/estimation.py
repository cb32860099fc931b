"""The maximisation step: a species' parameters from expected counts and a prior.

Each table is smoothed in two stages. The prior first takes on the margins of the counts, which a
few genes already fix, and only then do the counts of single cells move it.
"""

from dataclasses import dataclass, replace

import numpy as np

from hmmgenome.genes.prokaryote.codes import START_TRIPLETS
from hmmgenome.genes.prokaryote.parameters import Species, Starts
from hmmgenome.genes.prokaryote.signals import (
    AFTER_STOP,
    BEFORE_STOP,
    DOWNSTREAM,
    UPSTREAM,
    Motif,
    MotifScorer,
    context_counts,
    start_contexts,
    stop_contexts,
)
from hmmgenome.genes.prokaryote.strands import BASES, Floats, Integers
from hmmgenome.sequence.alphabet import Codes
from hmmgenome.sequence.genetic_code import genetic_code

# How many observations the prior is worth.
_CODONS = 1500
_CODON_PAIRS = 60_000
_CONTEXT_BASES = 150
_CONTEXT_TRIPLETS = 1500
_MOTIF_BASES = 30
_MOTIF_TRIPLETS = 300
_SPACERS = 30
_SHARES = 20
_GAPS = 50

_NEVER = 1e-6  # the weight of a sense codon as a stop, which keeps every odds finite
_MOTIF_STEPS = 3  # the motifs settle slowly and cost little, so they take several steps a round
_POOLS = np.concatenate(
    [np.arange(UPSTREAM + 4), UPSTREAM + 4 + np.sqrt(np.arange(DOWNSTREAM - 3)).astype(int)]
)
"""Places of a context with the same number share a table."""


@dataclass(frozen=True)
class Counts:
    """Expected counts in one batch. Its likely genes are kept, each with its posterior."""

    genes: float
    codon_pairs: Floats
    gaps: Floats
    lengths: Floats
    triplets: Codes
    starts: Integers
    stops: Integers
    weights: Floats


def smooth(counts: Floats, prior: Floats, strength: float, axis: int | None = None) -> Floats:
    """Return the shares of counts that have `strength` more spread like the prior."""
    total = counts + strength * prior / prior.sum(axis, keepdims=True)
    return total / total.sum(axis, keepdims=True)


def smooth_pairs(counts: Floats, prior: Floats) -> Floats:
    usage = prior.sum(axis=0)
    shift = smooth(counts.sum(axis=0), usage, _CODONS) / usage
    return smooth(counts, prior * np.outer(shift, shift), _CODON_PAIRS)


def smooth_triplets(counts: Floats, prior: Floats, for_bases: float, for_triplets: float) -> Floats:
    """Smooth each row of a table [place, triplet]."""
    for place in range(3):
        expected = base_shares(prior)[:, place]
        found = smooth(base_shares(counts)[:, place], expected, for_bases, axis=1)
        prior = prior * (found / expected)[:, BASES[place]]
    return smooth(counts, prior, for_triplets, axis=1)


def base_shares(table: Floats) -> Floats:
    """Turn [place, triplet] into [place, position in the triplet, base]."""
    cube = table.reshape(-1, 4, 4, 4)
    return np.stack([cube.sum(axis=axes) for axes in ((2, 3), (1, 3), (1, 2))], axis=1)


def context_baseline(species: Species) -> Floats:
    """Return [place, triplet]: the shares that a context's odds are measured against."""
    upstream, downstream = species.background.sum(axis=0), species.coding.sum(axis=0)
    return np.array([upstream] * (UPSTREAM + 1) + [downstream] * DOWNSTREAM)


def _stop_baseline(species: Species) -> Floats:
    coding, background = species.coding.sum(axis=0), species.background.sum(axis=0)
    stops = background * (genetic_code(species.table).is_stop + _NEVER)
    return np.array([*[coding] * BEFORE_STOP, stops / stops.sum(), *[background] * AFTER_STOP])


def _context_odds(counts: Floats, baseline: Floats, prior: Floats) -> Floats:
    return smooth_triplets(counts, baseline * prior, _CONTEXT_BASES, _CONTEXT_TRIPLETS) / baseline


def maximise(current: Species, prior: Species, batches: list[Counts]) -> Species:
    def total(name: str) -> Floats:
        return np.sum([getattr(batch, name) for batch in batches], axis=0)

    species = replace(
        current,
        genes=prior.genes + sum(batch.genes for batch in batches),
        coding=smooth_pairs(total("codon_pairs"), prior.coding),
        gaps=smooth(total("gaps"), prior.gaps, _GAPS),
        lengths=smooth(total("lengths"), prior.lengths, _SHARES),
    )
    weights = np.concatenate([batch.weights for batch in batches])
    at_starts = context_counts(
        np.hstack([start_contexts(b.triplets, b.starts) for b in batches]), weights
    )
    at_stops = context_counts(
        np.hstack([stop_contexts(b.triplets, b.stops) for b in batches]), weights
    )
    pooled = np.add.reduceat(at_starts, np.unique(_POOLS, return_index=True)[1])[_POOLS]
    baseline = context_baseline(species)
    starts = replace(
        current.starts,
        codons=smooth(at_starts[UPSTREAM, START_TRIPLETS], prior.starts.codons, _SHARES),
        context=_context_odds(pooled, baseline, prior.starts.context),
    )
    for _ in range(_MOTIF_STEPS):
        starts = _refit_motifs(starts, prior.starts, baseline[0], batches)
    stop_context = _context_odds(at_stops, _stop_baseline(species), prior.stop_context)
    return replace(species, starts=starts, stop_context=stop_context)


def _refit_motifs(
    starts: Starts, prior: Starts, background: Floats, batches: list[Counts]
) -> Starts:
    """Take one step of EM in which each start has one of the motifs, or none."""
    scorers = [MotifScorer(name, motif, background) for name, motif in starts.motifs.items()]
    found: list[list[Motif]] = [[] for _ in scorers]
    classes = np.zeros(len(starts.shares))
    for batch in batches:
        odds = [scorer.odds(batch.triplets, batch.starts) for scorer in scorers]
        terms = starts.shares[:, None] * [*odds, np.ones(len(batch.starts))]
        factors = batch.weights / terms.sum(axis=0)
        classes += (terms * factors).sum(axis=1)
        for scorer, share, counts in zip(scorers, starts.shares, found, strict=False):
            counts.append(scorer.counts(batch.triplets, batch.starts, share * factors))
    motifs = {}
    for name, counts in zip(starts.motifs, found, strict=True):
        triplets = np.sum([count.triplets for count in counts], axis=0)
        spacers = np.sum([count.spacers for count in counts], axis=0)
        motifs[name] = Motif(
            smooth_triplets(triplets, prior.motifs[name].triplets, _MOTIF_BASES, _MOTIF_TRIPLETS),
            smooth(spacers, prior.motifs[name].spacers, _SPACERS),
        )
    return replace(starts, motifs=motifs, shares=smooth(classes, prior.shares, _SHARES))
