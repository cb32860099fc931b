"""Gaussian densities and moments, eight states at a time.

States are the last axis of every parameter, padded to whole vectors.
"""

import math

import numpy as np

from hmmgenome.core.jit import kernel
from hmmgenome.hmm.kernels.simd import LANES, load, load_some, spread, store, store_some

# Positions are the innermost loop, as the only long one, in runs that stay in the nearest cache.
RUN = 128


@kernel
def diagonal_densities(
    values: np.ndarray,
    means: np.ndarray,
    scales: np.ndarray,
    peaks: np.ndarray,
    totals: np.ndarray,
    out: np.ndarray,
) -> None:
    """out[t] = sum over the observed dimensions of peak - ((value - mean) * scale)^2

    `totals` is work space for `RUN` vectors.
    """
    states, (dimensions, width) = out.shape[1], means.shape
    for first in range(0, len(values), RUN):
        count = min(RUN, len(values) - first)
        for j in range(0, width, LANES):
            for d in range(dimensions):
                at = d * width + j
                mean, scale, peak = load(means, at), load(scales, at), load(peaks, at)
                for t in range(count):
                    value = values[np.uint64(first + t), d]
                    total = load(totals, t * LANES) if d else spread(0.0)
                    if not math.isnan(value):
                        z = (spread(value) - mean) * scale
                        total = total + (peak - z * z)
                    if d < dimensions - 1:
                        store(totals, t * LANES, total)
                    else:
                        store_some(out, (first + t) * states + j, states - j, total)


@kernel
def diagonal_moments(
    values: np.ndarray, posteriors: np.ndarray, means: np.ndarray, sums: np.ndarray
) -> None:
    """Add posterior * (value - mean)^p to `sums[d, p]` for p = 0, 1, 2, where d is observed."""
    states, (dimensions, width) = posteriors.shape[1], means.shape
    for first in range(0, len(values), RUN):
        for j in range(0, width, LANES):
            for d in range(dimensions):
                mean, at = load(means, d * width + j), d * 3 * width + j
                count, total = load(sums, at), load(sums, at + width)
                squares = load(sums, at + 2 * width)
                for t in range(first, min(first + RUN, len(values))):
                    value = values[np.uint64(t), d]
                    if not math.isnan(value):
                        weight = load_some(posteriors, t * states + j, states - j)
                        offset = spread(value) - mean
                        count, total = count + weight, total + weight * offset
                        squares = squares + weight * offset * offset
                store(sums, at, count)
                store(sums, at + width, total)
                store(sums, at + 2 * width, squares)


@kernel
def full_densities(
    values: np.ndarray, means: np.ndarray, whitening: np.ndarray, peaks: np.ndarray, out: np.ndarray
) -> None:
    """out[t] = peak - |whitening @ (value - mean)|^2, where `whitening` is lower triangular."""
    states, (dimensions, width) = out.shape[1], means.shape
    for t in range(len(values)):
        for j in range(0, width, LANES):
            total = load(peaks, j)
            for r in range(dimensions):
                z = spread(0.0)
                for c in range(r + 1):
                    offset = spread(values[t, c]) - load(means, c * width + j)
                    z = z + offset * load(whitening, (r * dimensions + c) * width + j)
                total = total - z * z
            store_some(out, t * states + j, states - j, total)


@kernel
def full_moments(
    values: np.ndarray,
    posteriors: np.ndarray,
    means: np.ndarray,
    offsets: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add posterior * v v' to the lower triangle of `sums`, where v = (1, value - mean)."""
    states, (dimensions, width) = posteriors.shape[1], means.shape
    store(offsets, 0, spread(1.0))
    for t in range(len(values)):
        for j in range(0, width, LANES):
            weight = load_some(posteriors, t * states + j, states - j)
            for d in range(dimensions):
                store(offsets, (d + 1) * LANES, spread(values[t, d]) - load(means, d * width + j))
            for r in range(dimensions + 1):
                term = weight * load(offsets, r * LANES)
                for c in range(r + 1):
                    at = (r * (dimensions + 1) + c) * width + j
                    store(sums, at, load(sums, at) + term * load(offsets, c * LANES))
