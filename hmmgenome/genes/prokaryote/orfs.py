"""Candidate genes: open reading frames that could code, and the starts that they could have."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.jit import inline, kernel
from hmmgenome.genes.prokaryote.strands import UNKNOWN, Floats, Integers, Singles, Strands
from hmmgenome.sequence.alphabet import Codes

SHORTEST_GENE = 90
SHORTEST_PARTIAL_GENE = 60
SHORT_GENE = 300
"""Species differ much in their share of genes under this length."""
MOST_STARTS = 32
"""Per frame. It bounds the work on repeats such as ATGATG."""

FLANK = 400  # bases on either side of a frame that count towards its local GC content
_GC_SPAN = 3000  # and at most this much of the frame itself
_LOWEST_SCORE = -4.5  # nats; frames below it are no candidates
_START_RANGE = 14.0  # nor are starts this far below their frame's best
_ECLIPSE = 30.0  # nor are frames that end inside one that is better by this much
_WORST_PAIR = np.float32(-3)  # nats, so that a stop does not decide how a stretch reads

FRAME = np.dtype(
    [(name, np.int64) for name in ("first", "best", "stop", "end", "piece", "level")]
    + [(name, np.float32) for name in ("gc", "score", "whole")]
    + [("open", np.bool_)],
    align=True,
)
"""An open reading frame. Its codons run from `first` to `stop`; `end` lies after the stop codon,
if it has one. It is `open` if `first` is at the edge of its piece. Its `score` is that from its
`best` start, and `whole` that from `first`, both by the screen's table for its GC `level`."""


class Screen(NamedTuple):
    """What the search needs to know of a genetic code. Tables have a cell for `UNKNOWN`."""

    is_stop: Codes
    start_scores: Singles  # -inf where a codon is no start
    coding: Singles  # [GC level, codon, next codon]: log-odds; levels divide 0 to 1 evenly


