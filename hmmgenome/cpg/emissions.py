"""What each state of the island model emits.

Only the CpGs are modelled, given the bases around them. A model of the bases themselves would
spend its states on GC content, and Baum-Welch would turn the island state into any GC-rich patch.
"""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.cpg.observations import (
    ASSEMBLY_GAP,
    DECAYS,
    EXPECTED,
    FIRST_SPACE,
    FLANK,
    FLANKS,
    SYMBOLS,
    UNREADABLE_CPG,
)
from hmmgenome.hmm import Emissions, Likelihoods, Table, sum_by_row
from hmmgenome.hmm.probabilities import log, log_score, normalised, numbers
from hmmgenome.sequence.words import gc_counts, reverse_complements

STATES = ("depleted", "intermediate", "repeat", "tandem", "island")
REPEAT, ISLAND = STATES.index("repeat"), STATES.index("island")

_FLANK_GC = gc_counts(2 * FLANK)
_OTHER_STRAND = reverse_complements(2 * FLANK)
_FLANK_TABLE = (np.arange(len(STATES)) == REPEAT).astype(int)
_SHAPES = {
    "ratios": (len(STATES),),
    "decays": (len(STATES), len(EXPECTED), DECAYS),
    "echoes": (len(STATES), 2),
    "flanks": (2, FLANKS),
}
_ISLAND_FIRMNESS = 10
"""How much more firmly the prior holds the island state: backgrounds differ more than islands."""


@dataclass(frozen=True, eq=False)
class CpGEmissions(Emissions):
    """CpGs arrive as a Poisson process, at `ratios[state]` times their expected rate.

    `decays[state, class]` is the distribution of a space's CpA and TpG count, and `echoes[state]`
    that of a CpG's echo. `flanks` holds P(flanks | their C+G count) outside and inside repeats.
    """

    family = "cpg"

    ratios: np.ndarray
    decays: np.ndarray
    echoes: np.ndarray
    flanks: np.ndarray

    def __post_init__(self) -> None:
        for name, shape in _SHAPES.items():
            values = numbers(getattr(self, name), name)
            if values.shape != shape or values.min() <= 0:
                raise DataError(f"an island model's {name} must be {shape} positive numbers")
            vars(self)[name] = values

    @property
    def n_states(self) -> int:
        return len(STATES)

    def _by_symbol(self, flanks: np.ndarray, spaces: np.ndarray, special: float) -> np.ndarray:
        """Return states x symbols, given each state's weights of the flanks and the spaces."""
        parts = (
            flanks[:, :, None] * self.echoes[:, None],
            spaces[:, :, None] * self.decays,
            np.full((len(STATES), SYMBOLS - UNREADABLE_CPG), special),
        )
        return np.hstack([part.reshape(len(STATES), -1) for part in parts])

    @cached_property
    def _weights(self) -> np.ndarray:
        ratios = self.ratios[:, None]
        weights = self._by_symbol(self.flanks[_FLANK_TABLE], ratios * np.exp(-ratios * EXPECTED), 1)
        weights[ISLAND, ASSEMBLY_GAP] = 0
        return weights

    @cached_property
    def _table(self) -> Table:
        return Table(log(self._weights.T))

    def likelihoods(self, block: np.ndarray) -> Likelihoods:
        return Likelihoods(self._table, block)

    def statistics(self, block: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
        return sum_by_row(block, posteriors, SYMBOLS)

    def updated(self, statistics: np.ndarray) -> Self:
        """Every state needs some statistics, which any prior gives."""
        cpgs = statistics[:, :FIRST_SPACE].reshape(len(STATES), FLANKS, 2)
        spaces = statistics[:, FIRST_SPACE:UNREADABLE_CPG].reshape(self.decays.shape)
        flanks = cpgs[:, :, 0] + cpgs[:, :, 1]
        return type(self)(
            ratios=spaces.sum(axis=(1, 2)) / (spaces.sum(axis=2) @ EXPECTED),
            decays=normalised(spaces, self.decays),
            echoes=normalised(cpgs.sum(axis=1), self.echoes),
            flanks=np.array(
                [flank_shares(flanks[table == _FLANK_TABLE].sum(0)) for table in (0, 1)]
            ),
        )

    def prior(self, generic: Self, pseudocount: float, strength: float) -> np.ndarray:
        """Imagine `strength` CpGs and spaces in each state; `pseudocount` is not used."""
        return strength * generic._typical

    @cached_property
    def _typical(self) -> np.ndarray:
        longer = np.exp(-self.ratios[:, None] * np.sqrt(EXPECTED[1:] * EXPECTED[:-1]))
        spaces = -np.diff(longer, prepend=1, append=0)
        flanks = self.flanks[_FLANK_TABLE] * np.bincount(_FLANK_GC)[_FLANK_GC] / FLANKS
        typical = self._by_symbol(flanks, spaces, 0)
        typical[ISLAND] *= _ISLAND_FIRMNESS
        return typical

    def log_prior(self, statistics: np.ndarray) -> float:
        return log_score(statistics, self._weights)

    def to_data(self) -> Data:
        return asdict(self)


def flank_shares(counts: np.ndarray) -> np.ndarray:
    """Return P(flanks | their C+G count), the same for both strands."""
    both = counts + counts[_OTHER_STRAND]
    return both / np.bincount(_FLANK_GC, both)[_FLANK_GC]
