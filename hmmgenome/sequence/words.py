"""Tables over all words of one length, numbered in base 4 with the first base most significant."""

import numpy as np

from hmmgenome.sequence.alphabet import C, G, T


def _bases(length: int) -> np.ndarray:
    return np.indices((4,) * length).reshape(length, -1)


def gc_counts(length: int) -> np.ndarray:
    """Return how many C and G each word has."""
    bases = _bases(length)
    return ((bases == C) | (bases == G)).sum(axis=0)


def reverse_complements(length: int) -> np.ndarray:
    """Return the number of each word's reverse complement."""
    return 4 ** np.arange(length) @ (T - _bases(length))