class Candidates(NamedTuple):
    """Frames and their starts. Frame k has starts `offsets[k]` to `offsets[k + 1]`, in order."""

    strands: Strands
    frames: NDArray[np.void]
    offsets: Integers
    owners: Integers  # the frame of each start
    starts: Integers
    scores: Singles  # of each start's gene, by the screen's table

    def best(self, values: Singles) -> Singles:
        """Return the largest value among each frame's starts."""
        return np.maximum.reduceat(values, self.offsets[:-1])

    def at_edge(self) -> NDArray[np.bool_]:
        """Mark the frames that read best from the edge of their piece, without a start codon."""
        return self.frames["open"] & (self.frames["best"] == self.frames["first"])

    def short(self) -> NDArray[np.bool_]:
        """Mark the frames whose best gene is whole and short."""
        best, stop, end = (self.frames[name] for name in ("best", "stop", "end"))
        return (end - best < SHORT_GENE) & (end > stop) & ~self.at_edge()

    def piece_bounds(self) -> Integers:
        """Return [(start, end), frame]: the frame's piece, on the frame's strand."""
        size, pieces = self.strands.size, self.strands.pieces[self.frames["piece"]].T
        return np.where(self.frames["stop"] < size // 2, pieces, size - pieces[::-1])

    def coding_scores(self, tables: Singles) -> Singles:
        """Sum codon pairs over each start's gene, by one table or by one for each GC level."""
        sums = np.empty(len(self.starts), np.float32)
        _sum_pairs(self.strands.triplets, self.frames, self.offsets, self.starts, tables, sums)
        return sums

    def phase_scores(self, tables: Singles, firsts: Integers, codons: Integers) -> Singles:
        """Return [shift, frame]: the pairs among some codons, when read 0, 1 or 2 bases later."""
        sums = np.empty((3, len(self.frames)), np.float32)
        _sum_phases(self.strands.triplets, self.frames, firsts, codons, tables, sums)
        return sums

    def codon_pairs(self, weights: Floats) -> Floats:
        """Count the codon pairs in each start's gene, with its weight."""
        counts = np.zeros((UNKNOWN + 1, UNKNOWN + 1))
        _count_pairs(self.strands.triplets, self.frames, self.offsets, self.starts, weights, counts)
        return counts[:UNKNOWN, :UNKNOWN]

    def codon_counts(self) -> Floats:
        """Return [codon, frame]: the counts after each frame's best start."""
        counts = np.zeros((len(self.frames), UNKNOWN + 1), np.int32)
        _count_codons(self.strands.triplets, self.frames, counts)
        return counts[:, :UNKNOWN].T.astype(np.float64, order="C")


def open_frames(strands: Strands, screen: Screen) -> NDArray[np.void]:
    """Return the frames of both strands that look at all like genes."""
    pieces = np.concatenate([strands.pieces, strands.size - strands.pieces[:, ::-1]])
    frames = np.empty(3 * strands.size // SHORTEST_PARTIAL_GENE, FRAME)
    stops = np.empty(np.ptp(pieces, axis=1).max(initial=0) // 3 + 2, np.int64)
    count = _scan(strands.triplets, strands.strong, pieces, screen, stops, frames)
    return frames[:count]


def find_candidates(strands: Strands, screen: Screen) -> Candidates:
    frames = open_frames(strands, screen)
    frames = frames[~_eclipsed(frames, strands.size)]
    frames = frames[np.argsort(frames["stop"])]
    offsets = np.zeros(len(frames) + 1, np.int64)
    starts = np.empty(MOST_STARTS * len(frames), np.int64)
    scores = np.empty(len(starts), np.float32)
    _list_starts(strands.triplets, frames, screen, offsets, starts, scores)
    owners = np.repeat(np.arange(len(frames)), np.diff(offsets))
    return Candidates(
        strands, frames, offsets, owners, starts[: len(owners)], scores[: len(owners)]
    )


def _eclipsed(frames: NDArray[np.void], size: int) -> NDArray[np.bool_]:
    """Mark frames whose shortest gene would lie inside a far better frame, on either strand."""
    bright = frames[frames["score"] > _ECLIPSE + _LOWEST_SCORE]
    lefts = np.concatenate([[0], bright["best"], size - bright["end"]])
    rights = np.concatenate([[0], bright["end"], size - bright["best"]])
    scores = np.concatenate([[0], bright["score"], bright["score"]])
    order = np.argsort(lefts, kind="stable")
    reach = np.maximum.accumulate(rights[order])
    furthest = order[np.searchsorted(reach, reach)]
    cover = furthest[np.searchsorted(lefts[order], frames["end"] - SHORTEST_GENE, "right") - 1]
    return (rights[cover] >= frames["end"]) & (scores[cover] > frames["score"] + _ECLIPSE)


@inline
def _last_start(end: int, partial: bool) -> int:
    return end - (SHORTEST_PARTIAL_GENE if partial else SHORTEST_GENE)


@inline
def _local_gc(strong: NDArray[np.uint16], low: int, high: int) -> float:
    half = len(strong) - 1
    if low >= half:
        low, high = 2 * half - high, 2 * half - low
    return ((np.int64(strong[high]) - np.int64(strong[low])) & 0xFFFF) / (high - low)


@kernel
def _scan(
    triplets: Codes,
    strong: NDArray[np.uint16],
    pieces: Integers,
    screen: Screen,
    stops: Integers,
    frames: NDArray[np.void],
) -> int:
    is_stop, start_scores, coding = screen
    count = 0
    for index in range(3 * len(pieces)):
        low, high = pieces[index // 3, 0], pieces[index // 3, 1]
        edge = low + index % 3
        codons = max(high - edge, 0) // 3
        # Stops are too frequent to branch on: every position is written, and few are kept.
        found = np.uint64(0)
        for k in range(codons):
            stops[found] = edge + 3 * k
            found += is_stop[triplets[np.uint64(edge + 3 * k)]]
        stops[found] = edge + 3 * codons
        following = edge
        for k in range(np.int64(found) + 1):
            first, stop = following, stops[k]
            following = stop + 3
            end = following if k < found else stop
            last = _last_start(end, end == stop)
            if (first > last and first != edge) or first > _last_start(end, True):
                continue
            left = max(max(first, stop - _GC_SPAN) - FLANK, low)
            gc = _local_gc(strong, left, min(end + FLANK, high))
            level = int(gc * (len(coding) - 1) + 0.5)
            table = coding[level]
            total, score, best = np.float32(0), np.float32(-np.inf), first
            after = triplets[stop - 3]
            for i in range(stop - 6, first - 1, -3):
                codon = triplets[np.uint64(i)]
                total += table[codon, after]
                after = codon
                here = total + start_scores[codon] if i <= last else np.float32(-np.inf)
                best = i if here > score else best
                score = max(score, here)
            if first == edge and total > score:
                score, best = total, first
            if score > _LOWEST_SCORE:
                frame = frames[count]
                frame["first"], frame["best"], frame["stop"], frame["end"] = first, best, stop, end
                frame["piece"], frame["open"] = index // 3 % (len(pieces) // 2), first == edge
                frame["gc"], frame["level"] = gc, level
                frame["score"], frame["whole"] = score, total
                count += 1
    return count


@kernel
def _list_starts(
    triplets: Codes,
    frames: NDArray[np.void],
    screen: Screen,
    offsets: Integers,
    starts: Integers,
    scores: Singles,
) -> None:
    count = 0
    for k in range(len(frames)):
        frame = frames[k]
        table, first, total = screen.coding[frame["level"]], frame["first"], frame["whole"]
        floor = frame["score"] - _START_RANGE
        last = _last_start(frame["end"], frame["end"] == frame["stop"])
        for i in range(first, max(last, first) + 1, 3):
            codon = triplets[np.uint64(i)]
            wanted = total + screen.start_scores[codon] > floor or i == frame["best"]
            if wanted or (i == first and frame["open"]):
                starts[count], scores[count] = i, total
                count += 1
                if count - offsets[k] == MOST_STARTS:
                    break
            total -= table[codon, triplets[np.uint64(i + 3)]]
        offsets[k + 1] = count


@kernel
def _sum_pairs(
    triplets: Codes,
    frames: NDArray[np.void],
    offsets: Integers,
    starts: Integers,
    tables: Singles,
    sums: Singles,
) -> None:
    for k in range(len(frames)):
        table = tables[frames[k]["level"] if len(tables) > 1 else 0]
        total, until = np.float32(0), frames[k]["stop"] - 3
        for s in range(offsets[k + 1] - 1, offsets[k] - 1, -1):
            for i in range(starts[s], until, 3):
                total += table[triplets[np.uint64(i)], triplets[np.uint64(i + 3)]]
            sums[s], until = total, starts[s]


@kernel
def _sum_phases(
    triplets: Codes,
    frames: NDArray[np.void],
    firsts: Integers,
    codons: Integers,
    tables: Singles,
    sums: Singles,
) -> None:
    for k in range(len(frames)):
        table = tables[frames[k]["level"]]
        for shift in range(3):
            total, first = np.float32(0), firsts[k] + shift
            for i in range(first, first + 3 * (codons[k] - 1), 3):
                total += max(table[triplets[np.uint64(i)], triplets[np.uint64(i + 3)]], _WORST_PAIR)
            sums[shift, k] = total


@kernel
def _count_pairs(
    triplets: Codes,
    frames: NDArray[np.void],
    offsets: Integers,
    starts: Integers,
    weights: Floats,
    counts: Floats,
) -> None:
    for k in range(len(frames)):
        weight = 0.0
        for s in range(offsets[k], offsets[k + 1]):
            weight += weights[s]
            if weight > 0:
                until = starts[s + 1] if s + 1 < offsets[k + 1] else frames[k]["stop"] - 3
                for i in range(starts[s], until, 3):
                    counts[triplets[np.uint64(i)], triplets[np.uint64(i + 3)]] += weight


@kernel
def _count_codons(triplets: Codes, frames: NDArray[np.void], counts: NDArray[np.int32]) -> None:
    for k in range(len(frames)):
        for i in range(frames[k]["best"] + 3, frames[k]["stop"], 3):
            counts[k, triplets[np.uint64(i)]] += 1
