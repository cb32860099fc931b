"""The parts of a spliced gene that the model describes, and their sizes.

Positions are boundaries between bases, read along the gene's own strand: a start lies before ATG, a
donor before GT, an acceptor after AG, and a stop before its codon.
"""

from typing import NamedTuple

# What a base can be. Coding channels are numbered by codon position in a model, and by reading
# frame along a sequence. REPEAT stands for both intron and intergenic DNA where it is repeated.
INTRON, INTERGENIC, REPEAT = 3, 4, 5
CHANNELS = 6
CONTENT_WORDS = 4**6
SIGNAL_WORDS = 4**3

# In the order in which sites at one position are met: one exon closes before the next opens, and
# an exon that opens on a stop codon is barred.
DONOR, ACCEPTOR, START, STOP, GAP, SOURCE, SINK = range(7)


class Signal(NamedTuple):
    """A window of `before` + `after` bases round a site, with `core` modelled base by base."""

    name: str
    before: int
    after: int
    core: tuple[int, int]

    @property
    def width(self) -> int:
        return self.before + self.after


SIGNALS = (
    Signal("donor", 8, 24, (-4, 8)),
    Signal("acceptor", 40, 8, (-7, 3)),
    Signal("start", 40, 40, (-7, 7)),
    Signal("stop", 8, 40, (-3, 6)),
)

BRANCH_WIDTH = 7
BRANCH_REACH = 96
"""How far before the acceptor's AG the branch point's motif may end."""

MARGIN = 128
"""Ambiguous bases added at each end of a stretch, so that the windows of its signals stay in it."""


class Segment(NamedTuple):
    """A stretch between two sites, whose lengths are tabulated from `shortest` up to `limit`."""

    name: str
    shortest: int
    limit: int


SINGLE, INITIAL, INTERNAL, FINAL, SPLICED, TANDEM, CONVERGENT, DIVERGENT = range(8)
SEGMENTS = (
    Segment("single_exon", 90, 1800),
    Segment("initial_exon", 3, 600),
    Segment("internal_exon", 6, 600),
    Segment("terminal_exon", 3, 900),
    Segment("intron", 20, 400),
    Segment("tandem_gap", 6, 400),
    Segment("convergent_gap", 6, 400),
    Segment("divergent_gap", 6, 400),
)
