"""A hidden semi-Markov engine over candidate sites. Knows nothing of DNA.

A parse is a chain of `Sites` from a source to a sink. A `Grammar` says which site may follow which
and weighs the distance between them. What a stretch between two sites emits is a difference of
prefix sums, so it splits into the scores of those two sites, and the engine never sees it.
"""

from hmmgenome.lattice.duration import Duration, LengthCounts
from hmmgenome.lattice.grammar import Grammar, Link
from hmmgenome.lattice.inference import Parse, Posterior, forward_backward, viterbi
from hmmgenome.lattice.sites import TERMINAL, Sites

__all__ = [
    "TERMINAL",
    "Duration",
    "Grammar",
    "LengthCounts",
    "Link",
    "Parse",
    "Posterior",
    "Sites",
    "forward_backward",
    "viterbi",
]
