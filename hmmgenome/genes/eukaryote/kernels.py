"""The loops along one strand: find signals, turn them into sites, score and count content."""

from math import log

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.jit import inline, kernel
from hmmgenome.genes.eukaryote.anatomy import (
    ACCEPTOR,
    BRANCH_REACH,
    BRANCH_WIDTH,
    CONTENT_WORDS,
    DONOR,
    GAP,
    INTERGENIC,
    INTRON,
    MARGIN,
    SIGNAL_WORDS,
    SOURCE,
    START,
    STOP,
)
from hmmgenome.genes.eukaryote.grammar import (
    AFTER_ACCEPTOR,
    AFTER_GENE,
    AFTER_START,
    BEFORE_DONOR,
    BEFORE_GENE,
    BEFORE_STOP,
)

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint16]
Integers = NDArray[np.int32]
Singles = NDArray[np.float32]
Floats = NDArray[np.float64]

POSITION, TYPE, INLET, OUTLET, INLET_REGION, OUTLET_REGION = range(6)
"""The rows of a table of sites."""

_REGION, _REGION_BEFORE, _START = range(3)
_CLOSE = 80  # bases: about the leader that a ribosome scans
_BRANCH_MASK = 4**BRANCH_WIDTH - 1
UNLIKELY = 1e-3
"""A posterior too small to be worth counting."""


@kernel
def read_words(
    codes: Bytes, settings: Bytes, starts: Integers, words: Words, contexts: Words
) -> None:
    """Give each base the word that ends with it, and its row in the content tables.

    An ambiguous base has row 0. In words an arbitrary base stands in for it, chosen by its distance
    from its stretch's start, so that a stretch reads the same wherever it lies.
    """
    word = 0
    for k, start in enumerate(starts):
        end = starts[k + 1] - MARGIN if k + 1 < len(starts) else len(codes)
        for i in range(start - MARGIN if k else 0, end):
            at = np.uint64(i)
            known = codes[at] < 4
            base = codes[at] if known else ((i - start + MARGIN) * 2654435761 >> 16) & 3
            words[at] = word = (word << 2 | base) & 0xFFFF
            contexts[at] = 1 + settings[at] * CONTENT_WORDS + word % CONTENT_WORDS if known else 0


@kernel
def find_motif(
    usable: NDArray[np.bool_], words: Words, motif: Bytes, shift: int, found: Integers
) -> int:
    """List the positions p where `motif` marks three usable bases from p + shift."""
    count = 0
    for p in range(MARGIN, len(words) - MARGIN + 1):
        i = np.uint64(p + shift)
        one, two = np.uint64(1), np.uint64(2)
        found[count] = p
        count += motif[words[i + two] & 63] & usable[i] & usable[i + one] & usable[i + two]
    return count


@kernel
def score_signal(words: Words, starts: Integers, table: Singles, scores: Floats) -> None:
    """Add the log-odds of the window that begins at each of `starts`."""
    for k in range(len(starts)):
        window, total = words[starts[k] :], np.float32(0)
        for column in range(len(table)):
            total += table[column, window[column] & (SIGNAL_WORDS - 1)]
        scores[k] += total


@kernel
def count_signal(words: Words, starts: Integers, weights: Floats, counts: Floats) -> None:
    for k in range(len(starts)):
        for column in range(len(counts)):
            counts[column, words[starts[k] + column] & (SIGNAL_WORDS - 1)] += weights[k]


@inline
def _branch_odds(window: Words, motif: Singles, places: Singles) -> float:
    """Sum over where the branch point is; the last of `places` is that there is none."""
    total = places[BRANCH_REACH]
    for place in range(BRANCH_REACH):
        total += places[place] * motif[window[place] & _BRANCH_MASK]
    return total


@kernel
def score_branch(
    words: Words, acceptors: Integers, motif: Singles, places: Singles, scores: Floats
) -> None:
    for k in range(len(acceptors)):
        scores[k] = log(_branch_odds(words[acceptors[k] - 2 - BRANCH_REACH :], motif, places))


