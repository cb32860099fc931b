"""Gaussian densities and moments, eight states at a time.

States are the last axis of every parameter, padded to whole vectors.
"""

import math

import numpy as np

from hmmgenome.core.jit import kernel
from hmmgenome.hmm.kernels.simd import LANES, load, load_some, spread, store, store_some


@kernel
def diagonal_densities(
    values: np.ndarray, means: np.ndarray, scales: np.ndarray, peaks: np.ndarray, out: np.ndarray
) -> None:
    """out[t] = sum over the observed dimensions of peak - ((value - mean) * scale)^2"""
    states, width = out.shape[1], means.shape[1]
    for t in range(len(values)):
        for j in range(0, width, LANES):
            total = spread(0.0)
            for d in range(values.shape[1]):
                if not math.isnan(values[t, d]):
                    at = d * width + j
                    z = (spread(values[t, d]) - load(means, at)) * load(scales, at)
                    total = total + (load(peaks, at) - z * z)
            store_some(out, t * states + j, states - j, total)


@kernel
def diagonal_moments(
    values: np.ndarray, posteriors: np.ndarray, means: np.ndarray, sums: np.ndarray
) -> None:
    """Add posterior * (value - mean)^p to `sums[d, p]` for p = 0, 1, 2, where d is observed."""
    states, width = posteriors.shape[1], means.shape[1]
    for t in range(len(values)):
        for j in range(0, width, LANES):
            weight = load_some(posteriors, t * states + j, states - j)
            for d in range(values.shape[1]):
                if not math.isnan(values[t, d]):
                    term, offset = weight, spread(values[t, d]) - load(means, d * width + j)
                    for power in range(3):
                        at = (d * 3 + power) * width + j
                        store(sums, at, load(sums, at) + term)
                        term = term * offset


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
