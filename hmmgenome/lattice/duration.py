"""Length distributions: an explicit table, then a geometric tail."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class LengthCounts(NamedTuple):
    """Expected uses of a duration: of each length in its table, and of its tail.

    `excess` sums how far the uses of the tail went past the tail's first length.
    """

    table: NDArray[np.float64]
    tail: float
    excess: float

    @property
    def total(self) -> float:
        return float(self.table.sum() + self.tail)


@dataclass(frozen=True)
class Duration:
    """Log weights of the distance between two sites.

    `table[k]` weighs the length `shortest + k`, which is negative for an overlap. The first length
    past the table weighs `tail`, and each further unit adds `decay`. The engine's time grows with
    the number of sites that the table spans; the tail is free.
    """

    shortest: int
    table: NDArray[np.float64]
    tail: float = -np.inf
    decay: float = 0.0

    @classmethod
    def from_counts(cls, shortest: int, counts: LengthCounts) -> "Duration":
        """Return the distribution under which the counts are most likely."""
        mean_excess = counts.excess / counts.tail if counts.tail else 0.0
        stop = min(1 / (1 + mean_excess), 1 - 1e-12)
        with np.errstate(divide="ignore"):
            return cls(
                shortest,
                np.log(counts.table / counts.total),
                float(np.log(counts.tail / counts.total * stop)),
                float(np.log1p(-stop)),
            )

    def log_weight(self, lengths: ArrayLike) -> NDArray[np.float64]:
        index = np.asarray(lengths) - self.shortest
        size = len(self.table)
        weights = np.concatenate([[-np.inf], self.table, [self.tail]])
        return weights[np.clip(index, -1, size) + 1] + self.decay * np.maximum(index - size, 0)
