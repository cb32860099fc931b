"""Hidden Markov models with one state per position. Knows nothing of DNA."""

from hmmgenome.core.runs import Runs
from hmmgenome.hmm.decoding import Path
from hmmgenome.hmm.drawing import draw
from hmmgenome.hmm.emissions.base import Emissions, Likelihoods, Precomputed, Table, sum_by_row
from hmmgenome.hmm.emissions.combined import Combined
from hmmgenome.hmm.emissions.discrete import Categorical, Markov
from hmmgenome.hmm.emissions.gaussian import FullGaussian, Gaussian
from hmmgenome.hmm.emissions.mixture import Mixture
from hmmgenome.hmm.evidence import ImpossibleSequence
from hmmgenome.hmm.model import HMM
from hmmgenome.hmm.network import Alignment, Network, Segment, align, compose
from hmmgenome.hmm.reading import Reading
from hmmgenome.hmm.recognition import Recogniser, Recognition, recognise
from hmmgenome.hmm.sequences import Sequences

__all__ = [
    "HMM",
    "Alignment",
    "Categorical",
    "Combined",
    "Emissions",
    "FullGaussian",
    "Gaussian",
    "ImpossibleSequence",
    "Likelihoods",
    "Markov",
    "Mixture",
    "Network",
    "Path",
    "Precomputed",
    "Reading",
    "Recogniser",
    "Recognition",
    "Runs",
    "Segment",
    "Sequences",
    "Table",
    "align",
    "compose",
    "draw",
    "recognise",
    "sum_by_row",
]
