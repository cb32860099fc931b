"""A stretch of DNA made ready for scoring, on each of its strands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote import kernels
from hmmgenome.genes.eukaryote.evidence import Evidence, Guide
from hmmgenome.genes.eukaryote.kernels import Integers, Words
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.repeats import find_repeats
from hmmgenome.genes.eukaryote.spans import NO_SPANS, Spans, flags, runs
from hmmgenome.sequence.alphabet import (
    AMBIGUOUS,
    C,
    Codes,
    G,
    assembly_gaps,
    encode,
    reverse_complement,
)
from hmmgenome.sequence.genetic_code import CODONS, genetic_code
from hmmgenome.sequence.sampling import Window

_BLOCK, _BLOCKS_AROUND = 1024, 2
_LEAST_SATELLITE = 40_000  # a repeat this long holds no exons, and would be slow to search
_LEAST_MASKED = 150  # shorter masked runs are mostly simple repeats, which real exons hold too


@dataclass(frozen=True)
class Strand:
    """Positions count from the strand's own 5' end, `MARGIN` included."""

    words: Words
    contexts: Words
    motifs: list[Integers]  # [signal]: where its consensus bases are
    barriers: Integers  # where a stretch begins that no exon may enter
    evidence: Evidence

    def __len__(self) -> int:
        return len(self.words)


Strands = tuple[Strand, Strand]


def _motif(*patterns: str) -> NDArray[np.uint8]:
    return np.array([codon.startswith(patterns) for codon in CODONS], np.uint8)


_ACCEPTOR, _START, _DONOR = _motif("AG"), _motif("ATG"), _motif("GT", "GC")


def read_strands(window: Window, model: EukaryoteModel, guide: Guide) -> Strands:
    margin = b"N" * a.MARGIN
    letters = margin + window.letters() + margin
    codes = encode(letters)
    repeats = NO_SPANS if model.repeat_words is None else find_repeats(codes, model.repeat_words)
    masked = flags(repeats, len(codes))
    if window.record.soft_masked:
        masked |= flags(
            runs(np.frombuffer(letters, np.uint8) >= ord("a"), _LEAST_MASKED), len(codes)
        )
    settings = _zones(codes, model.gc_edges) * np.uint8(2) + masked
    gaps = assembly_gaps(letters[a.MARGIN : -a.MARGIN]) + a.MARGIN
    satellites = repeats[repeats[:, 1] - repeats[:, 0] >= _LEAST_SATELLITE]
    closed = np.vstack([gaps, satellites]).clip(a.MARGIN, len(codes) - a.MARGIN)
    stops = genetic_code(model.table).is_stop.astype(np.uint8)
    motifs = [(_DONOR, 0), (_ACCEPTOR, -2), (_START, 0), (stops, 0)]

    def read(strand: str, codes: Codes, settings: Codes, closed: Spans) -> Strand:
        words, contexts = np.empty((2, len(codes)), np.uint16)
        kernels.read_words(codes, settings, words, contexts)
        usable = (codes < AMBIGUOUS) & ~flags(closed, len(codes))
        found = np.empty(len(codes), np.int32)
        places = [found[: kernels.find_motif(usable, words, *m, found)].copy() for m in motifs]
        barriers = np.sort(closed[:, 0]).astype(np.int32)
        return Strand(words, contexts, places, barriers, guide.evidence(window, strand))

    return (
        read("+", codes, settings, closed),
        read("-", reverse_complement(codes), settings[::-1].copy(), len(codes) - closed[:, ::-1]),
    )


def _zones(codes: Codes, edges: Sequence[float]) -> NDArray[np.uint8]:
    """Class each base by the GC content of the few kilobases around it."""
    if not edges:
        return np.zeros(len(codes), np.uint8)
    blocks = np.arange(0, len(codes), _BLOCK)

    def around(counted: NDArray[np.bool_]) -> NDArray[np.int64]:
        sums = np.add.reduceat(counted, blocks, dtype=np.uint16)
        spread = np.convolve(sums, np.ones(2 * _BLOCKS_AROUND + 1, np.int64))
        return spread[_BLOCKS_AROUND:-_BLOCKS_AROUND]

    gc = around((codes == C) | (codes == G)) / np.maximum(around(codes < AMBIGUOUS), 1)
    return np.repeat(np.searchsorted(edges, gc).astype(np.uint8), _BLOCK)[: len(codes)]
