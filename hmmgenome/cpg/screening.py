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
# Long open frames cover under a quarter of the richest vertebrate DNA, and over half of AT-rich
# prokaryotes and yeasts, which are the ones that can be depleted.
_GENE_DENSE_SHARE = 0.45
_STOPS_MISSED = 10
# Islands keep the vertebrate excess of ApG over ApT. GC-rich bacteria have the reverse.
_ISLAND_AG_OVER_AT, _ISLAND_MAX_RATIO = 0.9, 1.2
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
    decayed = excerpt or odds[C, A] > _DECAY_EXCESS
    depleted = ratio < (_DEPLETED_RATIO if decayed else _CLEARLY_DEPLETED)

    if (depleted or excerpt) and pairs.sum() >= _LEAST_FOR_FRAMES and gc < _CORE_GC:
        step = -(-len(codes) // _MOST_FOR_FRAMES)
        coding = _open_frame_share(encode(b"N".join(sample[::step])))
        if coding > _GENE_DENSE_SHARE:
            reason = (
                f"No islands: {coding:.0%} of the sequence lies in long open reading frames, as in "
                f"prokaryotes, viruses and yeasts, which have none even if CpG is rare ({level})."
            )
            return Verdict(False, False, reason, measures)
    if depleted:
        reason = f"CpG is depleted ({level}), as in vertebrates, so islands stand out."
        return Verdict(True, True, reason, measures)
    if (
        excerpt
        and _gc_rich_share(codes) > _CORE_SHARE
        and ratio < _ISLAND_MAX_RATIO
        and odds[A, G] / odds[A, T] > _ISLAND_AG_OVER_AT
    ):
        reason = "The input is short and may be mostly island, so the model was used untrained."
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