@kernel
def count_branch(
    words: Words,
    acceptors: Integers,
    weights: Floats,
    motif: Singles,
    places: Singles,
    motif_counts: Floats,
    place_counts: Floats,
) -> None:
    for k in range(len(acceptors)):
        window = words[acceptors[k] - 2 - BRANCH_REACH :]
        scale = weights[k] / _branch_odds(window, motif, places)
        place_counts[BRANCH_REACH] += scale * places[BRANCH_REACH]
        for place in range(BRANCH_REACH):
            word = window[place] & _BRANCH_MASK
            share = scale * places[place] * motif[word]
            place_counts[place] += share
            if share > UNLIKELY * weights[k]:
                for column in range(BRANCH_WIDTH):
                    motif_counts[column, word >> 2 * (BRANCH_WIDTH - 1 - column) & 3] += share


@inline
def _open_end(
    p: int,
    kind: int,
    ends: Integers,
    end_scores: Floats,
    latest: Integers,
    sites: Integers,
    site_scores: Floats,
    count: int,
) -> int:
    """Add the sites of `ends`, whose positions count from p and whose regions name a frame."""
    if kind == SOURCE:
        latest.fill(p)
    for e in range(len(end_scores)):
        if ends[TYPE, e] == kind:
            sites[POSITION, count], sites[TYPE, count] = p + ends[POSITION, e], kind
            sites[INLET, count], sites[OUTLET, count] = ends[INLET, e], ends[OUTLET, e]
            for row in (INLET_REGION, OUTLET_REGION):
                sites[row, count] = latest[_REGION, ends[row, e]] if ends[row, e] < INTRON else 0
            site_scores[count] = end_scores[e]
            count += 1
    return count


@kernel
def frame_sites(
    words: Words,
    positions: Integers,
    types: Integers,
    scores: Floats,
    after_donor: Integers,
    before_acceptor: Integers,
    phase_scores: Floats,
    start_scores: tuple[float, float],
    ends: Integers,
    end_scores: Floats,
    latest: Integers,
    sites: Integers,
    site_scores: Floats,
) -> int:
    """Turn signals into sites, one per reading frame that can use them; return their number.

    An exon's region is the position of the last stop codon or barrier in its frame. A ribosome
    scans from the 5' end, so a start gets `start_scores` if another precedes it in its open reading
    frame, or closely in any frame. A source or sink becomes the sites of its type in `ends`.
    `latest` is scratch space: by frame, the positions last seen.
    """
    count = 0
    for k in range(len(positions)):
        p, kind = positions[k], types[k]
        if kind >= SOURCE:
            count = _open_end(p, kind, ends, end_scores, latest, sites, site_scores, count)
            continue
        for frame in range(3):
            phase, region, score = (p - frame) % 3, latest[_REGION, frame], scores[k]
            if phase and kind in (START, STOP):
                continue
            if kind in (STOP, GAP):
                latest[_REGION, frame], latest[_REGION_BEFORE, frame] = p, region
            if kind == GAP or score == -np.inf:
                continue
            if kind == START:
                nearest = max(latest[_START, 0], latest[_START, 1], latest[_START, 2])
                score += start_scores[0] * (latest[_START, frame] > region)
                score += start_scores[1] * (p - nearest < _CLOSE)
                latest[_START, frame] = p
                inlet, outlet = BEFORE_GENE, AFTER_START + frame
            elif kind == ACCEPTOR:
                inlet, outlet = before_acceptor[phase, words[p + 1] & 15], AFTER_ACCEPTOR + frame
            elif kind == DONOR:
                if region + 3 > p:
                    region = latest[_REGION_BEFORE, frame]  # the intron breaks that stop codon
                inlet, outlet = BEFORE_DONOR + frame, after_donor[phase, words[p - 1] & 15]
                score += phase_scores[phase]
            else:
                inlet, outlet = BEFORE_STOP + frame, AFTER_GENE
            opens = kind in (START, ACCEPTOR)
            sites[INLET_REGION, count] = 0 if opens else region
            sites[OUTLET_REGION, count] = region if opens else 0
            sites[POSITION, count], sites[TYPE, count] = p, kind
            sites[INLET, count], sites[OUTLET, count] = inlet, outlet
            site_scores[count] = score
            count += 1
    return count


