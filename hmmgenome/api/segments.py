"""Segmenting a track from Python."""

import os
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.api.tables import feature_table
from hmmgenome.core.errors import DataError
from hmmgenome.formats.bedgraph import read_bedgraph
from hmmgenome.formats.text import PathLike
from hmmgenome.segment import segment
from hmmgenome.sequence.track import Track

if TYPE_CHECKING:
    import pandas as pd


def segment_track(
    track: PathLike | ArrayLike, *, states: int | None = None, threads: int | None = None
) -> "pd.DataFrame":
    """Split a bedGraph file, or a row of numbers with NaN where missing, into levels.

    Returns a row per segment. As in Python's slices, `start` counts from 0 and `end` is left out.
    """
    if isinstance(track, str | os.PathLike):
        tracks = read_bedgraph(track)
    else:
        values = np.asarray(track, float)
        if values.ndim != 1:
            raise DataError("a track is a bedGraph file, or one number for each position")
        positions = np.arange(len(values) + 1)
        tracks = [Track("track", positions[:-1], positions[1:], values)]
    return feature_table(chain.from_iterable(segment(tracks, states, threads).segments))
