"""The grammar of spliced genes on both strands.

It is written for the forward strand. The reverse strand's is its mirror image: each kind has a
twin, and each link is turned round.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.lattice import Duration, Grammar, Link
from hmmgenome.sequence.genetic_code import genetic_code

# Each exon end has three kinds, one per reading frame. Intron ends follow from FIRST_INTRON_KIND.
BEFORE_GENE, AFTER_GENE = 0, 1
AFTER_START, AFTER_ACCEPTOR, BEFORE_DONOR, BEFORE_STOP, FIRST_INTRON_KIND = 2, 5, 8, 11, 14


@dataclass(frozen=True)
class Kinds:
    """The kinds of one strand under one genetic code.

    An intron of phase p splits a codon after p bases. `after_donor[p, word]` is the kind for the
    two bases before the intron, and `before_acceptor[p, word]` for the two after it. `introns`
    pairs the kinds that make no stop codon when spliced together.
    """

    after_donor: NDArray[np.int32]
    before_acceptor: NDArray[np.int32]
    introns: tuple[tuple[int, int], ...]
    channel: NDArray[np.int32]  # [kind]; the last cell serves TERMINAL

    @property
    def count(self) -> int:
        return len(self.channel) - 1


@cache
def kinds(table: int) -> Kinds:
    ends = np.empty((2, 3, 16), np.int32)
    introns: set[tuple[int, int]] = set()
    words, count = np.arange(16), FIRST_INTRON_KIND
    for phase in range(3):
        stops = np.zeros((16, 16), bool)
        if phase:
            by_halves = genetic_code(table).is_stop.reshape(4**phase, -1).astype(bool)
            stops = by_halves[np.ix_(words % 4**phase, words >> 2 * (phase - 1))]
        for side, behaviour in enumerate((stops, stops.T)):
            groups = np.unique(behaviour, axis=0, return_inverse=True)[1].ravel()
            ends[side, phase] = count + groups
            count += groups.max() + 1
        left, right = np.nonzero(~stops)
        introns.update(
            zip(ends[0, phase, left].tolist(), ends[1, phase, right].tolist(), strict=True)
        )
    channel = [a.INTERGENIC] * 2 + [0, 1, 2] * 4 + [a.INTRON] * (count - FIRST_INTRON_KIND)
    return Kinds(
        ends[0], ends[1], tuple(sorted(introns)), np.array([*channel, a.INTERGENIC], np.int32)
    )


def spliced_grammar(table: int, durations: Sequence[Duration], weights: Sequence[float]) -> Grammar:
    """Link the kinds, given each segment's lengths and the log weight of choosing it."""
    exons = [
        (AFTER_START, BEFORE_STOP, a.SINGLE),
        (AFTER_START, BEFORE_DONOR, a.INITIAL),
        (AFTER_ACCEPTOR, BEFORE_DONOR, a.INTERNAL),
        (AFTER_ACCEPTOR, BEFORE_STOP, a.FINAL),
    ]
    links = [(left + f, right + f, segment) for left, right, segment in exons for f in range(3)]
    links += [(left, right, a.SPLICED) for left, right in kinds(table).introns]
    links += [(AFTER_GENE, BEFORE_GENE, a.TANDEM)]
    twin = kinds(table).count
    links += [(right + twin, left + twin, segment) for left, right, segment in links]
    links += [
        (AFTER_GENE, AFTER_GENE + twin, a.CONVERGENT),
        (BEFORE_GENE + twin, BEFORE_GENE, a.DIVERGENT),
    ]
    return Grammar([Link(*link, weights[link[2]]) for link in links], durations)
