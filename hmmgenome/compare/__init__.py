"""Which known genome a sequence came from, judged by its composition."""

from hmmgenome.compare.model import GenomeModel
from hmmgenome.compare.scoring import Scorer
from hmmgenome.compare.streaming import compare
from hmmgenome.compare.training import train

__all__ = ["GenomeModel", "Scorer", "compare", "train"]
