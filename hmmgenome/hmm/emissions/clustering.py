"""Deterministic first guesses of which observations belong to which state."""

import numpy as np

from hmmgenome.core.errors import DataError

SAMPLE_SIZE = 20_000
_ROUNDS = 30


def k_means(values: np.ndarray, count: int) -> np.ndarray:
    """Return a cluster for each row, numbered in order of the first dimension's mean.

    Starting from one cluster, the one whose split gains most is split, and all are then refined.
    Unlike a start from quantiles, this finds a small cluster beside a large one.
    """
    if len(values) < count:
        raise DataError(f"{len(values)} observations are too few to place {count} states")
    points = (values - values.mean(axis=0)) / np.where(values.std(axis=0), values.std(axis=0), 1)
    clusters = np.zeros(len(points), np.intp)
    for new in range(1, count):
        splits = [_split(points, np.flatnonzero(clusters == cluster)) for cluster in range(new)]
        clusters[max(splits, key=lambda split: split[0])[1]] = new
    for _ in range(_ROUNDS):
        centres = _centres(points, clusters, count)
        distances = (centres**2).sum(axis=1) - 2 * np.einsum("td,cd->tc", points, centres)
        nearest = distances.argmin(axis=1)
        if np.array_equal(nearest, clusters) or not np.bincount(nearest, minlength=count).all():
            break
        clusters = nearest
    return np.argsort(np.argsort(_centres(points, clusters, count)[:, 0], kind="stable"))[clusters]


def _centres(points: np.ndarray, clusters: np.ndarray, count: int) -> np.ndarray:
    sums = np.stack([np.bincount(clusters, column, count) for column in points.T], axis=1)
    return sums / np.bincount(clusters, minlength=count)[:, None]


def _split(points: np.ndarray, members: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the fall in squared error from the best cut across the widest axis, and one side."""
    if len(members) < 2:
        return -1.0, members
    centred = points[members] - points[members].mean(axis=0)
    axis = np.linalg.eigh(np.einsum("tr,tc->rc", centred, centred)).eigenvectors[:, -1]
    along = np.einsum("td,d->t", centred, axis)
    order, left = np.argsort(along, kind="stable"), np.arange(1, len(members))
    gains = np.cumsum(along[order])[:-1] ** 2 * len(members) / (left * left[::-1])
    return float(gains.max()), members[order[gains.argmax() + 1 :]]
