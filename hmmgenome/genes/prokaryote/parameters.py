"""The parameters of the prokaryotic grammar: those of all species, and those of one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.polynomial import polyval

from hmmgenome.genes.prokaryote.codes import START_TRIPLETS, stand_ins, usable_starts
from hmmgenome.genes.prokaryote.network import Network
from hmmgenome.genes.prokaryote.orfs import Screen
from hmmgenome.genes.prokaryote.signals import Motif, with_unknown
from hmmgenome.genes.prokaryote.strands import UNKNOWN, Floats
from hmmgenome.sequence.genetic_code import genetic_code

GC_RANGE = (0.22, 0.76)
"""The bundled trends are not extrapolated beyond it."""
_GC_LEVELS = 41


@dataclass(frozen=True)
class Starts:
    """How genes begin."""

    codons: Floats  # the shares of `START_CODONS`
    context: Floats  # [place, triplet]: odds against the background upstream, and genes downstream
    motifs: dict[str, Motif]
    shares: Floats  # of the genes with each motif, then with none


@dataclass(frozen=True)
class Species:
    """What self-training learns from a genome, or from similar contigs of a metagenome."""

    table: int
    gc: float
    genes: float  # how many it has learned from
    coding: Floats  # [codon, next codon]: shares in genes
    background: Floats  # the same in all six frames of the whole sequence
    starts: Starts
    stop_context: Floats  # [place, triplet]: odds against genes before, and the background after
    gaps: Floats  # [orientation, bin]: shares of neighbouring genes
    lengths: Floats  # the shares of short genes, and of the others


@dataclass(frozen=True)
class Generic:
    """What was learned across annotated genomes."""

    coding_trend: Floats  # [power of (GC - 0.5), codon, next codon]: log shares
    background_trend: Floats
    starts: Starts
    stop_context: Floats
    gaps: Floats
    lengths: Floats
    gap_weights: Floats  # [orientation, bin]: log weights in a species that has these `gaps`
    frame_network: Network
    start_network: Network

    def species(self, table: int, gc: float) -> Species:
        """Return the best guess at a species of which only the GC content is known."""
        coding, background = self._pairs(table, gc)
        signals = self.starts, self.stop_context
        return Species(table, gc, 0.0, coding, background, *signals, self.gaps, self.lengths)

    def screen(self, table: int) -> Screen:
        if table not in self._screens:
            levels = np.linspace(0, 1, _GC_LEVELS)
            coding = np.array([pair_log_odds(*self._pairs(table, gc)) for gc in levels])
            start_scores = np.full(UNKNOWN + 1, -np.inf, np.float32)
            usable = usable_starts(table)
            start_scores[START_TRIPLETS[usable]] = np.log(self.starts.codons[usable])
            is_stop = np.append(genetic_code(table).is_stop, False).astype(np.uint8)
            self._screens[table] = Screen(is_stop, start_scores, with_unknown(coding, axes=2))
        return self._screens[table]

    @cached_property
    def _screens(self) -> dict[int, Screen]:
        return {}

    def _pairs(self, table: int, gc: float) -> tuple[Floats, Floats]:
        offset = min(max(gc, GC_RANGE[0]), GC_RANGE[1]) - 0.5
        coding = np.exp(polyval(offset, self.coding_trend))[stand_ins(table)][:, stand_ins(table)]
        background = np.exp(polyval(offset, self.background_trend))
        return coding / coding.sum(), background / background.sum()


def pair_log_odds(coding: Floats, background: Floats) -> Floats:
    """Return the log-odds of a codon, given the one before it."""
    scale = background.sum(axis=1, keepdims=True) / coding.sum(axis=1, keepdims=True)
    return np.log(coding / background * scale)
