"""From tracks to segments."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.hmm import HMM, Gaussian, Runs, Sequences
from hmmgenome.segment.levels import choose_levels
from hmmgenome.segment.noise import REACH, lone_outliers, noise_level, rough_median
from hmmgenome.segment.resampling import resample
from hmmgenome.sequence.features import Feature, feature_id
from hmmgenome.sequence.track import Track

MAX_STATES = 32
_LARGEST_VALUE = 1e100
_FARTHEST = 1e12  # In units of the noise, so that no square overflows.


class Segmentation(NamedTuple):
    """Each track's segments, the mean of each level, and the noise within a level."""

    segments: list[list[Feature]]
    levels: list[float]
    noise: float


def segment(
    tracks: Sequence[Track], states: int | None = None, threads: int | None = None
) -> Segmentation:
    """Split the tracks into segments, at levels that they all share."""
    if states is not None and not 1 <= states <= MAX_STATES:
        raise DataError(f"the number of states must be from 1 to {MAX_STATES}, not {states}")
    starts, ends, values = _measured_rows(tracks)
    scaled, of_row = resample(values, ends - starts)
    # A long row's copies are no evidence of low noise.
    noise = noise_level((values if len(scaled.values) > len(starts) else scaled).values)
    centre = rough_median(values.values)
    # In place, for a track may have tens of millions of rows.
    np.subtract(scaled.values, centre, out=scaled.values)
    np.divide(scaled.values, noise, out=scaled.values).clip(-_FARTHEST, _FARTHEST, scaled.values)
    scaled.values[lone_outliers(scaled)] = np.nan
    hmm = choose_levels(scaled, states, threads)
    path = _decode(hmm, scaled, threads)
    outliers = np.isnan(scaled.values)
    certainty = hmm.map_posteriors(
        scaled, lambda at, block: block[np.arange(len(block)), path[at : at + len(block)]], threads
    )
    path, certainty, outliers = path[of_row], certainty[of_row], outliers[of_row]

    levels = centre + noise * cast(Gaussian, hmm.emissions).means
    segments = _segments(tracks, starts, ends, values, path, certainty, outliers)
    return Segmentation(segments, levels.tolist(), noise)


def _decode(hmm: HMM, scaled: Sequences, threads: int | None) -> np.ndarray:
    """Return the best path, after making NaN of any outliers that would get their own segment."""
    is_long = np.diff(scaled.bounds) > 2 * REACH
    while True:
        path = np.concatenate([path.states for path in hmm.viterbi_all(scaled, threads)])
        runs = Runs.of(path, scaled.bounds)
        firsts, sizes = runs.starts, runs.lengths
        brief = (sizes <= REACH) & is_long[scaled.bounds.searchsorted(firsts, "right") - 1]
        rows = firsts[brief, None] + np.minimum(np.arange(REACH), sizes[brief, None] - 1)
        if np.isnan(scaled.values[rows]).all():
            return path
        scaled.values[rows] = np.nan


def _measured_rows(tracks: Sequence[Track]) -> tuple[np.ndarray, np.ndarray, Sequences]:
    """Return the starts, ends and values of the rows that have a value, end to end."""
    starts, ends, values = (np.concatenate([track[i] for track in tracks]) for i in (1, 2, 3))
    bounds = np.cumsum([0, *(len(track.values) for track in tracks)])
    missing = np.flatnonzero(~np.isfinite(values))
    if len(missing) == len(values):
        raise DataError("no row has a value")
    if len(missing):
        starts, ends, values = (np.delete(column, missing) for column in (starts, ends, values))
    if np.abs(values).max() > _LARGEST_VALUE:
        raise DataError(f"a value is beyond {_LARGEST_VALUE:g}; write a missing value as NA")
    return (
        starts,
        np.add(ends, ends == starts, out=ends),  # A point counts as one base.
        Sequences(values, bounds - missing.searchsorted(bounds)),
    )


def _segments(
    tracks: Sequence[Track],
    starts: np.ndarray,
    ends: np.ndarray,
    values: Sequences,
    path: np.ndarray,
    certainty: np.ndarray,
    outliers: np.ndarray,
) -> list[list[Feature]]:
    runs = Runs.of(path, values.bounds)
    firsts, sizes = runs.starts, runs.lengths
    left_out = np.add.reduceat(outliers, firsts, dtype=np.int64)
    weights = (ends - starts) * (~outliers | (left_out == sizes).repeat(sizes))
    means = np.add.reduceat(values.values * weights, firsts) / np.add.reduceat(weights, firsts)
    columns = (
        values.bounds.searchsorted(firsts, "right") - 1,
        starts[firsts],
        np.maximum.reduceat(ends, firsts),
        np.add.reduceat(certainty, firsts) / sizes,
        means,
        runs.values + 1,
        sizes,
        left_out,
    )
    segments: list[list[Feature]] = [[] for _ in tracks]
    for owner, start, end, score, *measures in zip(*(c.tolist() for c in columns), strict=True):
        name, found = tracks[owner].name, segments[owner]
        attributes = {"ID": feature_id(name, f"segment{len(found) + 1}")}
        attributes |= zip(("mean", "state", "rows", "outliers"), measures, strict=True)
        found.append(Feature(name, "region", start, end, score=score, attributes=attributes))
    return segments
