"""A track's rows as independent observations: long rows count more, and correlated ones less."""

import math
from typing import NamedTuple

import numpy as np

from hmmgenome.hmm import Sequences
from hmmgenome.segment.noise import rough_median

_LONG_ROW, _MOST_COPIES = 10, 10
"""A row counts once per ten usual lengths, for coverage files merge a whole deletion into one."""
_STILL_RISING = 1.3
"""Differences grow as the root of the lag, so they have this much left to rise at span / 1.3**2."""
_LAG_GROWTH = 1.25
_PAIRS, _FEWEST_ROWS, _FEWEST_OBSERVATIONS = 20_000, 200, 50


class Resampling(NamedTuple):
    """The observations, and the number of the one that stands for each row."""

    observations: Sequences
    of_row: np.ndarray | slice


def resample(values: Sequences, lengths: np.ndarray) -> Resampling:
    span, long = correlation_span(values.values), _LONG_ROW * rough_median(lengths)
    if span > 1:
        weights = (lengths / (span * lengths.clip(max=long).mean())).clip(max=_MOST_COPIES)
    elif lengths.max() >= 2 * long:
        weights = (lengths // long).clip(1, _MOST_COPIES)
    else:
        return Resampling(Sequences(values.values.copy(), values.bounds), slice(None))
    edges = np.append(0, weights.cumsum())
    totals = np.diff(edges[values.bounds])
    bounds = np.append(0, np.maximum(np.rint(totals), totals > 0).cumsum()).astype(int)
    edges = np.interp(edges, edges[values.bounds], bounds)  # A whole number to each sequence.
    rows = edges.searchsorted(np.arange(bounds[-1]) + 0.5) - 1
    middles = ((edges[:-1] + edges[1:]) / 2).astype(int)
    return Resampling(Sequences(values.values[rows], bounds), middles)


def correlation_span(values: np.ndarray) -> int:
    """Return how many rows apart their noise is independent.

    In read coverage or overlapping windows, rows differ more with their distance until they share
    nothing. Differences in rank keep changes of level and outliers from weighing much.
    """
    stride = len(values) // _PAIRS + 1
    ladder = np.sort(values[::stride])

    def difference(lag: int) -> float:
        left, right = (ladder.searchsorted(v[::stride]) for v in (values[:-lag], values[lag:]))
        return float(np.abs(left - right).mean())

    lag = 1
    while len(values) >= max(_FEWEST_ROWS, _FEWEST_OBSERVATIONS * lag):
        # Twice as far would miss coverage that steps by one: two steps often cancel.
        if difference(3 * lag) <= _STILL_RISING * difference(lag):
            return 1 if lag == 1 else round(lag * _STILL_RISING**2)
        lag = math.ceil(lag * _LAG_GROWTH)
    return 1  # What never levels off is the signal itself.
