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
    # Nats added.
    per_coding_base: float
    per_masked_base: float
    per_intron: float
    per_gene: float
    per_inner_start: float  # for a start that is not the first of its open reading frame
    per_shadowed_start: float  # for one close behind another in any frame
    # The least score of a candidate site and of its best exon, and the least posterior of a gene's surest site.
    least_signal: float
    least_exon: float
    least_posterior: float


GENERAL = Weights(
    frame=0.6,
    composition=0.55,
    intron=0.15,
    start=0.75,
    branch=0.7,
    acceptor_flank=0.6,
    other_flanks=0.45,
    per_coding_base=0.005,
    per_masked_base=-0.05,
    per_intron=0.0,
    per_gene=1.0,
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
    frame=0.9,
    composition=0.5,
    intron=0.0,
    acceptor_flank=1.0,
    per_coding_base=0.0,
    per_masked_base=-0.1,
    per_gene=-4.0,
    least_signal=1.0,
    least_exon=6.0,
    least_posterior=0.8,
)
