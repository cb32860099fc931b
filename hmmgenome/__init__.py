"""Self-training hidden Markov models that find genes and CpG islands in a genome.

Names are imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hmmgenome.api.comparison import compare_sequences as compare_sequences
    from hmmgenome.api.comparison import train_genome as train_genome
    from hmmgenome.api.genes import find_genes as find_genes
    from hmmgenome.api.islands import find_islands as find_islands
    from hmmgenome.api.labelling import align_sequences as align_sequences
    from hmmgenome.api.labelling import decode_sequences as decode_sequences
    from hmmgenome.api.results import Genes as Genes
    from hmmgenome.api.results import Islands as Islands
    from hmmgenome.api.segments import segment_track as segment_track
    from hmmgenome.core.errors import DataError as DataError
    from hmmgenome.custom.model import CustomModel as CustomModel
    from hmmgenome.formats.evaluation import evaluate as evaluate
    from hmmgenome.formats.own_models import read_own_model as read_own_model
    from hmmgenome.formats.sequences import read_genome as read_genome
    from hmmgenome.genes.gene import Gene as Gene
    from hmmgenome.hmm import HMM as HMM
    from hmmgenome.hmm import Alignment as Alignment
    from hmmgenome.hmm import Categorical as Categorical
    from hmmgenome.hmm import Combined as Combined
    from hmmgenome.hmm import Emissions as Emissions
    from hmmgenome.hmm import FullGaussian as FullGaussian
    from hmmgenome.hmm import Gaussian as Gaussian
    from hmmgenome.hmm import ImpossibleSequence as ImpossibleSequence
    from hmmgenome.hmm import Likelihoods as Likelihoods
    from hmmgenome.hmm import Markov as Markov
    from hmmgenome.hmm import Mixture as Mixture
    from hmmgenome.hmm import Network as Network
    from hmmgenome.hmm import Path as Path
    from hmmgenome.hmm import Precomputed as Precomputed
    from hmmgenome.hmm import Reading as Reading
    from hmmgenome.hmm import Recogniser as Recogniser
    from hmmgenome.hmm import Recognition as Recognition
    from hmmgenome.hmm import Runs as Runs
    from hmmgenome.hmm import Segment as Segment
    from hmmgenome.hmm import Sequences as Sequences
    from hmmgenome.hmm import Table as Table
    from hmmgenome.hmm import align as align
    from hmmgenome.hmm import compose as compose
    from hmmgenome.hmm import draw as draw
    from hmmgenome.hmm import recognise as recognise
    from hmmgenome.hmm import sum_by_row as sum_by_row
    from hmmgenome.sequence.features import Feature as Feature
    from hmmgenome.sequence.genome import Genome as Genome

__version__ = "0.1.0"

_NAMES = {
    "api.comparison": ["compare_sequences", "train_genome"],
    "api.genes": ["find_genes"],
    "api.islands": ["find_islands"],
    "api.labelling": ["align_sequences", "decode_sequences"],
    "api.results": ["Genes", "Islands"],
    "api.segments": ["segment_track"],
    "core.errors": ["DataError"],
    "custom.model": ["CustomModel"],
    "formats.evaluation": ["evaluate"],
    "formats.own_models": ["read_own_model"],
    "formats.sequences": ["read_genome"],
    "genes.gene": ["Gene"],
    "hmm": [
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
    ],
    "sequence.features": ["Feature"],
    "sequence.genome": ["Genome"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULES)


if not TYPE_CHECKING:  # A type checker that saw this would accept any name.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
