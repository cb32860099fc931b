"""Protein-coding genes: two grammars on the lattice engine."""
