"""How far each kind of evidence is trusted.

The model's parts overlap and real DNA varies more than a Markov chain, so raw log-odds overstate
the evidence. These weights temper them. No genome has its own.
"""

from typing import NamedTuple


class Weights(NamedTuple):
    # Factors on log-odds.
    coding: float
    intron: float
    start: float
    splice: float
    branch: float
    acceptor_flank: float
    donor_flank: float
    start_flank: float
    stop_flank: float
    # Nats added.
    per_coding_base: float
    per_masked_base: float
    per_intron: float
    per_gene: float
    # The least score of a candidate site.
    least_acceptor: float
    least_start: float
    least_donor: float


GENERAL = Weights(
    0.65, 0.35, 0.85, 1.0, 0.6, 0.6, 0.6, 0.6, 0.4, 0.005, -0.05, 0.0, -1.0, -1.0, -1.0, 0.0
)
CAUTIOUS = Weights(
    0.65, 0.25, 0.85, 1.0, 0.6, 0.3, 0.3, 0.3, 0.3, 0.005, -0.05, -1.0, -2.0, 0.0, 0.0, 0.0
)
"""For self-training, where a false gene feeds the next one and a missed gene costs nothing."""
VERTEBRATE = Weights(
    0.77, 0.1, 0.85, 1.0, 0.6, 1.0, 0.6, 0.6, 0.6, 0.0, -0.1, 0.0, -4.0, 1.0, 1.0, 1.0
)
