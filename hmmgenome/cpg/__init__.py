"""CpG islands: a five-state model of the CpGs in a genome and the spaces between them."""

from hmmgenome.cpg.decoding import decode
from hmmgenome.cpg.model import IslandModel
from hmmgenome.cpg.training import train

__all__ = ["IslandModel", "decode", "train"]
