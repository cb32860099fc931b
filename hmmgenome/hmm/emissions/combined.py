"""States that borrow their distributions from other emissions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.hmm.emissions.base import Emissions, Likelihoods, Table
from hmmgenome.hmm.probabilities import sum_columns
from hmmgenome.hmm.sequences import Sequences


@dataclass(frozen=True, eq=False, init=False)
class Combined(Emissions):
    """State s emits as number `columns[s]` of the states of all `parts`, taken end to end.

    A distribution that many states use is scored, stored and trained once.
    """

    family = "combined"

    parts: tuple[Emissions, ...]
    columns: np.ndarray

    def __init__(self, parts: Sequence[Emissions], columns: ArrayLike) -> None:
        chosen, total = np.array(columns), sum(part.n_states for part in parts)
        if chosen.ndim != 1 or chosen.dtype.kind not in "iu" or not chosen.size:
            raise DataError("columns must be one integer for each state")
        if chosen.min() < 0 or chosen.max() >= total:
            raise DataError(f"columns must be from 0 to {total - 1}")
        chosen.flags.writeable = False
        vars(self).update(parts=tuple(parts), columns=chosen)

    @property
    def n_states(self) -> int:
        return len(self.columns)

    @cached_property
    def _bounds(self) -> np.ndarray:
        return np.cumsum([0, *(part.n_states for part in self.parts)])

    @cached_property
    def _fields(self) -> list[str]:
        """The field of the encoded records that each part reads."""
        encodings = [part.encoding for part in self.parts]
        return [f"f{encodings.index(encoding)}" for encoding in encodings]

    def encode(self, sequences: Sequences) -> np.ndarray:
        encoders = dict(zip(self._fields, self.parts, strict=True))
        arrays = {field: part.encode(sequences) for field, part in encoders.items()}
        layout = [(field, array.dtype, array.shape[1:]) for field, array in arrays.items()]
        records = np.empty(len(sequences.values), layout)
        for field, array in arrays.items():
            records[field] = array
        return records

    def likelihoods(self, block: np.ndarray) -> Likelihoods:
        found = [p.likelihoods(block[f]) for p, f in zip(self.parts, self._fields, strict=True)]
        tables, rows = [table for table, _ in found], found[0].rows
        alike = all(
            len(table.shifts) == len(tables[0].shifts) and np.array_equal(other, rows)
            for table, other in found
        )
        if not alike or len(tables[0].shifts) > len(block):
            log = np.hstack([part.expanded() for part in found])
            return Likelihoods.per_position(log.take(self.columns, axis=1))
        return Likelihoods(Table(np.hstack([t.log for t in tables]).take(self.columns, 1)), rows)

    # The statistics are one row: an array of objects, holding those of each part.

    def statistics(self, block: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
        sums = sum_columns(posteriors, self.columns, self._bounds[-1])
        shares = np.split(sums, self._bounds[1:-1], axis=1)
        pieces = zip(self.parts, self._fields, shares, strict=True)
        return _row([part.statistics(block[field], share) for part, field, share in pieces])

    def updated(self, statistics: np.ndarray) -> Self:
        pairs = zip(self.parts, statistics[0], strict=True)
        return type(self)([part.updated(own) for part, own in pairs], self.columns)

    def prior(self, generic: Self, pseudocount: float, strength: float) -> np.ndarray | None:
        pairs = zip(self.parts, generic.parts, strict=True)
        priors = [part.prior(original, pseudocount, strength) for part, original in pairs]
        given = [prior for prior in priors if prior is not None]
        return _row(given) if len(given) == len(priors) else None

    def log_prior(self, statistics: np.ndarray) -> float:
        return sum(p.log_prior(own) for p, own in zip(self.parts, statistics[0], strict=True))

    def sample(self, states: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if len(self.parts) > 1 and any(getattr(part, "order", 0) for part in self.parts):
            raise self._lacks("be sampled where one part's context holds another's symbols")
        columns = self.columns[states]
        owners = self._bounds.searchsorted(columns, side="right") - 1
        drawn = [
            part.sample(columns[owners == number] - self._bounds[number], random)
            for number, part in enumerate(self.parts)
        ]
        return np.concatenate(drawn)[np.argsort(np.argsort(owners, kind="stable"))]

    def to_data(self) -> Data:
        return {"parts": list(self.parts), "columns": self.columns}


def _row(arrays: list[np.ndarray]) -> np.ndarray:
    return np.fromiter(arrays, object)[None]
