"""Stretches of equal values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Runs(NamedTuple):
    """Stretches of one value: `values[r]` lasts from `starts[r]` up to `ends[r]`."""

    starts: np.ndarray
    ends: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, breaks: ArrayLike = ()) -> "Runs":
        """Find the runs, which also end at the positions `breaks`."""
        if not len(values):
            return cls(np.empty(0, int), np.empty(0, int), values)
        is_edge = np.ones(len(values) + 1, bool)
        np.not_equal(values[1:], values[:-1], out=is_edge[1:-1])
        is_edge[np.asarray(breaks, int)] = True
        edges = np.flatnonzero(is_edge)
        return cls(edges[:-1], edges[1:], values[edges[:-1]])

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts


def marked_runs(marked: NDArray[np.bool_], shortest: int = 1) -> NDArray[np.int64]:
    """Return the (start, end) of each run of true values that is at least `shortest` long."""
    runs = Runs.of(marked)
    return np.column_stack(runs[:2])[runs.values & (runs.lengths >= shortest)]
