"""The parameters of the spliced-gene model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.archive import Data
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.weights import Weights
from hmmgenome.sequence.genetic_code import genetic_code

RAREST = 2.0**-40
"""The least frequency, which keeps every logarithm finite."""
_LONGEST = 1e10  # the largest entry is a tail's excess, in bases
_MOST_ZONES = 7  # a content row, with its zone and mask, must fit in 16 bits
_LARGEST_WEIGHT = 100

Tables = dict[str, NDArray[np.float64]]
"""Expected counts, or the frequencies estimated from them, with the shapes of `shapes`."""


def shapes(zones: int) -> dict[str, tuple[int, ...]]:
    """Name each table. A length table ends with its tail's share and its tail's summed excess."""
    return {
        "content": (zones, a.CHANNELS, a.CONTENT_WORDS),
        **{signal.name: (signal.width, a.SIGNAL_WORDS) for signal in a.SIGNALS},
        "branch_motif": (a.BRANCH_WIDTH, 4),
        "branch_place": (a.BRANCH_REACH + 1,),
        **{part.name: (part.limit - part.shortest + 2,) for part in a.SEGMENTS},
        "segments": (len(a.SEGMENTS),),
        "phases": (3,),
    }


@dataclass(frozen=True)
class EukaryoteModel:
    """Frequencies, and the weights to decode with.

    `gc_edges` part the zones that each have their own content, and `repeat_words` are the genome's
    frequent words, as `repeats.frequent_words` gives them. A `vertebrate` model is adapted
    to a genome, where others are trained on it.
    """

    table: int
    frequencies: Tables
    weights: Weights
    gc_edges: tuple[float, ...] = ()
    repeat_words: NDArray[np.uint8] | None = None
    vertebrate: bool = False

    @property
    def zones(self) -> int:
        return len(self.gc_edges) + 1

    def to_data(self) -> Data:
        return {
            "table": self.table,
            "frequencies": self.frequencies,
            "weights": self.weights._asdict(),
            "gc_edges": self.gc_edges,
            "repeat_words": self.repeat_words,
            "vertebrate": self.vertebrate,
        }

    @classmethod
    def from_data(cls, data: Data) -> "EukaryoteModel":
        edges = tuple(map(float, data["gc_edges"]))
        if len(edges) >= _MOST_ZONES or list(edges) != sorted(edges):
            raise ValueError(f"gc_edges must rise, and part at most {_MOST_ZONES} zones")
        weights = Weights(**{name: float(value) for name, value in data["weights"].items()})
        if not all(abs(value) <= _LARGEST_WEIGHT for value in weights):
            raise ValueError(f"every weight must lie within {_LARGEST_WEIGHT} of zero")
        if weights.intron_reach <= 0:
            raise ValueError("intron_reach must be positive")
        frequencies = {}
        for name, shape in shapes(len(edges) + 1).items():
            values = frequencies[name] = np.asarray(data["frequencies"][name], np.float64)
            if values.shape != shape or not ((values >= RAREST) & (values < _LONGEST)).all():
                raise ValueError(f"the table '{name}' must hold {shape} positive numbers")
        words = data["repeat_words"]
        if words is not None and not (
            words.dtype == np.uint8 and words.shape == (words.size or 1,)
        ):
            raise ValueError("repeat_words must be a row of bytes")
        table = genetic_code(data["table"]).table
        return cls(table, frequencies, weights, edges, words, data["vertebrate"] is True)
