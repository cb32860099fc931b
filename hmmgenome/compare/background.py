"""The background: what a stranger's DNA looks like, at each level of GC content."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np

from hmmgenome.compare.model import GenomeModel
from hmmgenome.compare.training import train_on
from hmmgenome.core.archive import bundled
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import spread_sample

BACKGROUND_FILE = "background.prior"
GC_LEVELS = np.array([0.2, 0.3, 0.37, 0.44, 0.51, 0.59, 0.68])

_ORDER = 2
"""Enough for what all codons share. A higher order remembers the genomes that it was built from."""
_WINDOW, _SEARCHED_BASES, _WINDOWS_PER_GENOME = 1000, 1_000_000, 40
_LEAST_STRIDE = 8  # A phage must not weigh as much as a bacterium.

Background = tuple[GenomeModel, ...]


@cache
def bundled_background() -> Background:
    return tuple(map(GenomeModel.from_data, bundled(__package__, BACKGROUND_FILE)["models"]))


def nearest_level(gc: np.ndarray | float) -> np.ndarray:
    return np.searchsorted((GC_LEVELS[1:] + GC_LEVELS[:-1]) / 2, gc)


def build_background(genomes: Iterable[Genome]) -> Background:
    """Train each level on windows of about its GC content, with no genome giving many."""
    pools: list[list[bytes]] = [[] for _ in GC_LEVELS]
    for genome in genomes:
        found = defaultdict(list)
        for window in spread_sample(genome, _SEARCHED_BASES, _WINDOW):
            letters = window.letters().upper()
            if b"N" not in letters:
                gc = (letters.count(b"C") + letters.count(b"G")) / len(letters)
                found[int(nearest_level(gc))].append(letters)
        for level, windows in found.items():
            pools[level] += windows[:: max(len(windows) // _WINDOWS_PER_GENOME, _LEAST_STRIDE)]
    return tuple(train_on(pool, max_order=_ORDER)[0] for pool in pools)
