"""Cutting sequences at their assembly gaps, and grouping the pieces into batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from hmmgenome.core.batching import batched
from hmmgenome.genes.prokaryote.strands import MARGIN
from hmmgenome.sequence.alphabet import assembly_gaps
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import spread_sample

Item = TypeVar("Item")

BATCH = 1_000_000
"""Bases at a time: enough to hide the cost of Python, and few enough to stay in the cache."""


class Piece(NamedTuple):
    """Letters with no assembly gap, and where they begin in their sequence."""

    sequence: str
    offset: int
    letters: bytes


def gap_free(sequence: str, offset: int, letters: bytes) -> list[Piece]:
    """Return the stretches between assembly gaps."""
    edges = [0, *assembly_gaps(letters).ravel().tolist(), len(letters)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [Piece(sequence, offset + start, letters[start:end]) for start, end in spans]


def sample_pieces(genome: Genome, bases: int, width: int) -> list[Piece]:
    """Return about `bases` in all, from evenly spaced windows of at most `width`."""
    return [
        piece
        for window in spread_sample(genome, bases, width)
        for piece in gap_free(window.record.name, window.start, window.letters())
    ]


def base_counts(letters: bytes) -> tuple[int, int]:
    """Count G and C, and all unambiguous bases."""
    lower = np.frombuffer(letters, np.uint8) | 0x20
    a, c, g, t = (np.count_nonzero(lower == base) for base in b"acgt")
    return int(c + g), int(a + c + g + t)


def gc_content(stretches: Iterable[bytes]) -> float:
    """Return the share of G and C among the unambiguous bases, or a half if there are none."""
    strong = known = 0
    for letters in stretches:
        counts = base_counts(letters)
        strong, known = strong + counts[0], known + counts[1]
    return strong / known if known else 0.5


def batches(
    items: Iterable[Item], bases: Callable[[Item], int], size: int = BATCH
) -> Iterator[list[Item]]:
    """Group items in order, about `size` bases at a time."""
    return batched(items, lambda item: bases(item) + MARGIN, size)
