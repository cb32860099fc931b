"""Outside knowledge, from hints or a known annotation, matched to candidates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.gene import Gene
from hmmgenome.genes.prokaryote.orfs import Candidates
from hmmgenome.genes.prokaryote.pieces import Piece
from hmmgenome.genes.prokaryote.strands import Floats, Integers
from hmmgenome.sequence.features import Feature

_KNOWN = 10.0  # nats for a known gene, and again for its start
_HINTED = 3.0  # the same for a hint, which is multiplied by 1 + log(its multiplicity)
_CODING_HINTS = ("CDS", "CDSpart", "start", "stop")


class Clue(NamedTuple):
    """Whole codons of a gene. If `begins`, the first of them is its start codon."""

    start: int
    end: int
    reverse: bool
    begins: bool
    weight: float


class Clues:
    """Clues by sequence."""

    def __init__(self, genes: Iterable[Gene] = (), hints: Iterable[Feature] = ()) -> None:
        found = defaultdict(list)
        for gene in genes:
            if len(gene.parts) == 1:
                begins = gene.has_start
                clue = _clue(gene.start, gene.end, gene.strand, gene.phase, begins, _KNOWN)
                found[gene.sequence].append(clue)
        for hint in hints:
            if hint.type in _CODING_HINTS:
                found[hint.sequence] += _readings(hint)
        self._columns = {name: np.array(sorted(clues)).T for name, clues in found.items()}

    def __len__(self) -> int:
        return sum(columns.shape[1] for columns in self._columns.values())

    def support(self, candidates: Candidates, pieces: Sequence[Piece]) -> Floats | float:
        """Return what the clues add to the score of each start's gene."""
        if not self._columns:
            return 0.0
        frames, starts = self.match(candidates, pieces)
        return frames[candidates.owners] + starts

    def match(self, candidates: Candidates, pieces: Sequence[Piece]) -> tuple[Floats, Floats]:
        """Return the weight of the strongest clue to each frame, and to each start."""
        frames, starts = candidates.frames, candidates.starts
        for_frames, for_starts = np.zeros(len(frames)), np.zeros(len(starts))
        if len(frames):
            first, last, begins, weights = self._place(candidates, pieces)
            size = candidates.strands.size
            keys = frames["end"] + frames["end"] % 3 * size
            order = np.argsort(keys)
            nearest = np.searchsorted(keys[order], last + last % 3 * size, "right")
            frame = order[np.minimum(nearest, len(order) - 1)]
            inside = (frames["first"][frame] <= first) & (last < frames["end"][frame])
            inside &= (last - frames["end"][frame]) % 3 == 0
            np.maximum.at(for_frames, frame[inside], weights[inside])
            order = np.argsort(starts)
            start = order[np.minimum(np.searchsorted(starts[order], first), len(order) - 1)]
            exact = begins & (starts[start] == first)
            np.maximum.at(for_starts, start[exact], weights[exact])
        return for_frames, for_starts

    def _place(
        self, candidates: Candidates, pieces: Sequence[Piece]
    ) -> tuple[Integers, Integers, NDArray[np.bool_], Floats]:
        """Return each clue's first and last codon on the strands, clipped to its piece."""
        placed = [np.empty((len(Clue._fields), 0))]
        for piece, (low, high) in zip(pieces, candidates.strands.pieces.tolist(), strict=True):
            if (columns := self._columns.get(piece.sequence)) is not None:
                start, end = columns[:2] + (low - piece.offset)
                start = np.maximum(start, low + (start - low) % 3)
                end = np.minimum(end, high - (high - end) % 3)
                placed.append(np.vstack([start, end, columns[2:]])[:, start < end])
        start, end, reverse, begins, weights = np.concatenate(placed, axis=1)
        size = candidates.strands.size
        first, end = np.where(reverse, [size - end, size - start], [start, end]).astype(np.int64)
        return first, end - 3, begins > 0, weights


def _readings(hint: Feature) -> list[Clue]:
    """Return a clue for each strand and frame that the hint leaves open."""
    weight = _HINTED * (1 + np.log(max(float(hint.attributes.get("mult", 1)), 1)))
    open_frame = hint.phase is None and hint.type == "CDSpart"
    return [
        _clue(hint.start, hint.end, strand, phase, hint.type in ("start", "CDS"), weight)
        for strand in (hint.strand if hint.strand in ("+", "-") else "+-")
        for phase in (range(3) if open_frame else [hint.phase or 0])
    ]


def _clue(start: int, end: int, strand: str, phase: int, begins: bool, weight: float) -> Clue:
    length = (end - start - phase) // 3 * 3
    left = start + phase if strand == "+" else end - phase - length
    return Clue(left, left + length, strand == "-", begins, weight)
