"""Baum-Welch for one species."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmgenome.core.threads import ordered_map
from hmmgenome.core.training import Training, baum_welch
from hmmgenome.genes.prokaryote.clues import Clues
from hmmgenome.genes.prokaryote.estimation import Counts, maximise, smooth_pairs
from hmmgenome.genes.prokaryote.evidence import Evidence
from hmmgenome.genes.prokaryote.grammar import gap_counts
from hmmgenome.genes.prokaryote.orfs import find_candidates
from hmmgenome.genes.prokaryote.parameters import Generic, Species
from hmmgenome.genes.prokaryote.pieces import Piece, batches, gc_content, sample_pieces
from hmmgenome.genes.prokaryote.scorer import Scorer
from hmmgenome.genes.prokaryote.strands import Floats, Strands
from hmmgenome.lattice import forward_backward
from hmmgenome.sequence.genetic_code import genetic_code
from hmmgenome.sequence.genome import Genome

_SAMPLE = 2_400_000  # bases; more hardly change the tables
_BATCH = _SAMPLE // 4  # two or four threads share it evenly
_WINDOW = 100_000
_SEED_SAMPLE = 400_000
_GC_WINDOW = 10_000
_SEED_SCORE = 8.0  # nats that a frame needs to count as a seed
_ITERATIONS = 3
_TOLERANCE = 0.01  # nats for each candidate frame
_UNLIKELY = 0.02  # starts with a lower posterior are not counted


def training_sample(genome: Genome) -> list[Piece]:
    return sample_pieces(genome, _SAMPLE, _WINDOW)


def sample_gc(genome: Genome) -> float:
    return gc_content(piece.letters for piece in sample_pieces(genome, _SEED_SAMPLE, _GC_WINDOW))


def fit(
    generic: Generic,
    prior: Species,
    sample: Sequence[Piece],
    clues: Clues,
    mixed: bool,
    threads: int | None,
) -> Training[Species]:
    """Train from `prior`, which also stands in for what the sample is too small to show."""
    first = Scorer(generic, seed(Scorer(generic, prior, mixed), sample), mixed)

    def prepare(pieces: list[Piece]) -> tuple[Evidence, Floats | float]:
        evidence = Evidence(pieces, first)
        return evidence, clues.support(evidence.candidates, pieces)

    groups = batches(sample, lambda piece: len(piece.letters), _BATCH)
    parts = list(ordered_map(prepare, groups, threads))
    hexamers = ordered_map(lambda part: part[0].candidates.strands.hexamers(), parts, threads)
    background = smooth_pairs(np.sum(list(hexamers), axis=0), prior.background)

    def expect(species: Species) -> tuple[float, list[Counts]]:
        scorer = Scorer(generic, species, mixed)
        results = list(ordered_map(lambda part: _expect(scorer, *part), parts, threads))
        return sum(objective for objective, _ in results), [counts for _, counts in results]

    def update(species: Species, counts: list[Counts]) -> Species:
        return maximise(replace(species, background=background), prior, counts)

    frames = sum(len(evidence.candidates.frames) for evidence, _ in parts)
    return baum_welch(first.species, expect, update, _ITERATIONS, _TOLERANCE * max(frames, 1))


class SeedCounts(NamedTuple):
    genes: int
    codon_pairs: Floats
    background: Floats


def seed_counts(scorer: Scorer, sample: Sequence[Piece]) -> SeedCounts:
    """Count a few long frames, whose length matters as much as their likeness to the species."""
    prior, screen = scorer.species, scorer.screen
    stride = -(-sum(len(piece.letters) for piece in sample) // _SEED_SAMPLE)
    strands = Strands.of([piece.letters for piece in sample[:: max(stride, 1)]])
    background = smooth_pairs(strands.hexamers(), prior.background)
    stop_share = background.sum(axis=0) @ genetic_code(prior.table).is_stop
    # Each codon earns the odds against its being a stop by chance, and all is taken at half weight.
    tempered = (screen.coding - np.float32(np.log1p(-stop_share))) / 2
    candidates = find_candidates(strands, screen._replace(coding=tempered))
    frames = candidates.frames[candidates.owners]
    chosen = (candidates.starts == frames["best"]) & (frames["score"] > _SEED_SCORE)
    return SeedCounts(int(chosen.sum()), candidates.codon_pairs(chosen.astype(float)), background)


def seed(scorer: Scorer, sample: Sequence[Piece]) -> Species:
    """Learn rough codon pairs, so that even an odd species' genes become candidates."""
    prior, (genes, pairs, background) = scorer.species, seed_counts(scorer, sample)
    coding = smooth_pairs(pairs, prior.coding)
    return replace(prior, genes=prior.genes + genes, coding=coding, background=background)


def _expect(scorer: Scorer, evidence: Evidence, support: Floats | float) -> tuple[float, Counts]:
    lattice, candidates = evidence.lattice, evidence.candidates
    posterior = forward_backward(scorer.grammar, lattice.sites(evidence.scores(scorer) + support))
    weights = posterior.sites[lattice.places]
    weights[weights < _UNLIKELY] = 0
    likely = np.flatnonzero(weights * evidence.has_start)
    frames, genes = candidates.frames, np.bincount(candidates.owners, weights)
    ending = genes * (frames["end"] > frames["stop"])  # a gene cut in two counts once
    return posterior.log_partition, Counts(
        float(weights.sum()),
        candidates.codon_pairs(weights),
        gap_counts(posterior),
        np.array([ending[evidence.short].sum(), ending[~evidence.short].sum()]),
        candidates.strands.triplets,
        candidates.starts[likely],
        frames["stop"][candidates.owners[likely]],
        weights[likely],
    )
