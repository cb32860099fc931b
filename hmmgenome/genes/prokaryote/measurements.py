"""The inputs of the networks that stay the same while a species is trained.

Scales and limits here only shape an input, so that a small network can use it. A stored model names
its inputs: give a changed input a new name.
"""

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.prokaryote.network import Inputs
from hmmgenome.genes.prokaryote.orfs import Candidates
from hmmgenome.genes.prokaryote.parameters import Generic
from hmmgenome.genes.prokaryote.signals import (
    DOWNSTREAM,
    RIBOSOME_SITE,
    UPSTREAM,
    MotifScorer,
    context_sums,
    places,
    with_unknown,
)
from hmmgenome.genes.prokaryote.strands import GC_COUNT, Singles
from hmmgenome.sequence.alphabet import Codes

_SURE = 12.0  # nats by the screen, above which a frame is taken for a gene that neighbours others
_FAR = 1000  # bases
_COMPARED_CODONS = 100  # at a frame's end; longer frames are seldom in doubt
_CODONS_BEFORE, _CODONS_AFTER = 20, 29  # of a frame's flanks, which must fit into the margin


def squash(values: NDArray, scale: float) -> Singles:
    """Leave values under `scale` in proportion, and take the logarithm of larger ones."""
    return np.arcsinh(values.astype(np.float32) / np.float32(scale))


def content(name: str, scores: NDArray, codons: NDArray) -> Inputs:
    """Give a frame's log-odds both in total and per codon."""
    return {name: squash(scores, 8), f"{name}_rate": scores / (codons + 10)}


def shortfall(scores: Singles, best: Singles) -> Singles:
    return np.maximum(scores - best, -30)


def frame_shape(candidates: Candidates) -> Inputs:
    frames = candidates.frames
    length = frames["stop"] - frames["best"]
    return {
        "length": squash(length, 1),
        **{f"length_to_{most}": squash(np.minimum(length, most), 1) for most in (165, 330)},
        "room": squash(frames["best"] - frames["first"], 18),
        "room_score": squash(frames["whole"] - frames["score"], 3),
        "local_gc": frames["gc"],
        "no_start": candidates.at_edge(),
        "no_stop": frames["end"] == frames["stop"],
    }


def frame_surroundings(candidates: Candidates, tables: Singles) -> Inputs:
    """Whether another of the six frames reads better, and whether coding goes on past the ends.

    The first marks the shadow of a gene, and the second a fragment of a broken one.
    """
    best, stop = candidates.frames["best"], candidates.frames["stop"]
    codons = np.minimum((stop - best) // 3, _COMPARED_CODONS) - 1
    own, *shifted = candidates.phase_scores(tables, stop - 3 * codons - 3, codons)
    opposite = candidates.phase_scores(tables, candidates.strands.size - stop, codons)
    inputs: Inputs = {"frame_lead": squash(own - np.max([*shifted, *opposite], axis=0), 5)}
    for side, first, count in (
        ("before", best - 3 * _CODONS_BEFORE, _CODONS_BEFORE),
        ("after", stop + 3, _CODONS_AFTER),
    ):
        same, *others = candidates.phase_scores(tables, first, np.full(len(first), count))
        inputs[f"coding_{side}"] = squash(same, 4)
        inputs[f"shifted_{side}"] = squash(np.maximum(*others), 4)
    return inputs


def frame_neighbours(candidates: Candidates) -> Inputs:
    """How far away the sure genes on either side are, and whether they run the same way."""
    frames, size = candidates.frames, candidates.strands.size
    sure = frames[frames["score"] > _SURE]
    nowhere = [-_FAR, size + _FAR]
    lefts = np.concatenate([sure["best"], size - sure["end"], nowhere])
    rights = np.concatenate([sure["end"], size - sure["best"], nowhere])
    by_left, by_right = np.argsort(lefts, kind="stable"), np.argsort(rights, kind="stable")
    before = by_right[np.searchsorted(rights[by_right], frames["end"]) - 1]
    after = by_left[np.searchsorted(lefts[by_left], frames["best"], "right")]
    low, high = candidates.piece_bounds()
    inputs: Inputs = {}
    for side, neighbour, gap, present in (
        ("upstream", before, frames["best"] - rights[before], rights[before] > low),
        ("downstream", after, lefts[after] - frames["end"], lefts[after] < high),
    ):
        inputs[f"{side}_gap"] = squash(np.clip(gap, -100, _FAR) * present, 50)
        inputs[f"{side}_tandem"] = present & (neighbour < len(sure))
        inputs[f"{side}_alone"] = ~present
    return inputs


def start_shape(candidates: Candidates, has_start: NDArray[np.bool_]) -> Inputs:
    """Where each start lies in its frame, among the others, and after the gene before it."""
    starts, frames, owners = candidates.starts, candidates.frames, candidates.owners
    steps = np.full(len(starts) + 1, 300)
    joined = (np.diff(owners) == 0) & has_start[:-1]
    steps[1:-1][joined] = np.minimum(np.diff(starts)[joined], 300)
    spacing = squash(steps, 1)
    sure_ends = np.append(0, np.sort(frames["end"][frames["score"] > _SURE]))
    previous = sure_ends[np.searchsorted(sure_ends, starts + 30) - 1]
    gap = np.where(previous > candidates.piece_bounds()[0][owners], starts - previous, _FAR)
    return {
        "length": squash(frames["end"][owners] - starts, 1),
        "no_start": ~has_start,
        "open": frames["open"][owners],
        "local_gc": frames["gc"][owners],
        "room": squash(starts - frames["first"][owners], 18),
        "rank": squash(np.arange(len(starts)) - candidates.offsets[owners], 1),
        "after_previous": spacing[:-1],
        "before_next": spacing[1:],
        "abuts_gene": (gap >= -8) & (gap < 3),
        "near_gene": 1 / (1 + ((gap - 10) / 12) ** 2),
        "far_from_gene": gap > 100,
    }


def start_folding(context: Codes) -> Inputs:
    """A message with little GC around its start folds loosely, and lets a ribosome in."""
    excess = with_unknown(GC_COUNT - 1.5)
    return {
        "head_gc": context_sums(context[places(1, 6)], excess),
        "upstream_gc": context_sums(context[places(-UPSTREAM, -1)], excess),
    }


def start_generic_signals(candidates: Candidates, context: Codes, generic: Generic) -> Inputs:
    """How much each start is like those of all species."""
    table = with_unknown(np.log(generic.starts.context))
    upstream, downstream = places(-UPSTREAM, -1), places(1, DOWNSTREAM)
    site = MotifScorer(RIBOSOME_SITE, generic.starts.motifs[RIBOSOME_SITE], np.full(64, 1 / 64))
    return {
        "generic_upstream": context_sums(context[upstream], table[upstream]),
        "generic_downstream": context_sums(context[downstream], table[downstream]),
        "generic_site": np.log1p(site.odds(candidates.strands.triplets, candidates.starts)),
    }
