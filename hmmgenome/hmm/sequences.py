"""Many sequences in one array, so that short ones cost no Python each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.errors import DataError


@dataclass(frozen=True, eq=False)
class Sequences:
    """Sequences end to end: number s is `values[bounds[s] : bounds[s + 1]]`."""

    values: np.ndarray
    bounds: np.ndarray

    def __post_init__(self) -> None:
        bounds = np.array(self.bounds, np.int64)
        spans = (
            bounds.ndim == 1 and len(bounds) and (bounds[0], bounds[-1]) == (0, len(self.values))
        )
        if not spans or (bounds[1:] < bounds[:-1]).any():
            raise DataError(f"the sequences' lengths must add up to {len(self.values)} positions")
        object.__setattr__(self, "bounds", bounds)

    @classmethod
    def from_lengths(cls, values: ArrayLike, lengths: ArrayLike) -> "Sequences":
        """Wrap values that are already end to end, without copying them."""
        return cls(np.asarray(values), np.append(0, np.cumsum(lengths, dtype=np.int64)))

    @classmethod
    def of(cls, sequences: "Many") -> "Sequences":
        if isinstance(sequences, Sequences):
            return sequences
        try:
            arrays = [np.asarray(sequence) for sequence in sequences]
            lengths = [len(array) for array in arrays]
            filled = [array for array in arrays if len(array)] or [np.empty(0, np.int64)]
            values = filled[0] if len(filled) == 1 else np.concatenate(filled)
        except (TypeError, ValueError):
            raise DataError(
                "expected sequences of observations that all have one shape; "
                "where a list of sequences is wanted, put a single one in a list"
            ) from None
        return cls.from_lengths(values, lengths)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self.values[start:end] for start, end in pairwise(self.bounds.tolist()))

    def place(self, position: int) -> str:
        """Name a position of `values`, for messages."""
        sequence = np.searchsorted(self.bounds, position, side="right") - 1
        within = f"position {position - self.bounds[sequence]}"
        return within if len(self) == 1 else f"{within} of sequence {sequence}"


Many = Sequences | Iterable[ArrayLike]
