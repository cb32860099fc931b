"""How far each kind of evidence is trusted.

The model's parts overlap and real DNA varies more than a Markov chain, so raw log-odds overstate
the evidence. These weights temper them. No genome has its own.
"""

from typing import NamedTuple


class Weights(NamedTuple):
    # Factors on log-odds.
    frame: float  # of a codon position against coding DNA in any frame
    composition: float  # of coding DNA in any frame against DNA between genes
    intron: float
    start: float
    branch: float
    acceptor_flank: float
    other_flanks: float
    # A factor on the mean of long introns, whose true tail is heavier than a geometric one.
    intron_reach: float
    # Nats added.
    per_coding_base: float
    per_masked_base: float
    per_intron: float
    per_gene: float
    per_inner_start: float  # for a start that is not the first of its open reading frame
    per_shadowed_start: float  # for one close behind another in any frame
    # Thresholds.
    least_signal: float  # the score of a candidate site
    least_exon: float  # the score of the best exon that ends there
    least_posterior: float  # of a gene's surest site


GENERAL = Weights(
    frame=0.5,
    composition=0.5,
    intron=0.15,
    start=0.75,
    branch=0.7,
    acceptor_flank=0.6,
    other_flanks=0.45,
    intron_reach=2.0,
    per_coding_base=0.005,
    per_masked_base=-0.05,
    per_intron=0.5,
    per_gene=2.0,
    per_inner_start=-2.0,
    per_shadowed_start=-0.5,
    least_signal=-1.0,
    least_exon=4.0,
    least_posterior=0.5,
)
CAUTIOUS = GENERAL._replace(
    acceptor_flank=0.4,
    other_flanks=0.3,
    per_intron=-0.5,
    per_gene=-0.5,
    least_signal=0.0,
    least_exon=2.0,
)
"""For self-training, where a false gene feeds the next one and a missed gene costs little."""
WARY = CAUTIOUS._replace(intron=0.0, per_coding_base=0.0, per_intron=-2.0, per_gene=-8.0)
"""For a second try, after a collapse."""
VERTEBRATE = GENERAL._replace(
    frame=0.87,
    composition=0.37,
    intron=0.02,
    start=0.85,
    branch=0.6,
    acceptor_flank=1.0,
    other_flanks=0.5,
    intron_reach=1.0,
    per_coding_base=0.0,
    per_masked_base=-0.1,
    per_intron=0.0,
    per_gene=-2.5,
    per_inner_start=-1.0,
    least_signal=0.0,
    least_exon=5.0,
    least_posterior=0.8,
)
