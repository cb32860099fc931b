"""Passes over whole tables, whose rows are too short for NumPy to be quick."""

import numpy as np

from hmmgenome.core.jit import kernel
from hmmgenome.hmm.kernels.simd import (
    LANE_NUMBERS,
    LANES,
    any_greater,
    largest,
    load,
    load_some,
    maximum,
    spread,
    store,
    store_some,
    where_greater,
)

_LOWEST = float(np.finfo(float).min)


@kernel
def shift_rows(log: np.ndarray, relative: np.ndarray, shifts: np.ndarray) -> bool:
    """Split rows of logarithms into their largest values and the rest. False on NaN or +inf."""
    states, impossible, bad = log.shape[1], spread(-np.inf), spread(0.0)
    last = (states - 1) // LANES * LANES
    unused = where_greater(spread(states - last), load(LANE_NUMBERS, 0), spread(0.0), impossible)
    for row in range(len(log)):
        first = row * states
        tail = load_some(log, first + last, states - last)
        bad, top, j = where_greater(spread(np.inf), tail, bad, spread(1.0)), tail + unused, 0
        while j < last:
            values = load(log, first + j)
            bad, top = where_greater(spread(np.inf), values, bad, spread(1.0)), maximum(top, values)
            j += LANES
        shifts[row] = largest(top)
        shift = spread(max(shifts[row], _LOWEST))
        store_some(relative, first + last, states - last, tail - shift)
        while j > 0:
            j -= LANES
            store(relative, first + j, load(log, first + j) - shift)
    return not any_greater(bad, spread(0.0))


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
