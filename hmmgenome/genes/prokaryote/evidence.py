"""The evidence for each candidate, which two networks turn into its score.

One network judges whether a frame is a gene, and the other where that gene starts. Their inputs are
log-odds under the species' own tables, log-odds under the generic ones, and plain measurements.
"""

from collections.abc import Sequence

import numpy as np

from hmmgenome.genes.prokaryote import measurements, proteins
from hmmgenome.genes.prokaryote.grammar import GeneLattice
from hmmgenome.genes.prokaryote.measurements import content, shortfall, squash
from hmmgenome.genes.prokaryote.network import Inputs
from hmmgenome.genes.prokaryote.orfs import find_candidates
from hmmgenome.genes.prokaryote.pieces import Piece
from hmmgenome.genes.prokaryote.scorer import Scorer
from hmmgenome.genes.prokaryote.signals import (
    BEFORE_STOP,
    DOWNSTREAM,
    UPSTREAM,
    context_sums,
    places,
    start_contexts,
    stop_contexts,
)
from hmmgenome.genes.prokaryote.strands import UNKNOWN, Singles, Strands

_REGIONS = {
    "far_upstream": places(-UPSTREAM, -7),
    "upstream": places(-6, -2),
    "before_start": places(-1, -1),
    "after_start": places(1, 2),
    "downstream": places(3, 9),
    "far_downstream": places(10, DOWNSTREAM),
}


class Evidence:
    """The candidates that one scorer finds in some pieces, ready to be scored by any."""

    def __init__(self, pieces: Sequence[Piece], scorer: Scorer) -> None:
        generic, table = scorer.generic, scorer.species.table
        strands = Strands.of([piece.letters for piece in pieces])
        self.candidates = candidates = find_candidates(strands, scorer.screen)
        frames, owners = candidates.frames, candidates.owners
        self.lattice, self.short = GeneLattice(candidates), candidates.short()
        self.has_start = ~frames["open"][owners] | (candidates.starts > frames["first"][owners])
        self.context = context = start_contexts(strands.triplets, candidates.starts)
        context[:, ~self.has_start] = UNKNOWN
        self.generic_scores = candidates.coding_scores(generic.screen(table).coding)
        self._stop_context = stop_contexts(strands.triplets, frames["stop"])
        self._codon_counts = candidates.codon_counts()
        self._codons = self._codon_counts.sum(axis=0)
        self._generic_best = candidates.best(self.generic_scores)
        self._frame_inputs: Inputs = {
            **content("screen", frames["score"], self._codons),
            **content("generic", self._generic_best, self._codons),
            **measurements.frame_shape(candidates),
            **measurements.frame_surroundings(candidates, scorer.screen.coding),
            **measurements.frame_neighbours(candidates),
            **proteins.composition(self._codon_counts, table),
            **proteins.patterns(candidates, table),
            "gc_departure": frames["gc"] - scorer.species.gc,
        }
        self._start_inputs: Inputs = {
            "screen": squash(candidates.scores, 8),
            "screen_loss": shortfall(candidates.scores, frames["score"][owners]),
            "generic_loss": shortfall(self.generic_scores, self._generic_best[owners]),
            **measurements.start_shape(candidates, self.has_start),
            **measurements.start_folding(context),
            **proteins.signal_peptide(context, table),
            **measurements.start_generic_signals(candidates, context, generic),
        }

    def scores(self, scorer: Scorer) -> Singles:
        """Return the log weight of each start's gene."""
        (frames, starts), owners = self.inputs(scorer), self.candidates.owners
        frame_scores = scorer.generic.frame_network(frames, len(self.candidates.frames))
        frame_scores += scorer.own_short * self.short
        return frame_scores[owners] + scorer.generic.start_network(starts, len(owners))

    def inputs(self, scorer: Scorer) -> tuple[Inputs, Inputs]:
        """Return the inputs of the frame network and of the start network."""
        candidates, owners = self.candidates, self.candidates.owners
        own = candidates.coding_scores(scorer.pairs)
        best = candidates.best(own)
        loss = shortfall(own, best[owners])
        regions = {
            f"own_{name}": context_sums(self.context[rows], scorer.start_context[rows])
            for name, rows in _REGIONS.items()
        }
        motifs = self._motifs(scorer)
        codon = scorer.start_codons[self.context[UPSTREAM]]
        # A rough sum, by which the frame network knows how good a frame's best start is.
        signal = codon + motifs["own_motifs"] / 2 + (loss + sum(regions.values())) / 4
        best_signal = candidates.best(signal)
        amino_acids, choices = np.einsum("kc,cf->kf", scorer.codons, self._codon_counts)
        frames: Inputs = {
            **content("own", best, self._codons),
            **content("usage", amino_acids + choices, self._codons),
            **content("amino_acids", amino_acids, self._codons),
            **content("codon_choice", choices, self._codons),
            "own_pairs": squash(best - amino_acids - choices, 4),
            "own_lead": squash(best - self._generic_best, 4),
            "own_start": best_signal,
            "own_stop": scorer.stop_context[BEFORE_STOP][self._stop_context[BEFORE_STOP]],
            "own_stop_context": context_sums(self._stop_context, scorer.stop_context),
        }
        starts: Inputs = {
            "own": squash(own, 8),
            "own_loss": loss,
            "own_codon": codon,
            "own_signal_loss": shortfall(signal, best_signal[owners]),
            **regions,
            **motifs,
        }
        return (
            self._frame_inputs | frames | scorer.constants,
            self._start_inputs | starts | scorer.constants,
        )

    def _motifs(self, scorer: Scorer) -> dict[str, Singles]:
        """Return the log-odds of each upstream motif against none, and of their mixture."""
        *shares, none = scorer.species.starts.shares.astype(np.float32)
        inputs, mixture = {}, none
        for share, (name, motif) in zip(shares, scorer.motifs.items(), strict=True):
            odds = share * motif.odds(self.candidates.strands.triplets, self.candidates.starts)
            inputs[f"own_{name}"] = np.log1p(odds / none) * self.has_start
            mixture = mixture + odds
        return inputs | {"own_motifs": np.log(mixture) * self.has_start}
