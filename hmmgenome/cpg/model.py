"""The island model as it is stored."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from hmmgenome.core.archive import Data, bundled
from hmmgenome.core.errors import DataError
from hmmgenome.cpg.emissions import STATES, CpGEmissions
from hmmgenome.cpg.observations import observe
from hmmgenome.hmm import HMM, Reading

LABELS = tuple("island" if state == "island" else "background" for state in STATES)
PRIOR_FILE = "vertebrate.prior"


class Limits(NamedTuple):
    """What a run of the island state needs to be reported.

    The length and GC content are Gardiner-Garden and Frommer's. A long sequence whose CpG ratio is
    above `max_sequence_ratio` throughout, such as a bacterial contaminant, has no islands.
    """

    min_length: float = 200
    min_gc: float = 0.5
    min_cpgs: float = 25
    max_sequence_ratio: float = 0.8


@dataclass(frozen=True, eq=False)
class IslandModel:
    """A model whose genome has no islands finds none anywhere."""

    hmm: HMM
    limits: Limits = Limits()  # noqa: RUF009
    has_islands: bool = True

    def labelled(self) -> Reading:
        """Return the model as `align` and `draw` take it, with the labels background and island."""

        def read(letters: bytes) -> tuple[np.ndarray, np.ndarray]:
            symbols, edges = observe([letters])
            return symbols.values, edges

        return Reading(self.hmm, read, "CpGs and the spaces between them")

    def to_data(self) -> Data:
        limits = self.limits._asdict()
        return {"hmm": self.hmm.to_data(), "limits": limits, "has_islands": self.has_islands}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        hmm = HMM.from_data(data["hmm"], [CpGEmissions])
        if not isinstance(hmm.emissions, CpGEmissions) or hmm.labels != LABELS:
            raise DataError("the model file is damaged: it lacks the states of an island model")
        limits = Limits(*(float(data["limits"][name]) for name in Limits._fields))
        return cls(hmm, limits, bool(data["has_islands"]))


@cache
def vertebrate_prior() -> IslandModel:
    return IslandModel.from_data(bundled("hmmgenome.cpg", PRIOR_FILE))
