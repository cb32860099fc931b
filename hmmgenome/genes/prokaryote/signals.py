"""The sequence around start and stop codons: upstream motifs, and triplets at fixed places."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.jit import kernel
from hmmgenome.genes.prokaryote.strands import UNKNOWN, Floats, Integers, Singles
from hmmgenome.sequence.alphabet import Codes

RIBOSOME_SITE = "ribosome_binding_site"
MOTIFS = {RIBOSOME_SITE: (1, 14), "pribnow_box": (2, 11), "tata_box": (17, 31)}
"""The range of each motif's spacer. The two promoter boxes mark genes that have no leader."""
MOTIF_TRIPLETS = 3
UPSTREAM = 16
DOWNSTREAM = 24
"""A start's context holds this many triplets before its codon, then it, then this many after."""
BEFORE_STOP = 3
AFTER_STOP = 4
START_CONTEXT_SHAPE = (UPSTREAM + 1 + DOWNSTREAM, 64)
STOP_CONTEXT_SHAPE = (BEFORE_STOP + 1 + AFTER_STOP, 64)


@dataclass(frozen=True)
class Motif:
    """Three triplets in a row, at a variable distance before a start."""

    triplets: Floats  # [place, triplet]
    spacers: Floats  # from the motif's shortest spacer up


class MotifScorer:
    """A motif as odds against the genome's triplets."""

    def __init__(self, name: str, motif: Motif, background: Floats) -> None:
        self._lead = 3 * MOTIF_TRIPLETS + MOTIFS[name][0]
        self._odds = with_unknown(motif.triplets / background, 1)
        self._spacers = motif.spacers.astype(np.float32)

    def odds(self, triplets: Codes, starts: Integers) -> Singles:
        """Return the likelihood ratio at each start, over all spacers."""
        odds = np.empty(len(starts), np.float32)
        _motif_odds(triplets, starts - self._lead, self._odds, self._spacers, odds)
        return odds

    def counts(self, triplets: Codes, starts: Integers, factors: Floats) -> Motif:
        """Count every placing of the motif, weighted by its odds times its start's factor."""
        counts = Motif(np.zeros(self._odds.shape), np.zeros(len(self._spacers)))
        places = starts - self._lead
        _count_motif(
            triplets, places, self._odds, self._spacers, factors, counts.triplets, counts.spacers
        )
        return Motif(counts.triplets[:, :UNKNOWN], counts.spacers)


def with_unknown(table: NDArray, value: float = 0, axes: int = 1) -> Singles:
    """Give a table's last axes a cell for unknown triplets."""
    padded = np.full(table.shape[:-axes] + (UNKNOWN + 1,) * axes, value, np.float32)
    padded[tuple(map(slice, table.shape))] = table
    return padded


def places(first: int, last: int) -> slice:
    """Return the rows of a start's context for these triplets, where the start codon is 0."""
    return slice(UPSTREAM + first, UPSTREAM + last + 1)


def start_contexts(triplets: Codes, starts: Integers) -> Codes:
    return _contexts(triplets, starts, UPSTREAM, DOWNSTREAM)


def stop_contexts(triplets: Codes, stops: Integers) -> Codes:
    return _contexts(triplets, stops, BEFORE_STOP, AFTER_STOP)


def _contexts(triplets: Codes, codons: Integers, before: int, after: int) -> Codes:
    """Return [place, codon]: the triplets in frame around each codon."""
    context = np.empty((before + 1 + after, len(codons)), np.uint8)
    _gather(triplets, codons - 3 * before, context)
    return context


def context_sums(context: Codes, table: Singles) -> Singles:
    """Sum `table[place, triplet]`, or `table[triplet]`, over the places of a context."""
    sums = np.zeros(context.shape[1], np.float32)
    _sum_places(context, np.atleast_2d(table), sums)
    return sums


def context_counts(context: Codes, weights: Floats) -> Floats:
    return np.array([np.bincount(place, weights, UNKNOWN + 1)[:UNKNOWN] for place in context])


@kernel
def _gather(triplets: Codes, firsts: Integers, context: Codes) -> None:
    for s in range(len(firsts)):
        for place in range(len(context)):
            context[place, s] = triplets[np.uint64(firsts[s] + 3 * place)]


@kernel
def _sum_places(context: Codes, table: Singles, sums: Singles) -> None:
    for place in range(len(context)):
        row = table[place % len(table)]
        for s in range(len(sums)):
            sums[s] += row[context[place, s]]


@kernel
def _motif_odds(
    triplets: Codes, places: Integers, odds: Singles, spacers: Singles, result: Singles
) -> None:
    for s in range(len(places)):
        total = np.float32(0)
        for spacer in range(len(spacers)):
            value = spacers[spacer]
            for k in range(MOTIF_TRIPLETS):
                value *= odds[k, triplets[np.uint64(places[s] - spacer + 3 * k)]]
            total += value
        result[s] = total


@kernel
def _count_motif(
    triplets: Codes,
    places: Integers,
    odds: Singles,
    spacers: Singles,
    factors: Floats,
    triplet_counts: Floats,
    spacer_counts: Floats,
) -> None:
    for s in range(len(places)):
        for spacer in range(len(spacers)):
            value = factors[s] * spacers[spacer]
            for k in range(MOTIF_TRIPLETS):
                value *= odds[k, triplets[np.uint64(places[s] - spacer + 3 * k)]]
            spacer_counts[spacer] += value
            for k in range(MOTIF_TRIPLETS):
                triplet_counts[k, triplets[np.uint64(places[s] - spacer + 3 * k)]] += value
