"""Sets of intervals, as arrays of (start, end)."""

import numpy as np
from numpy.typing import NDArray

Spans = NDArray[np.int64]
NO_SPANS: Spans = np.empty((0, 2), np.int64)


def runs(marked: NDArray[np.bool_], shortest: int) -> Spans:
    edges = np.zeros(len(marked) + 2, bool)
    edges[1:-1] = marked
    spans = (edges[1:] != edges[:-1]).nonzero()[0].reshape(-1, 2)
    return spans[spans[:, 1] - spans[:, 0] >= shortest]


def flags(spans: Spans, length: int) -> NDArray[np.bool_]:
    """Mark the positions below `length` that any span covers."""
    marked = np.zeros(length, bool)
    for start, end in spans.clip(0).tolist():
        marked[start:end] = True
    return marked
