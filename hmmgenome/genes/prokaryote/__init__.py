"""Genes of bacteria, archaea and their viruses."""

from hmmgenome.genes.prokaryote.decoding import decode
from hmmgenome.genes.prokaryote.model import ProkaryoteModel
from hmmgenome.genes.prokaryote.training import train

__all__ = ["ProkaryoteModel", "decode", "train"]