@kernel
def score_content(
    contexts: Words, sites: Integers, channel: Integers, table: Singles, scores: Floats
) -> None:
    """Give each site the prefix sum of the channel that it closes, less that of the one it opens.

    `table` is [row, codon position or intron], and `scores` is [exon or intron, site].
    """
    first = second = third = intron = 0.0  # by the codon position of the next base
    done = 0
    for k in range(sites.shape[1]):
        stretch = contexts[done : sites[POSITION, k]]
        for i in range(len(stretch)):
            row = stretch[i]
            first, second, third = (
                third + table[row, 2],
                first + table[row, 0],
                second + table[row, 1],
            )
            intron += table[row, INTRON]
        done += len(stretch)
        if sites[TYPE, k] == SOURCE:  # so that rounding does not depend on the stretches before
            first = second = third = intron = 0.0
        closes, opens = channel[sites[INLET, k]], channel[sites[OUTLET, k]]
        position = (done + 3 - min(closes, opens)) % 3
        exon = first if position == 0 else second if position == 1 else third
        scores[0, k] = exon * (1.0 * (closes < INTRON) - 1.0 * (opens < INTRON))
        scores[1, k] = intron * (1.0 * (closes == INTRON) - 1.0 * (opens == INTRON))


@kernel
def best_exons(
    sites: Integers, channel: Integers, scores: Floats, leftward: bool, peaks: Floats, best: Floats
) -> None:
    """Give each site that closes an exon, or `leftward` each that opens one, its best exon's score.

    `peaks` is scratch space: by frame, the current region and the best site at the other end.
    """
    near, far = (OUTLET, INLET) if leftward else (INLET, OUTLET)
    offset = INLET_REGION - INLET
    peaks[0, 0] = peaks[0, 1] = peaks[0, 2] = -1
    for step in range(len(scores)):
        k = len(scores) - 1 - step if leftward else step
        frame = channel[sites[far, k]]
        if frame < INTRON:
            region = sites[far + offset, k]
            peaks[1, frame] = max(
                scores[k], peaks[1, frame] if peaks[0, frame] == region else -np.inf
            )
            peaks[0, frame] = region
        frame = channel[sites[near, k]]
        if frame < INTRON and peaks[0, frame] == sites[near + offset, k]:
            best[k] = scores[k] + peaks[1, frame]


@kernel
def count_content(
    contexts: Words,
    sites: Integers,
    channel: Integers,
    weights: Floats,
    inside: Floats,
    genic: Singles,
    counts: Floats,
) -> None:
    """Count words by codon position and in introns, and note how surely each base is in a gene.

    `inside` is scratch space for the posterior of each channel at the current base.
    """
    for k in range(len(weights) - 1):
        inside[channel[sites[INLET, k]]] -= weights[k]
        inside[channel[sites[OUTLET, k]]] += weights[k]
        start, intron = sites[POSITION, k], inside[INTRON]
        first, second, third = inside[start % 3], inside[(start + 2) % 3], inside[(start + 1) % 3]
        total = first + second + third + intron
        if total > UNLIKELY:
            for i in range(max(start, 0), min(sites[POSITION, k + 1], len(contexts))):
                row = contexts[i]
                counts[row, 0] += first
                counts[row, 1] += second
                counts[row, 2] += third
                counts[row, INTRON] += intron
                genic[i] = total
                first, second, third = third, first, second


@kernel
def count_intergenic(contexts: Words, genic: Singles, opposite: Singles, counts: Floats) -> None:
    last = len(contexts) - 1
    for i in range(len(contexts)):
        counts[contexts[i], INTERGENIC] += max(1 - genic[i] - opposite[last - i], 0)
