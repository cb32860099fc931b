"""From tracks to segments."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.hmm import HMM, Gaussian, Sequences
from hmmgenome.segment.levels import choose_levels
from hmmgenome.segment.noise import REACH, lone_outliers, noise_level
from hmmgenome.sequence.features import Feature, feature_id
from hmmgenome.sequence.track import Track

MAX_STATES = 32
_LARGEST_VALUE = 1e100
_FARTHEST = 1e12  # In units of the noise, so that no square overflows.
_LONG_ROW, _MOST_COPIES = 10, 10
_MEDIAN_ROWS = 1000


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
    copies = _copies(ends - starts)
    rows = np.repeat(np.arange(len(starts)), copies)
    bounds = np.append(0, np.cumsum(copies))[values.bounds]
    noise, centre = noise_level(values.values), _rough_median(values.values)

    scaled = Sequences(((values.values[rows] - centre) / noise).clip(-_FARTHEST, _FARTHEST), bounds)
    scaled.values[lone_outliers(scaled)] = np.nan
    hmm = choose_levels(scaled, states, threads)
    path = _decode(hmm, scaled, threads)
    outliers = np.isnan(scaled.values)
    certainty = hmm.map_posteriors(
        scaled, lambda at, block: block[np.arange(len(block)), path[at : at + len(block)]], threads
    )
    if len(rows) > len(starts):
        middles = np.cumsum(copies) - (copies + 1) // 2
        path, certainty, outliers = path[middles], certainty[middles], outliers[middles]

    levels = centre + noise * cast(Gaussian, hmm.emissions).means
    segments = _segments(tracks, starts, ends, values, path, certainty, outliers)
    return Segmentation(segments, levels.tolist(), noise)


def _decode(hmm: HMM, scaled: Sequences, threads: int | None) -> np.ndarray:
    """Return the best path, after making NaN of any outliers that would get their own segment."""
    is_long = np.diff(scaled.bounds) > 2 * REACH
    while True:
        path = np.concatenate([path.states for path in hmm.viterbi_all(scaled, threads)])
        firsts, sizes = _runs(path, scaled.bounds)
        brief = (sizes <= REACH) & is_long[scaled.bounds.searchsorted(firsts, "right") - 1]
        rows = firsts[brief, None] + np.minimum(np.arange(REACH), sizes[brief, None] - 1)
        if np.isnan(scaled.values[rows]).all():
            return path
        scaled.values[rows] = np.nan


def _runs(path: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first row and the size of each run of one state within one sequence."""
    firsts = np.union1d(np.flatnonzero(np.diff(path)) + 1, bounds[bounds < len(path)])
    return firsts, np.diff(firsts, append=len(path))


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
        np.maximum(ends, starts + 1),
        Sequences(values, bounds - missing.searchsorted(bounds)),
    )


def _copies(lengths: np.ndarray) -> np.ndarray:
    """Count a very long row several times: coverage files merge a whole deletion into one row."""
    return (lengths // int(_LONG_ROW * _rough_median(lengths))).clip(1, _MOST_COPIES)


def _rough_median(values: np.ndarray) -> float:
    return float(np.median(values[:: len(values) // _MEDIAN_ROWS + 1]))


def _segments(
    tracks: Sequence[Track],
    starts: np.ndarray,
    ends: np.ndarray,
    values: Sequences,
    path: np.ndarray,
    certainty: np.ndarray,
    outliers: np.ndarray,
) -> list[list[Feature]]:
    firsts, sizes = _runs(path, values.bounds)
    left_out = np.add.reduceat(outliers, firsts, dtype=np.int64)
    weights = (ends - starts) * (~outliers | (left_out == sizes).repeat(sizes))
    means = np.add.reduceat(values.values * weights, firsts) / np.add.reduceat(weights, firsts)
    columns = (
        values.bounds.searchsorted(firsts, "right") - 1,
        starts[firsts],
        np.maximum.reduceat(ends, firsts),
        np.add.reduceat(certainty, firsts) / sizes,
        means,
        path[firsts] + 1,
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
