"""Passes over whole tables, whose rows are too short for NumPy to be quick."""

import numpy as np

from hmmgenome.core.jit import kernel
from hmmgenome.hmm.kernels.simd import (
    LANES,
    largest,
    load,
    load_some,
    spread,
    store,
    store_some,
    where_greater,
)

_LANE_NUMBERS = np.arange(LANES, dtype=float)
_LOWEST = float(np.finfo(float).min)


@kernel
def shift_rows(log: np.ndarray, relative: np.ndarray, shifts: np.ndarray) -> None:
    """Split rows of logarithms into their largest values, from `shifts` of -inf, and the rest."""
    states, impossible = log.shape[1], spread(-np.inf)
    for j in range(0, states, LANES):
        unused = where_greater(spread(states - j), load(_LANE_NUMBERS, 0), spread(0.0), impossible)
        for row in range(len(log)):
            top = largest(load_some(log, row * states + j, states - j) + unused)
            shifts[row] = max(shifts[row], top)
    for j in range(0, states, LANES):
        for row in range(len(log)):
            at, top = row * states + j, spread(max(shifts[row], _LOWEST))
            store_some(relative, at, states - j, load_some(log, at, states - j) - top)


@kernel
def raise_to(floor: float, values: np.ndarray, raised: np.ndarray) -> None:
    """Raise every value to the floor, apart from -inf."""
    for at in range(len(values)):
        raised[at] = max(values[at], floor) if values[at] > -np.inf else values[at]


@kernel
def add_rows(rows: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    """Add `values[t]` to `sums[rows[t]]`, whose rows are padded to whole vectors."""
    states, width = values.shape[1], sums.shape[1]
    for j in range(0, states, LANES):
        for t in range(len(rows)):
            at = rows[t] * width + j
            store(sums, at, load(sums, at) + load_some(values, t * states + j, states - j))
