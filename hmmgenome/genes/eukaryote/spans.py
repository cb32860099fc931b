"""Sets of intervals, as arrays of (start, end)."""

import numpy as np
from numpy.typing import NDArray

Spans = NDArray[np.int64]
NO_SPANS: Spans = np.empty((0, 2), np.int64)


def flags(spans: Spans, length: int) -> NDArray[np.bool_]:
    """Mark the positions below `length` that any span covers."""
    marked = np.zeros(length, bool)
    for start, end in spans.clip(0).tolist():
        marked[start:end] = True
    return marked
