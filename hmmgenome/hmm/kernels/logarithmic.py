"""The plain form of the steps in `scaled`, for blocks whose probabilities span too wide a range.

The transitions into state j are `limits[j]` to `limits[j + 1]`.
"""

import math

import numpy as np

from hmmgenome.core.jit import kernel

_NEGLIGIBLE = -40.0  # The logarithm of a term that is lost in rounding when added to 1.


@kernel
def forward(
    limits: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    entry: np.ndarray,
    predicted: np.ndarray,
    filtered: np.ndarray,
) -> None:
    for sequence in range(len(bounds) - 1):
        for t in range(bounds[sequence], bounds[sequence + 1]):
            for j in range(len(entry)):
                if t == bounds[sequence]:
                    top = entry[j]
                else:
                    top, total = -np.inf, 0.0
                    for edge in range(limits[j], limits[j + 1]):
                        top = max(top, filtered[t - 1, sources[edge]] + weights[edge])
                    for edge in range(limits[j], limits[j + 1]):
                        term = filtered[t - 1, sources[edge]] + weights[edge]
                        if term > top + _NEGLIGIBLE:
                            total += math.exp(term - top) if term < top else 1.0
                    if total > 1:
                        top += math.log(total)
                predicted[t, j] = top
                filtered[t, j] = top + table[rows[t], j]


@kernel
def backward(
    limits: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    filtered: np.ndarray,
    shares: np.ndarray,
    posteriors: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Share each state's posterior among its sources, from the given last row of each sequence."""
    for sequence in range(len(bounds) - 1):
        for t in range(bounds[sequence + 1] - 2, bounds[sequence] - 1, -1):
            for j in range(posteriors.shape[1]):
                if posteriors[t + 1, j] == 0:
                    continue
                top, total = -np.inf, 0.0
                for edge in range(limits[j], limits[j + 1]):
                    shares[edge] = filtered[t, sources[edge]] + weights[edge]
                    top = max(top, shares[edge])
                for edge in range(limits[j], limits[j + 1]):
                    shares[edge] = math.exp(shares[edge] - top)
                    total += shares[edge]
                for edge in range(limits[j], limits[j + 1]):
                    flow = posteriors[t + 1, j] * shares[edge] / total
                    posteriors[t, sources[edge]] += flow
                    counts[edge] += flow
