"""A track's noise and its lone outliers, both found without knowing its levels."""

import numpy as np

from hmmgenome.hmm import Sequences

_OUTLIER_DEVIATIONS = 4
_DEVIATION_PER_DISTANCE = 2
"""Where noise is above the track's own, it is about twice the median distance from the median."""
REACH = 2
"""A row is compared with this many on each side, so no longer run of rows is an outlier."""
_MEDIAN_STEP = 0.9539
"""The median distance between two draws from the standard normal distribution."""
_STEPS_USED, _MEDIAN_ROWS = 200_000, 1000
_BLOCK = 1 << 15


def noise_level(values: np.ndarray) -> float:
    """Estimate the standard deviation within a level from the steps between neighbours."""
    stride = max(len(values) // _STEPS_USED, 1)
    steps = np.abs(values[1::stride] - values[:-1:stride])
    if not steps.any():
        return float(np.ptp(values)) / len(values) or 1.0
    # Most steps are 0 in a track of small counts, or one without noise.
    return float(np.median(steps) or steps.mean()) / _MEDIAN_STEP


def rough_median(values: np.ndarray) -> float:
    return float(np.median(values[:: len(values) // _MEDIAN_ROWS + 1]))


def lone_outliers(values: Sequences) -> np.ndarray:
    """Mark the rows that lie far from the median around them. Values are in units of the noise."""
    distances = _running_median(values)
    np.abs(np.subtract(distances, values.values, out=distances), out=distances)
    limits = _running_median(Sequences(distances, values.bounds))
    limits *= _OUTLIER_DEVIATIONS * _DEVIATION_PER_DISTANCE
    return (distances > limits) & (distances > _OUTLIER_DEVIATIONS)


def _running_median(sequences: Sequences) -> np.ndarray:
    """Return medians of five rows. An end takes the nearest; a shorter sequence stays as it is."""
    values, bounds = sequences.values, sequences.bounds
    medians = values.copy()
    for start in range(REACH, len(values) - REACH, _BLOCK):
        end = min(start + _BLOCK, len(values) - REACH)
        a, b, c, d, e = (values[start + i : end + i] for i in range(-REACH, REACH + 1))
        # Neither the least nor the greatest of four can be the median of five.
        low = np.maximum(np.minimum(a, b), np.minimum(d, e))
        high = np.minimum(np.maximum(a, b), np.maximum(d, e))
        medians[start:end] = np.clip(c, np.minimum(low, high), np.maximum(low, high))
    filled = bounds[1:] > bounds[:-1]
    firsts, lasts = bounds[:-1][filled], bounds[1:][filled] - 1
    short = lasts - firsts < 2 * REACH
    for step in range(REACH):
        for rows in (np.minimum(firsts + step, lasts), np.maximum(lasts - step, firsts)):
            nearest = np.clip(rows, firsts + REACH, lasts - REACH).clip(0)
            medians[rows] = np.where(short, values[rows], medians[nearest])
    return medians
