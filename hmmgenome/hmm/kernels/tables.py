"""Passes over whole tables, whose rows are too short for NumPy to be quick."""

import numpy as np

from hmmgenome.core.jit import kernel
from hmmgenome.hmm.kernels.simd import LANES, load_some, store_some


@kernel
def shift_rows(log: np.ndarray, relative: np.ndarray, shifts: np.ndarray) -> None:
    """Split rows of logarithms into their largest values and what is left."""
    for row in range(len(log)):
        top = -np.inf
        for state in range(log.shape[1]):
            top = max(top, log[row, state])
        shifts[row] = top
        top = top if top > -np.inf else 0.0
        for state in range(log.shape[1]):
            relative[row, state] = log[row, state] - top


@kernel
def add_rows(rows: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    """Add `values[t]` to `sums[rows[t]]`."""
    states = values.shape[1]
    for t in range(len(rows)):
        for j in range(0, states, LANES):
            at, count = rows[t] * states + j, states - j
            added = load_some(sums, at, count) + load_some(values, t * states + j, count)
            store_some(sums, at, count, added)
