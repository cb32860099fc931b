"""The evidence for each candidate, which two networks turn into its score.

One network judges whether a frame is a gene, and the other where that gene starts. Their inputs are
log-odds under the species' own tables, log-odds under the generic ones, and plain measurements.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from Bio.SeqUtils.ProtParamData import kd as HYDROPATHY
from numpy.typing import ArrayLike

from hmmgenome.genes.prokaryote.codes import START_CODONS, START_TRIPLETS
from hmmgenome.genes.prokaryote.grammar import GeneLattice, gene_grammar
from hmmgenome.genes.prokaryote.orfs import Screen, find_candidates
from hmmgenome.genes.prokaryote.parameters import Generic, Species, pair_log_odds
from hmmgenome.genes.prokaryote.pieces import Piece
from hmmgenome.genes.prokaryote.signals import (
    DOWNSTREAM,
    UPSTREAM,
    MotifScorer,
    context_sums,
    contexts,
    with_unknown,
)
from hmmgenome.genes.prokaryote.strands import BASES, GC_COUNT, UNKNOWN, Singles, Strands
from hmmgenome.sequence.genetic_code import CODONS, genetic_code

Inputs = dict[str, ArrayLike]

_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
_OWN_GAPS = 0.7
_OWN_CODONS = 0.6


def _places(first: int, last: int) -> slice:
    """Return the rows of a context for these triplets, where the start codon is 0."""
    return slice(UPSTREAM + first, UPSTREAM + last + 1)


_REGIONS = {
    "far_upstream": _places(-UPSTREAM, -7),
    "upstream": _places(-6, -2),
    "before_start": _places(-1, -1),
    "after_start": _places(1, 2),
    "downstream": _places(3, 9),
    "far_downstream": _places(10, DOWNSTREAM),
}


class Scorer:
    """A species' parameters, as the tables that score candidates."""

    def __init__(self, generic: Generic, species: Species, mixed: bool) -> None:
        self.generic, self.species = generic, species
        coding, background = species.coding, species.background
        self.pairs = with_unknown(pair_log_odds(coding, background)[None], axes=2)
        triplets = background.sum(axis=0)
        self.codons = with_unknown(np.log(coding.sum(axis=0) / triplets))
        self.context = with_unknown(np.log(species.starts.context))
        self.start_codons = np.zeros(UNKNOWN + 1, np.float32)
        self.start_codons[START_TRIPLETS] = np.log(species.starts.codons / triplets[START_TRIPLETS])
        self.motifs = {
            name: MotifScorer(name, motif, triplets)
            for name, motif in species.starts.motifs.items()
        }
        self.constants = {
            "species_gc": species.gc,
            "experience": np.log1p(min(species.genes, 2000) / 10),
            "mixed": float(mixed),
        }
        self.own_gaps = _OWN_GAPS * np.log(species.gaps / generic.gaps)
        self.grammar = gene_grammar(generic.gap_weights + self.own_gaps)

    @cached_property
    def screen(self) -> Screen:
        """The generic tables of every GC level, moved part of the way towards the species."""
        screen = self.generic.screen(self.species.table)
        nearest = screen.coding[round(self.species.gc * (len(screen.coding) - 1))]
        return screen._replace(coding=screen.coding + _OWN_CODONS * (self.pairs - nearest))


def _squash(values: Singles, scale: float) -> Singles:
    return np.arcsinh(values / np.float32(scale))


