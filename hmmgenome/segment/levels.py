"""Choosing a track's levels. Values are in units of its noise, with NaN for outliers."""

import math
from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from hmmgenome.hmm import HMM, Gaussian, Sequences

MAX_CHOSEN_STATES = 16
_SWITCH = 1e-4
"""The probability of moving to each other level. It is fixed, or levels would chase the noise."""
_VARIANCE_FLOOR = 0.25
_LEAST_SEPARATION = 0.5
"""Two levels differ by at least this many standard deviations. Less is drift, or uneven noise."""
_MAX_ITERATIONS, _NATS_PER_ROW = 20, 1e-4
_SCALES = (3, 10, 30, 100, 300)
"""The lengths, in rows, of the stretches in which a missing level is looked for."""
_WINDOW, _SPREAD_WINDOWS = 1000, 60
_BLOCK, _BINS_PER_UNIT = 8, 4
"""A window's range of values is judged from means of so many rows, binned on an arcsinh scale."""


class _Fit(NamedTuple):
    hmm: HMM
    log_likelihood: float

    @property
    def gaussian(self) -> Gaussian:
        return cast(Gaussian, self.hmm.emissions)


def choose_levels(values: Sequences, states: int | None, threads: int | None) -> HMM:
    """Add one level at a time where the fit is worst, for as long as each earns its place.

    Given `states`, add that many regardless. The levels are returned from lowest to highest.
    """
    sample = _training_sample(values)
    rows = np.nan_to_num(sample.values, nan=np.nanmedian(sample.values))
    best = _fit(sample, np.array([rows.mean()]), np.array([rows.var()]), threads)
    # By the Bayesian information criterion; the switches have been paid for already.
    price = math.log(len(rows) + 1)

    latest = best
    while latest.hmm.n_states < (states or MAX_CHOSEN_STATES):
        rejected = []
        for level in _missing_levels(latest, sample, rows, threads):
            means, variances = latest.gaussian.means, latest.gaussian.variances
            richer = _fit(sample, np.append(means, level), np.append(variances, 1), threads)
            # Until each change has its level, one wide state may hold gains and losses together.
            gain = richer.log_likelihood - latest.log_likelihood
            if gain > price and _distinct(_without_widest(richer.gaussian)):
                latest = richer
                break
            rejected.append(richer)
        else:
            if not states:
                break
            latest = max(rejected, key=lambda fit: fit.log_likelihood)
        best = latest if states or _distinct(latest.gaussian) else best
    if best is not latest:
        narrow = _without_widest(latest.gaussian)
        trimmed = _fit(sample, narrow.means, narrow.variances, threads)
        if trimmed.log_likelihood > best.log_likelihood + price and _distinct(trimmed.gaussian):
            best = trimmed
    return _model(best.gaussian.select(np.argsort(best.gaussian.means)))


def _without_widest(gaussian: Gaussian) -> Gaussian:
    return gaussian.select(np.argsort(gaussian.variances, kind="stable")[:-1])


def _model(gaussian: Gaussian) -> HMM:
    count = gaussian.n_states
    transitions = _SWITCH + (1 - _SWITCH * count) * np.eye(count)
    return HMM(np.full(count, 1 / count), transitions, gaussian)


def _fit(sample: Sequences, means: np.ndarray, variances: np.ndarray, threads: int | None) -> _Fit:
    hmm = _model(Gaussian(means, variances.clip(_VARIANCE_FLOOR), _VARIANCE_FLOOR))
    training = hmm.fit(
        sample,
        _MAX_ITERATIONS,
        _NATS_PER_ROW * len(sample.values),
        frozen=["start", "transitions"],
        threads=threads,
    )
    return _Fit(training.model, training.history[-1])


def _distinct(gaussian: Gaussian) -> bool:
    order = np.argsort(gaussian.means)
    deviations = np.sqrt(gaussian.variances[order])
    wider = np.maximum(deviations[1:], deviations[:-1])
    return bool((np.diff(gaussian.means[order]) > _LEAST_SEPARATION * wider).all())


def _missing_levels(
    fit: _Fit, sample: Sequences, rows: np.ndarray, threads: int | None
) -> Iterator[float]:
    """Yield the level of the worst-explained stretch at each scale, the worst first."""
    path = np.concatenate([path.states for path in fit.hmm.viterbi_all(sample, threads)])
    residuals = (sample.values - fit.gaussian.means[path]) / np.sqrt(fit.gaussian.variances[path])
    sums = np.append(0, np.nancumsum(residuals))
    found = []
    for width in {min(scale, len(rows)) for scale in _SCALES}:
        misfits = np.abs(sums[width:] - sums[:-width]) / math.sqrt(width)
        start = misfits.argmax()
        found.append((misfits[start], float(np.median(rows[start : start + width]))))
    return (level for _, level in sorted(found, reverse=True))


def _training_sample(values: Sequences) -> Sequences:
    """Return windows spread over a long track, and those richest in each range of values.

    The second kind keeps a level of a few dozen rows in sight among millions.
    """
    count = len(values.values) // _WINDOW
    if count <= 2 * _SPREAD_WINDOWS:
        return values
    blocks = np.nan_to_num(values.values[: count * _WINDOW]).reshape(-1, _BLOCK) @ np.ones(_BLOCK)
    bins = np.rint(_BINS_PER_UNIT * np.arcsinh(blocks / _BLOCK)).astype(int)
    bins -= bins.min()
    width = bins.max() + 1
    cells = bins.reshape(count, -1) + width * np.arange(count)[:, None]
    richest = np.bincount(cells.ravel(), minlength=count * width).reshape(count, width).argmax(0)
    chosen = np.zeros(count + 1, bool)
    chosen[richest] = chosen[np.linspace(0, count, _SPREAD_WINDOWS).astype(int)] = True

    rows = (np.flatnonzero(chosen)[:, None] * _WINDOW + np.arange(_WINDOW)).ravel()
    rows = rows[rows < len(values.values)]
    owners = values.bounds.searchsorted(rows, "right")
    breaks = np.flatnonzero((np.diff(rows) > 1) | (np.diff(owners) > 0)) + 1
    return Sequences(values.values[rows], np.concatenate([[0], breaks, [len(rows)]]))
