"""Stretches of DNA made ready for scoring, on each strand.

Short stretches are laid end to end, so that one call of each kernel serves many. A stretch gets
the same scores, to the last bit, whatever lies beside it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.batching import batched
from hmmgenome.core.runs import marked_runs
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote import kernels
from hmmgenome.genes.eukaryote.evidence import Evidence, Guide
from hmmgenome.genes.eukaryote.kernels import Integers, Words
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.repeats import find_repeats
from hmmgenome.genes.eukaryote.spans import NO_SPANS, Spans, flags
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

_BATCH = 100_000  # bases
_FILLER = b"R"  # ambiguous, but no part of an assembly gap
_BLOCK, _BLOCKS_AROUND = 1024, 2
_LEAST_SATELLITE = 40_000  # a repeat this long holds no exons, and would be slow to search
_LEAST_MASKED = 150  # shorter masked runs are mostly simple repeats, which real exons hold too


@dataclass(frozen=True)
class Strand:
    """Positions count from the strand's own 5' end, margins included."""

    stretches: Spans  # where each window's bases lie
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


def batches(windows: Iterable[Window]) -> Iterator[list[Window]]:
    return batched(windows, lambda window: window.end - window.start + 2 * a.MARGIN, _BATCH)


def read_strands(windows: Sequence[Window], model: EukaryoteModel, guide: Guide) -> Strands:
    padded = list(map(_padded, windows))
    letters, bounds = b"".join(padded), np.cumsum([0, *map(len, padded)])
    starts = bounds[:-1] + a.MARGIN
    stretches = np.column_stack([starts, starts + [w.end - w.start for w in windows]])
    codes = encode(letters)
    pieces, length = np.split(codes, bounds[1:-1]), len(codes)

    repeats = NO_SPANS
    if model.repeat_words is not None:
        repeats = find_repeats(pieces, model.repeat_words, bounds)
    lower_case = marked_runs(np.frombuffer(letters, np.uint8) >= ord("a"), _LEAST_MASKED)
    settings = flags(np.vstack([repeats, lower_case]), length).view(np.uint8)
    if model.gc_edges:
        settings += 2 * np.concatenate([_zones(piece, model.gc_edges) for piece in pieces])
    satellites = repeats[repeats[:, 1] - repeats[:, 0] >= _LEAST_SATELLITE]
    closed = np.vstack([assembly_gaps(letters), satellites])
    stops = genetic_code(model.table).is_stop.astype(np.uint8)
    motifs = [(_DONOR, 0), (_ACCEPTOR, -2), (_START, 0), (stops, 0)]

    def read(strand: str, codes: Codes, settings: Codes, own: Spans, closed: Spans) -> Strand:
        words, contexts = np.empty((2, length), np.uint16)
        kernels.read_words(codes, settings, own[:, 0].astype(np.int32), words, contexts)
        usable = (codes < AMBIGUOUS) & ~flags(closed, length)
        found = np.empty(length, np.int32)
        places = [found[: kernels.find_motif(usable, words, *m, found)].copy() for m in motifs]
        evidence = guide.evidence(windows, stretches, strand, length)
        return Strand(own, words, contexts, places, closed[:, 0].astype(np.int32), evidence)

    mirrored = (length - np.flip(places) for places in (stretches, closed))
    return (
        read("+", codes, settings, stretches, closed),
        read("-", reverse_complement(codes), settings[::-1].copy(), *mirrored),
    )


def _padded(window: Window) -> bytes:
    """Add the margins, and fill up to whole codons so that frames are alike wherever it lies."""
    letters = window.letters() if window.record.soft_masked else window.letters().upper()
    spare = -(len(letters) + 2 * a.MARGIN) % 3
    return _FILLER * a.MARGIN + letters + _FILLER * (a.MARGIN + spare)


def _zones(codes: Codes, edges: Sequence[float]) -> NDArray[np.uint8]:
    """Class each base by the GC content of the few kilobases around it."""
    blocks = np.arange(0, len(codes), _BLOCK)

    def around(counted: NDArray[np.bool_]) -> NDArray[np.int64]:
        sums = np.add.reduceat(counted, blocks, dtype=np.uint16)
        spread = np.convolve(sums, np.ones(2 * _BLOCKS_AROUND + 1, np.int64))
        return spread[_BLOCKS_AROUND:-_BLOCKS_AROUND]

    gc = around((codes == C) | (codes == G)) / np.maximum(around(codes < AMBIGUOUS), 1)
    return np.repeat(np.searchsorted(edges, gc).astype(np.uint8), _BLOCK)[: len(codes)]
