"""Measurements along a sequence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Track(NamedTuple):
    """One sequence's intervals, sorted by position. A missing value is NaN."""

    name: str
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    values: NDArray[np.float64]
