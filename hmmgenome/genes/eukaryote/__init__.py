"""Spliced genes, on both strands in one parse."""

from hmmgenome.genes.eukaryote.decoding import decode
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.training import train

__all__ = ["EukaryoteModel", "decode", "train"]
