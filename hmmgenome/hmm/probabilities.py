"""Checking and re-estimating tables of probabilities."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.errors import DataError

_SUM_TOLERANCE = 1e-5
_LONG_PATH = 1 << 20


def log(values: ArrayLike) -> np.ndarray:
    """Return natural logarithms, with -inf for 0."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def numbers(values: ArrayLike, what: str) -> np.ndarray:
    """Return a read-only copy of a table of finite numbers."""
    try:
        array = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError):
        raise DataError(f"{what} must be numbers, in rows of equal length") from None
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0]
        raise DataError(f"{what} must be finite numbers, but entry {place.tolist()} is not")
    array.flags.writeable = False
    return array


def check_distributions(table: np.ndarray, describe: Callable[..., str]) -> None:
    """Check that the last axis holds distributions. `describe` names one from its indices."""
    sums = table.sum(axis=-1)
    negative = np.asarray((table < 0).any(axis=-1))
    bad = negative | (np.abs(sums - 1) > _SUM_TOLERANCE)
    if bad.any():
        place = np.unravel_index(np.argmax(bad), np.shape(bad))
        fault = "include a negative number" if negative[place] else f"sum to {sums[place]:g}, not 1"
        raise DataError(f"{describe(*place)} {fault}")


def normalised(counts: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """Turn counts into distributions along the last axis. One with no counts stays as it was."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.divide(counts, totals, out=np.array(previous, dtype=float), where=totals > 0)


def log_score(counts: np.ndarray, probabilities: np.ndarray) -> float:
    """Return the log-probability of counted events, leaving out the impossible ones."""
    possible = probabilities > 0
    return float(np.sum(counts[possible] * np.log(probabilities[possible])))


def softmax(logs: np.ndarray) -> np.ndarray:
    """Turn logarithms into distributions along the last axis. An impossible row gives zeros."""
    top = logs.max(axis=-1, keepdims=True)
    weights = np.exp(logs - np.where(top > -np.inf, top, 0))
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1)


def stationary(transitions: np.ndarray) -> np.ndarray:
    """Return each state's share of a long path that starts in the first."""
    return np.linalg.matrix_power(transitions, _LONG_PATH)[0]


def cumulative(distributions: np.ndarray) -> np.ndarray:
    """Return running sums along the last axis that end at exactly 1, for drawing samples."""
    sums = np.cumsum(distributions, axis=-1)
    return sums / sums[..., -1:]


def sum_columns(table: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """Return rows x groups, where column c of the table is added to `groups[c]`."""
    sums = np.zeros((n_groups, len(table)))
    for column, group in zip(table.T, groups, strict=True):
        sums[group] += column
    return sums.T
