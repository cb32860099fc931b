"""How a model with labelled states reads raw text, for tools that serve any such model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hmmgenome.hmm.model import HMM


class Reading(NamedTuple):
    """`observe(text)` returns the observations, and the edges of the text that each covers.

    Observation t covers `edges[t]` to `edges[t + 1]`. The edges are None for one per character;
    otherwise `positions` says what the observations are, for messages.
    """

    hmm: HMM
    observe: Callable[[bytes], tuple[np.ndarray, np.ndarray | None]]
    positions: str = ""
