"""What an emission family gives the engine."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.hmm.kernels.scaled import FLOOR
from hmmgenome.hmm.kernels.simd import padded
from hmmgenome.hmm.kernels.tables import add_rows, raise_to, shift_rows
from hmmgenome.hmm.memory import aligned, aligned_zeros
from hmmgenome.hmm.sequences import Sequences


def floats(values: ArrayLike) -> np.ndarray:
    """Return the one type of float array that the kernels are compiled for."""
    return np.require(values, float, ["C", "W"])


class Table:
    """Log-likelihoods, rows x states. Reuse one table across blocks where you can.

    Each row is kept `relative` to its largest value, which is in `shifts`, so that one far outlier
    does not swamp the precision of every score after it.
    """

    def __init__(self, log: ArrayLike) -> None:
        log = floats(log)
        if log.ndim != 2 or not log.shape[1]:
            raise DataError(f"log-likelihoods must be rows x states, not {log.shape}")
        self.relative, self.shifts = aligned(*log.shape), aligned(len(log))
        if not shift_rows(log, self.relative, self.shifts):
            raise DataError("a log-likelihood is NaN or +inf")
        self._scaled: np.ndarray | None = None

    @property
    def log(self) -> np.ndarray:
        return self.relative + self.shifts[:, None]

    @property
    def scaled(self) -> np.ndarray:
        if self._scaled is None:
            self._scaled = exponentiated(self.relative)
        return self._scaled


def exponentiated(log: np.ndarray) -> np.ndarray:
    """Return likelihoods of at most 1, with none but zeros under the scaled kernels' floor."""
    result = aligned(*log.shape)
    raise_to(math.log(FLOOR), log.ravel(), result.ravel())
    return np.exp(result, out=result)


class Likelihoods(NamedTuple):
    """A block's log-likelihoods: those of position t are `table.log[rows[t]]`."""

    table: Table
    rows: np.ndarray

    @classmethod
    def per_position(cls, log: np.ndarray) -> "Likelihoods":
        """Wrap log-likelihoods that are positions x states."""
        return cls(Table(log), np.arange(len(log), dtype=np.int32))

    def expanded(self) -> np.ndarray:
        """Return the log-likelihoods as positions x states."""
        table, rows = self
        return table.relative.take(rows, axis=0) + table.shifts.take(rows)[:, None]


class Emissions(ABC):
    """An immutable distribution over observations for each state.

    Scoring and decoding need only `n_states` and `likelihoods`; training adds `statistics` and
    `updated`. Each of the other methods serves the one feature that it names.
    """

    family: ClassVar[str]
    """The name under which `to_data` is stored."""

    @property
    @abstractmethod
    def n_states(self) -> int: ...

    @property
    def encoding(self) -> Hashable:
        """Emissions with equal values here have the same `encode`, and share its result."""
        return id(self)

    def encode(self, sequences: Sequences) -> np.ndarray:
        """Check the observations, and return for each position all that its likelihood needs."""
        return sequences.values

    @abstractmethod
    def likelihoods(self, block: np.ndarray) -> Likelihoods:
        """Score a slice of what `encode` returned."""

    def whole_table(self) -> np.ndarray | None:
        """Return rows x states log-likelihoods if `encode` gives their rows, for recognition."""
        return None

    def statistics(self, block: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
        """Return sufficient statistics that add up over blocks, with one row per state."""
        raise self._lacks("be trained")

    def updated(self, statistics: np.ndarray) -> Self:
        """Return the most likely parameters. A state whose statistics are zero stays as it is."""
        raise self._lacks("be trained")

    def prior(self, generic: Self, pseudocount: float, strength: float) -> np.ndarray | None:
        """Return the statistics of imagined data, if any.

        That is `pseudocount` of each discrete outcome, and `strength` observations from each of
        the distributions of `generic`.
        """
        if strength:
            raise self._lacks("be adapted")
        return None

    def log_prior(self, statistics: np.ndarray) -> float:
        """Return the log-likelihood of the imagined data of `prior`."""
        raise self._lacks("be adapted")

    def select(self, states: np.ndarray) -> Self:
        """Return the distributions of these states, in this order, for tying."""
        raise self._lacks("be tied")

    def sample(self, states: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Draw one observation for each state of a path."""
        raise self._lacks("be sampled")

    def to_data(self) -> Data:
        raise self._lacks("be stored")

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(**data)

    def _lacks(self, ability: str) -> NotImplementedError:
        return NotImplementedError(f"{type(self).__name__} emissions cannot {ability}")


def checked_rows(rows: np.ndarray, positions: int, n_rows: int) -> np.ndarray:
    """Return row numbers as the kernels take them, which is without checking."""
    rows = np.require(rows, np.int32, ["C", "W"])
    if rows.shape != (positions,) or rows.view(np.uint32).max(initial=0) >= n_rows:
        raise ValueError(f"expected one row from 0 to {n_rows - 1} for each position")
    return rows


def sum_by_row(rows: np.ndarray, posteriors: np.ndarray, n_rows: int) -> np.ndarray:
    """Return states x rows: each state's posterior, summed over the positions of each row."""
    states = posteriors.shape[1]
    sums = aligned_zeros(n_rows, padded(states))
    add_rows(checked_rows(rows, len(posteriors), n_rows), floats(posteriors), sums)
    return sums.T[:states]


@dataclass(frozen=True)
class Precomputed(Emissions):
    """Observations that are already log-likelihoods, as positions x states."""

    family = "precomputed"

    states: int

    @property
    def n_states(self) -> int:
        return self.states

    def encode(self, sequences: Sequences) -> np.ndarray:
        if len(sequences.values) and sequences.values.shape[1:] != (self.states,):
            raise DataError(f"each observation must be {self.states} log-likelihoods")
        return sequences.values

    def likelihoods(self, block: np.ndarray) -> Likelihoods:
        return Likelihoods.per_position(block)

    def statistics(self, block: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
        return np.zeros((self.states, 0))

    def updated(self, statistics: np.ndarray) -> Self:
        return self

    def to_data(self) -> Data:
        return {"states": self.states}