class Evidence:
    """Candidates, with all the evidence that does not depend on the species."""

    def __init__(self, pieces: Sequence[Piece], scorer: Scorer) -> None:
        generic, table = scorer.generic, scorer.species.table
        strands = Strands.of([piece.letters for piece in pieces])
        candidates = find_candidates(strands, scorer.screen)
        self.candidates, self.owners = candidates, candidates.owners
        self.lattice = GeneLattice(candidates)
        self.context = contexts(candidates.strands.triplets, candidates.starts)
        frames = candidates.frames
        self.has_start = ~frames["open"][self.owners] | (
            candidates.starts > frames["first"][self.owners]
        )
        self.context[:, ~self.has_start] = UNKNOWN
        self._amino_acids = np.frombuffer(genetic_code(table).amino_acids, np.uint8)
        self._codon_counts = candidates.codon_counts()
        self.generic_scores = candidates.coding_scores(generic.screen(table).coding)
        self._generic_best = np.maximum.reduceat(self.generic_scores, candidates.offsets[:-1])
        self._frame_inputs = self._measure_frames()
        self._start_inputs = self._measure_starts(generic, table)

    def scores(self, scorer: Scorer) -> Singles:
        """Return the log weight of each start's gene."""
        frames, starts = self.inputs(scorer)
        frame_scores = scorer.generic.frame_network(frames, len(self.candidates.frames))
        return frame_scores[self.owners] + scorer.generic.start_network(starts, len(self.owners))

    def inputs(self, scorer: Scorer) -> tuple[Inputs, Inputs]:
        """Return the inputs of the frame network and of the start network."""
        candidates, has_start = self.candidates, self.has_start
        own = candidates.coding_scores(scorer.pairs)
        best = np.maximum.reduceat(own, candidates.offsets[:-1])
        codons = self._codon_counts.sum(axis=0)
        usage = (self._codon_counts * scorer.codons[:UNKNOWN, None]).sum(axis=0)
        frames: Inputs = {
            "own": _squash(best, 8),
            "own_rate": best / (codons + 10),
            "own_lead": _squash(best - self._generic_best, 4),
            "usage": _squash(usage, 8),
            "usage_rate": usage / (codons + 10),
        }
        starts: Inputs = {
            "own": _squash(own, 8),
            "own_loss": np.maximum(own - best[self.owners], -30),
            "own_codon": scorer.start_codons[self.context[UPSTREAM]],
        }
        for name, rows in _REGIONS.items():
            starts[f"own_{name}"] = context_sums(self.context[rows], scorer.context[rows])
        shares = scorer.species.starts.shares.astype(np.float32)
        mixture = shares[-1]
        for share, (name, motif) in zip(shares, scorer.motifs.items(), strict=False):
            odds = share * motif.odds(candidates.strands.triplets, candidates.starts)
            starts[f"own_{name}"] = np.log1p(odds / shares[-1]) * has_start
            mixture = mixture + odds
        starts["own_motifs"] = np.log(mixture) * has_start
        return (
            self._frame_inputs | frames | scorer.constants,
            self._start_inputs | starts | scorer.constants,
        )

    def _measure_frames(self) -> Inputs:
        frames, counts = self.candidates.frames, self._codon_counts
        codons = counts.sum(axis=0)
        stop = self.candidates.strands.triplets[frames["stop"]]
        inputs: Inputs = {
            "blend": _squash(frames["score"], 8),
            "blend_rate": frames["score"] / (codons + 10),
            "generic": _squash(self._generic_best, 8),
            "generic_rate": self._generic_best / (codons + 10),
            "length": np.log(codons + 1),
            "local_gc": frames["gc"],
            "open": frames["open"] & (frames["best"] == frames["first"]),
            "no_stop": frames["end"] == frames["stop"],
            "TAA": stop == CODONS.index("TAA"),
            "TAG": stop == CODONS.index("TAG"),
        }
        scale = 1 / (codons + 1)
        for amino_acid in _AMINO_ACIDS:
            inputs[amino_acid] = counts[self._amino_acids == ord(amino_acid)].sum(axis=0) * scale
        for base, letter in enumerate("ACG"):
            inputs[f"third_{letter}"] = counts[BASES[2] == base].sum(axis=0) * scale
        return inputs

    def _measure_starts(self, generic: Generic, table: int) -> Inputs:
        candidates, context, owners = self.candidates, self.context, self.owners
        starts, scores, frames = candidates.starts, candidates.scores, candidates.frames
        has_start = self.has_start
        real = np.where(has_start, starts, -1000)
        step = np.where(np.diff(owners) == 0, np.minimum(np.diff(real), 300), 300).astype(
            np.float32
        )
        rank = np.arange(len(starts)) - candidates.offsets[owners]
        inputs: Inputs = {
            "blend": _squash(scores, 8),
            "blend_loss": np.maximum(scores - frames["score"][owners], -30),
            "generic_loss": np.maximum(self.generic_scores - self._generic_best[owners], -30),
            "length": np.log((frames["end"][owners] - starts).astype(np.float32)),
            "no_start": ~has_start,
            "open": frames["open"][owners],
            "room": np.log1p((starts - frames["first"][owners]).astype(np.float32) / 9),
            "rank": np.log1p(rank.astype(np.float32)),
            "after_previous": np.log(np.concatenate([[300], step], dtype=np.float32))[
                : len(starts)
            ],
            "before_next": np.log(np.concatenate([step, [300]], dtype=np.float32))[: len(starts)],
            "local_gc": frames["gc"][owners],
        }
        for codon, triplet in zip(START_CODONS[1:], START_TRIPLETS[1:], strict=True):
            inputs[codon] = context[UPSTREAM] == triplet
        log_context = with_unknown(np.log(generic.starts.context))
        for name, rows in {
            "upstream": _places(-UPSTREAM, -1),
            "downstream": _places(1, DOWNSTREAM),
        }.items():
            inputs[f"generic_{name}"] = context_sums(context[rows], log_context[rows])
        letters = [chr(letter) for letter in self._amino_acids]
        hydropathy = np.array([HYDROPATHY.get(letter, 0) for letter in letters])
        charge = np.array([(letter in "KR") - (letter in "DE") for letter in letters])
        for name, values, rows in (
            ("head_charge", charge, _places(1, 6)),
            ("core_charge", np.abs(charge), _places(7, 20)),
            ("core_hydropathy", hydropathy, _places(7, 20)),
            ("head_gc", GC_COUNT - 1.5, _places(1, 6)),
            ("upstream_gc", GC_COUNT - 1.5, _places(-UPSTREAM, -1)),
        ):
            table_ = with_unknown(np.tile(values, (rows.stop - rows.start, 1)))
            inputs[name] = context_sums(context[rows], table_)
        name = "ribosome_binding_site"
        site = MotifScorer(name, generic.starts.motifs[name], np.full(64, 1 / 64))
        inputs["generic_site"] = (
            np.log1p(site.odds(candidates.strands.triplets, starts)) * has_start
        )
        return inputs
