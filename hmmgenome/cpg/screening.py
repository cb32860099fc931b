"""Whether a genome has CpG islands at all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmgenome.core.archive import Data
from hmmgenome.sequence.alphabet import AMBIGUOUS, A, C, G, T, encode, reverse_complement

LONGEST_EXCERPT = 20_000
"""Islands can fill a sequence up to this long."""

# Mammals and birds have CpG ratios of 0.1 to 0.5, and fish up to 0.65. Plants and prokaryotes
# come as low as that, but without the excess of CpA and TpG that methylation leaves behind.
_CLEARLY_DEPLETED, _DEPLETED_RATIO, _DECAY_EXCESS = 0.55, 0.7, 1.17
# Long open frames cover under a quarter of the richest vertebrate DNA, and 40% to 90% of those
# prokaryotes and yeasts that can be depleted. In a short input one long exon may cover more.
_GENE_DENSE_SHARE, _GENE_DENSE_SHARE_IF_SHORT, _SHORT = 0.3, 0.5, 100_000
_STOPS_MISSED = 10
# Islands keep the vertebrate excess of ApG over ApT and shortage of TpA. GC-rich microbes lack one
# or the other. A lone island is too little to measure well, and gets the benefit of the doubt.
_ONE_ISLAND = 5_000
_ISLAND_AG_OVER_AT, _ISLAND_TA, _ISLAND_MAX_RATIO, _DOUBT = 1.2, 0.85, 0.95, 0.3
# A few kb of a microbe are nearly all codons, and get no such benefit. Less could be one exon.
_CODING_RHYTHM, _RHYTHM_CODONS, _LEAST_FOR_RHYTHM = 1.7, 50, 1_500
_CORE_BASES, _CORE_GC, _CORE_SHARE = 300, 0.6, 0.1
_LEAST_FOR_FRAMES, _MOST_FOR_FRAMES = 5_000, 300_000


class Verdict(NamedTuple):
    has_islands: bool
    can_train: bool
    reason: str
    measures: Data


def screen(sample: Sequence[bytes], longest: int) -> Verdict:
    """Judge a genome by a sample of it, and the length of its longest sequence."""
    codes = encode(b"N".join(sample))
    pairs = np.bincount(codes[:-1] * 5 + codes[1:], minlength=25).reshape(5, 5)[:4, :4]
    if not pairs.any():
        return Verdict(False, False, "No islands: there are no known bases.", {})
    shares = (pairs + pairs[::-1, ::-1].T + 1) / (2 * pairs.sum() + pairs.size)
    bases = shares.sum(axis=1)
    odds = shares / np.outer(bases, bases)
    gc, ratio = float(bases[C] + bases[G]), float(odds[C, G])
    measures = {"gc_content": round(gc, 3), "cpg_ratio": round(ratio, 3)}
    level = f"observed/expected {ratio:.2f}"

    excerpt = longest <= LONGEST_EXCERPT
    excused = len(codes) < _LEAST_FOR_RHYTHM or (
        len(codes) <= LONGEST_EXCERPT and _codon_rhythm(codes) < _CODING_RHYTHM
    )
    decayed = excused or odds[C, A] > _DECAY_EXCESS
    depleted = ratio < (_DEPLETED_RATIO if decayed else _CLEARLY_DEPLETED)

    if (depleted or excerpt) and pairs.sum() >= _LEAST_FOR_FRAMES and gc < _CORE_GC:
        step = -(-len(codes) // _MOST_FOR_FRAMES)
        coding = _open_frame_share(encode(b"N".join(sample[::step])))
        if coding > (_GENE_DENSE_SHARE_IF_SHORT if len(codes) < _SHORT else _GENE_DENSE_SHARE):
            reason = (
                f"No islands: {coding:.0%} of the sequence lies in long open reading frames, as in "
                f"prokaryotes, viruses and yeasts, which have none even if CpG is rare ({level})."
            )
            return Verdict(False, False, reason, measures)
    if depleted:
        reason = f"CpG is depleted ({level}), as in vertebrates, so islands stand out."
        return Verdict(True, True, reason, measures)
    doubt = _DOUBT if excused and len(codes) <= _ONE_ISLAND else 0
    if (
        excerpt
        and _gc_rich_share(codes) > _CORE_SHARE
        and ratio < _ISLAND_MAX_RATIO + doubt
        and odds[A, G] / odds[A, T] > _ISLAND_AG_OVER_AT - doubt
        and odds[T, A] < _ISLAND_TA + doubt
    ):
        reason = "The sequences are short and look like islands, so the model was used untrained."
        return Verdict(True, False, reason, measures)
    reason = (
        f"No islands: CpG is not depleted as it is in vertebrates ({level}), so no stretch "
        "stands out as undepleted."
    )
    return Verdict(False, False, reason, measures)


def _gc_rich_share(codes: np.ndarray) -> float:
    """Return the share of windows that are as GC-rich as the core of an island."""
    width = min(_CORE_BASES, len(codes))
    strong = np.append(0, np.cumsum((codes == C) | (codes == G)))
    return float(np.mean(strong[width:] - strong[:-width] >= _CORE_GC * width))


def _codon_rhythm(codes: np.ndarray) -> float:
    """Return how much bases differ by codon position in the median window. Chance gives about 1.

    Unlike open frames, this tells coding sequence even where it is too GC-rich to hold stops.
    """
    count = len(codes) // (3 * _RHYTHM_CODONS)
    windows = codes[: count * 3 * _RHYTHM_CODONS].reshape(count, _RHYTHM_CODONS, 3, 1)
    seen = (windows == np.arange(AMBIGUOUS)).sum(axis=1)
    expected = seen.mean(axis=1, keepdims=True)
    chi_squared = ((seen - expected) ** 2 / expected.clip(1)).sum(axis=(1, 2))
    return float(np.median(chi_squared)) / 6  # Its degrees of freedom.


def _open_frame_share(codes: np.ndarray) -> float:
    """Return the share of bases in frames that stay open for longer than chance allows.

    TGA does not count as a stop, for Mycoplasma reads through it.
    """
    covered = np.zeros(len(codes), bool)
    for strand, marks in ((codes, covered), (reverse_complement(codes), covered[::-1])):
        first, second, third = strand[:-2], strand[1:-1], strand[2:]
        known = np.maximum(np.maximum(first, second), third) < AMBIGUOUS
        stop = (first == T) & (second == A) & ((third == A) | (third == G))
        least = 3 * _STOPS_MISSED * known.sum() / max(stop.sum(), 1)
        for frame in range(3):
            stops = np.flatnonzero((stop | ~known)[frame::3]) * 3 + frame
            for i in np.flatnonzero(np.diff(stops) > least):
                marks[stops[i] : stops[i + 1]] = True
    return float(covered.sum() / max(np.count_nonzero(codes < AMBIGUOUS), 1))
