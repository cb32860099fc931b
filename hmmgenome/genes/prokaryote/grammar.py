"""Candidates as a lattice: a gene is one site, and a gap or overlap between genes is a link."""

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.prokaryote.orfs import SHORTEST_GENE, SHORTEST_PARTIAL_GENE, Candidates
from hmmgenome.genes.prokaryote.strands import Floats
from hmmgenome.lattice import TERMINAL, Duration, Grammar, Link, Posterior, Sites

FORWARD, REVERSE, EDGE = range(3)
TANDEM, CONVERGENT, DIVERGENT, UNWEIGHTED = range(4)

_OVERLAP_BINS = (
    1 - SHORTEST_GENE,
    1 - SHORTEST_PARTIAL_GENE,
    -44,
    -32,
    -23,
    -16,
    -10,
    -7,
    -4,
    -3,
    -1,
)
GAP_BINS = np.array(
    [*_OVERLAP_BINS, 0, 2, 5, 8, 11, 14, 18, 24, 32, 44, 60, 80, 105, 135, 170, 210]
)
"""The shortest gap in each bin; the last bin has no end. An overlap is a negative gap. None is as
long as a gene, so no gene lies inside another and both strands are treated alike."""

GAP_SHAPE = (UNWEIGHTED, len(GAP_BINS))

_LINKS = (
    Link(FORWARD, FORWARD, TANDEM),
    Link(REVERSE, REVERSE, TANDEM),
    Link(FORWARD, REVERSE, CONVERGENT),
    Link(REVERSE, FORWARD, DIVERGENT),
    Link(EDGE, EDGE, UNWEIGHTED),
    *(Link(EDGE, strand, UNWEIGHTED) for strand in (FORWARD, REVERSE)),
    *(Link(strand, EDGE, UNWEIGHTED) for strand in (FORWARD, REVERSE)),
)


def gene_grammar(gap_weights: Floats) -> Grammar:
    """Return the grammar with these log weights by orientation and bin."""
    tables = np.repeat(gap_weights[:, :-1], np.diff(GAP_BINS), axis=1)
    # Two starts of one partial gene could otherwise both be used.
    tables[TANDEM, : GAP_BINS[1] - GAP_BINS[0]] = -np.inf
    durations = [
        Duration(int(GAP_BINS[0]), table, float(tail))
        for table, tail in zip(tables, gap_weights[:, -1], strict=True)
    ]
    return Grammar(_LINKS, [*durations, Duration(0, np.empty(0), 0.0)])


def gap_counts(posterior: Posterior) -> Floats:
    """Return the expected gaps by orientation and bin."""
    counts = [np.append(c.table, c.tail) for c in posterior.lengths[:UNWEIGHTED]]
    return np.add.reduceat(counts, GAP_BINS - GAP_BINS[0], axis=1)


class GeneLattice:
    """Each piece is parsed on its own. `left` and `right` bound each start's gene."""

    def __init__(self, candidates: Candidates) -> None:
        size, pieces = candidates.strands.size, candidates.strands.pieces
        starts, ends = candidates.starts, candidates.frames["end"][candidates.owners]
        self.reverse = starts >= size // 2
        self.left = np.where(self.reverse, size - ends, starts)
        self.right = np.where(self.reverse, size - starts, ends)
        edge, terminal = np.full(len(pieces), EDGE), np.full(len(pieces), TERMINAL)
        begin = np.concatenate([pieces[:, 0], self.left, pieces[:, 1]])
        end = np.concatenate([pieces[:, 0], self.right, pieces[:, 1]])
        inlet = np.concatenate([terminal, self.reverse, edge])
        outlet = np.concatenate([edge, self.reverse, terminal])
        order = np.argsort(end, kind="stable")
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        self.places = places[len(pieces) : len(pieces) + len(starts)]
        bounds = np.append(places[: len(pieces)], len(order))
        self._sites = Sites.of(
            begin[order],
            end[order],
            np.zeros(len(order)),
            inlet[order],
            outlet[order],
            bounds=bounds,
        )

    def sites(self, scores: NDArray[np.floating]) -> Sites:
        """Return the lattice with a score for each start's gene. `places` says where each went."""
        placed = np.zeros(len(self._sites.score))
        placed[self.places] = scores
        return self._sites._replace(score=placed)
