"""Observations as the recursions meet them: in batches, and block by block."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.core.threads import ordered_map
from hmmgenome.hmm.emissions.base import Emissions, Likelihoods, checked_rows
from hmmgenome.hmm.sequences import Many, Sequences

Result = TypeVar("Result")


class ImpossibleSequence(DataError):
    """No path through the model gives the sequence, whose number is `index`."""

    def __init__(self, index: int, reason: str = "") -> None:
        super().__init__(index, reason)
        self.index, self.reason = index, reason

    def __str__(self) -> str:
        general = f"sequence {self.index} is impossible: no path through the model can produce it"
        return self.reason or general


class Constraints(NamedTuple):
    """Known labels: `log_allowed[labels[t]]` is 0 for the states allowed at t, and else -inf."""

    labels: np.ndarray
    log_allowed: np.ndarray


class Batch(NamedTuple):
    """Sequences that fit in one block together, or one that may not. None of them is empty."""

    numbers: np.ndarray
    bounds: np.ndarray

    @property
    def start(self) -> int:
        return int(self.bounds[0])

    @property
    def end(self) -> int:
        return int(self.bounds[-1])

    def within(self, start: int, end: int) -> np.ndarray:
        """Return the bounds as one of the batch's blocks sees them."""
        return self.bounds - start if len(self.numbers) > 1 else np.array([0, end - start])

    def require_possible(self, scores: np.ndarray) -> None:
        if scores.min() == -np.inf:
            raise ImpossibleSequence(int(self.numbers[scores.argmin()]))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Encoded sequences, the emissions that score them, and what is known of their labels."""

    emissions: Emissions
    encoded: np.ndarray
    bounds: np.ndarray
    constraints: Constraints | None = None

    @classmethod
    def of(cls, emissions: Emissions, sequences: Many) -> "Evidence":
        sequences = Sequences.of(sequences)
        return cls(emissions, emissions.encode(sequences), sequences.bounds)

    def likelihoods(self, start: int, end: int) -> Likelihoods:
        """Score a block, and hold the family to its contract, which the kernels rely on."""
        table, rows = self.emissions.likelihoods(self.encoded[start:end])
        if table.relative.shape[1] != self.emissions.n_states:
            raise ValueError("a table of likelihoods needs one column for each state")
        result = Likelihoods(table, checked_rows(rows, end - start, len(table.shifts)))
        if self.constraints is None:
            return result
        labels, log_allowed = self.constraints
        return Likelihoods.per_position(result.expanded() + log_allowed.take(labels[start:end], 0))

    def batches(self, length: int) -> list[Batch]:
        """Group the sequences into at most `length` positions, leaving each longer one alone."""
        numbers = np.flatnonzero(self.bounds[1:] > self.bounds[:-1])
        bounds = np.append(self.bounds[numbers], self.bounds[-1])
        batches, first = [], 0
        while first < len(numbers):
            last = max(int(bounds.searchsorted(bounds[first] + length, "right")) - 1, first + 1)
            batches.append(Batch(numbers[first:last], bounds[first : last + 1]))
            first = last
        return batches

    def map_batches(
        self, function: Callable[[Batch, int | None], Result], length: int, threads: int | None
    ) -> Iterator[Result]:
        """Call `function(batch, threads)` in order. A lone batch gets the threads to itself."""
        batches = self.batches(length)
        if len(batches) == 1:
            return iter([function(batches[0], threads)])
        return ordered_map(lambda batch: function(batch, 1), batches, threads)
