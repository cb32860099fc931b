"""Symbols, drawn independently or given the symbols before them."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.core.jit import kernel
from hmmgenome.hmm.emissions.base import Emissions, Likelihoods, Table, sum_by_row
from hmmgenome.hmm.probabilities import (
    check_distributions,
    cumulative,
    log,
    log_score,
    normalised,
    numbers,
)
from hmmgenome.hmm.sequences import Sequences

MAX_TABLE_CELLS = 1 << 27
_ENCODING_CHUNK = 1 << 16
_SMALLEST = 1e-250  # Counts are divided by probabilities, which must not overflow.


@dataclass(frozen=True, eq=False, init=False)
class Markov(Emissions):
    """Order-k emissions: `probabilities[state, context, symbol]` over the symbols 0 to K - 1.

    A context is the k symbols before, as a number in base K with the oldest symbol first.
    Observation K + c stands for any symbol of `classes[c]`, and is summed over them. At the start
    of a sequence and after such an observation only the end of the context is known. The contexts
    that end so are then averaged, weighted by `context_weights[state, context]` or else equally.
    """

    family = "markov"

    probabilities: np.ndarray
    classes: tuple[tuple[int, ...], ...]
    context_weights: np.ndarray | None
    order: int = field(init=False)

    def __init__(
        self,
        probabilities: ArrayLike,
        classes: Sequence[Collection[int]] = (),
        context_weights: ArrayLike | None = None,
    ) -> None:
        table = numbers(probabilities, "emission probabilities")
        vars(self).update(probabilities=table, order=self._order_of(table))
        vars(self).update(classes=tuple(map(self._checked_class, classes)))
        check_distributions(self._conditionals, self._describe)
        if context_weights is not None:
            context_weights = numbers(context_weights, "context weights")
            if context_weights.shape != self._conditionals.shape[:2] or context_weights.min() <= 0:
                raise DataError("context weights must be positive, one for each state and context")
        vars(self).update(context_weights=context_weights)
        if self._n_rows * self.n_states > MAX_TABLE_CELLS:
            raise DataError(f"the emissions need a table of over {MAX_TABLE_CELLS:,} numbers")

    @staticmethod
    def _order_of(table: np.ndarray) -> int:
        if table.ndim == 3 and table.size:
            _, contexts, symbols = table.shape
            order = round(np.log(contexts) / np.log(max(symbols, 2)))
            if symbols**order == contexts:
                return order
        raise DataError(
            f"Markov emissions must be states x symbols^order x symbols, not {table.shape}"
        )

    def _checked_class(self, members: Collection[int]) -> tuple[int, ...]:
        if not len(members) or any(member not in range(self.n_symbols) for member in members):
            raise DataError(
                f"the class {list(members)} must hold symbols from 0 to {self.n_symbols - 1}"
            )
        return tuple(sorted({int(member) for member in members}))

    def _describe(self, state: int, context: int) -> str:
        return f"the emissions of state {state}" + (f" in context {context}" if self.order else "")

    @property
    def n_states(self) -> int:
        return len(self.probabilities)

    @property
    def n_symbols(self) -> int:
        return self.probabilities.shape[-1]

    @property
    def _conditionals(self) -> np.ndarray:
        return self.probabilities.reshape(self.n_states, -1, self.n_symbols)

    # A table row is `observation * contexts + context`, counting the contexts of every length.

    @property
    def _starts(self) -> np.ndarray:
        """The number of the first context of each length from 0 to k, and the number of all."""
        return np.append(0, np.cumsum(self.n_symbols ** np.arange(self.order + 1)))

    @property
    def _n_rows(self) -> int:
        return (self.n_symbols + len(self.classes)) * int(self._starts[-1])

    def _context_shares(self, length: int) -> np.ndarray:
        """Return P(older symbols | the last `length`) as states x older x last x 1."""
        weights = self.context_weights
        if weights is None:
            weights = np.ones(self._conditionals.shape[:2])
        weights = weights.reshape(self.n_states, -1, self.n_symbols**length, 1)
        return weights / weights.sum(axis=1, keepdims=True)

    def _row_probabilities(self) -> np.ndarray:
        """Return states x observations x contexts of every length."""
        by_length = []
        for length in range(self.order + 1):
            shares = self._context_shares(length)
            by_length.append((shares * self._conditionals.reshape(*shares.shape[:3], -1)).sum(1))
        symbols = np.concatenate(by_length, axis=1).transpose(0, 2, 1)
        classes = [symbols[:, members].sum(axis=1, keepdims=True) for members in self.classes]
        return np.concatenate([symbols, *classes], axis=1)

    def whole_table(self) -> np.ndarray:
        return log(self._row_probabilities().reshape(self.n_states, -1).T)

    @cached_property
    def _table(self) -> Table:
        return Table(self.whole_table())

    @property
    def encoding(self) -> Hashable:
        return Markov, self.n_symbols, len(self.classes), self.order

    def encode(self, sequences: Sequences) -> np.ndarray:
        symbols = self._checked_symbols(sequences)
        if not self.order:
            return symbols
        rows = np.empty(len(symbols), np.min_scalar_type(self._n_rows))
        for start in range(0, len(symbols), _ENCODING_CHUNK):
            end, lead = start + _ENCODING_CHUNK, min(start, self.order)
            first, last = np.searchsorted(sequences.bounds, [start - lead, min(end, len(rows))])
            openings = sequences.bounds[first:last] - (start - lead)
            chunk = symbols[start - lead : end].astype(rows.dtype)
            rows[start:end] = self._rows(chunk, openings)[lead:]
        return rows

    def _rows(self, symbols: np.ndarray, openings: np.ndarray) -> np.ndarray:
        """Return the table rows, where sequences begin at `openings`.

        With digits from 1 to K, contexts of all lengths get the numbers that `_starts` gives them.
        Each pass lengthens every context by one symbol, so no position waits for the one before.
        """
        joined = symbols < self.n_symbols
        joined[openings[openings > 0] - 1] = False
        bases = joined.astype(symbols.dtype) * self.n_symbols
        digits, contexts = (symbols + 1) * joined, np.zeros_like(symbols)
        for _ in range(self.order):
            np.add((contexts * bases)[:-1], digits[:-1], out=contexts[1:])
        return symbols * int(self._starts[-1]) + contexts

    def _checked_symbols(self, sequences: Sequences) -> np.ndarray:
        symbols, limit = sequences.values, self.n_symbols + len(self.classes)
        if symbols.shape[1:] == (1,):
            symbols = symbols[:, 0]
        if symbols.ndim != 1 or symbols.dtype.kind not in "iub":
            raise DataError(f"observations must be integers from 0 to {limit - 1}, one a position")
        if symbols.min(initial=0) < 0 or int(symbols.max(initial=0)) >= limit:
            at = int(np.argmax((symbols < 0) | (symbols >= limit)))
            raise DataError(
                f"{sequences.place(at)} holds {symbols[at]}, but the symbols are 0 to {limit - 1}"
            )
        return symbols

    def likelihoods(self, block: np.ndarray) -> Likelihoods:
        return Likelihoods(self._table, block)

    def statistics(self, block: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
        return sum_by_row(block, posteriors, self._n_rows)

    def counts(self, statistics: np.ndarray) -> np.ndarray:
        """Return expected counts shaped like `probabilities`.

        An ambiguous observation or a short context is shared out among those that it stands for.
        """
        rows = self._row_probabilities()
        credit = np.divide(
            statistics.reshape(rows.shape), rows, out=np.zeros(rows.shape), where=rows > 0
        )
        for observation, members in enumerate(self.classes, self.n_symbols):
            credit[:, members] += credit[:, observation, None]
        credit = credit[:, : self.n_symbols].transpose(0, 2, 1)
        total, starts = np.zeros(self.probabilities.shape), self._starts
        for length in range(self.order + 1):
            part = credit[:, None, starts[length] : starts[length + 1]]
            total += (self._context_shares(length) * part).reshape(total.shape)
        return total * self.probabilities

    def updated(self, statistics: np.ndarray) -> Self:
        estimate = normalised(self.counts(statistics), self.probabilities)
        return replace(self, probabilities=np.where(estimate < _SMALLEST, 0, estimate))

    def prior(self, generic: Self, pseudocount: float, strength: float) -> np.ndarray:
        imagined = pseudocount * (generic._conditionals > 0) + strength * generic._conditionals
        statistics = np.zeros((self.n_states, self.n_symbols + len(self.classes), self._starts[-1]))
        statistics[:, : self.n_symbols, self._starts[-2] :] = imagined.transpose(0, 2, 1)
        return statistics.reshape(self.n_states, -1)

    def log_prior(self, statistics: np.ndarray) -> float:
        return log_score(statistics, self._row_probabilities().reshape(statistics.shape))

    def select(self, states: np.ndarray) -> Self:
        weights = None if self.context_weights is None else self.context_weights[states]
        return replace(self, probabilities=self.probabilities[states], context_weights=weights)

    def sample(self, states: np.ndarray, random: np.random.Generator) -> np.ndarray:
        sums = cumulative(self._row_probabilities()[:, : self.n_symbols].transpose(0, 2, 1))
        symbols = np.empty(len(states), np.int64)
        draws = random.random(len(states))
        _draw_symbols(np.ascontiguousarray(sums), int(self._starts[-2]), states, draws, symbols)
        return symbols

    def to_data(self) -> Data:
        return {
            "probabilities": self.probabilities,
            "classes": [list(members) for members in self.classes],
            "context_weights": self.context_weights,
        }


class Categorical(Markov):
    """Independent symbols: `probabilities[state, symbol]` over the symbols 0 to K - 1.

    Observation K + c stands for any symbol of `classes[c]`, and is summed over them.
    """

    family = "categorical"

    @staticmethod
    def _order_of(table: np.ndarray) -> int:
        if table.ndim != 2 or not table.size:
            raise DataError(f"categorical emissions must be states x symbols, not {table.shape}")
        return 0


@kernel
def _draw_symbols(
    sums: np.ndarray, first_whole: int, states: np.ndarray, draws: np.ndarray, out: np.ndarray
) -> None:
    """Contexts from number `first_whole` on are of full length, and lose their oldest symbol."""
    context, (_, contexts, symbols) = 0, sums.shape
    for t in range(len(states)):
        out[t] = np.searchsorted(sums[states[t], context], draws[t], side="right")
        context = context * symbols + out[t] + 1
        if context >= contexts:
            context = first_whole + (context - contexts) % (contexts - first_whole)
