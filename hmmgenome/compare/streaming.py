"""Comparing any number of queries, a batch at a time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hmmgenome.compare.hits import Columns, best_hits
from hmmgenome.compare.scoring import BATCH_BASES, Scorer
from hmmgenome.compare.windows import explain_stretches
from hmmgenome.core.batching import batched
from hmmgenome.core.threads import ordered_map
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Entry

_ROW_WEIGHT = 50
"""In bases. However short a query is, its row of scores takes memory."""


class Compared(NamedTuple):
    """A batch's rows of the table and, if a window was given, each query's stretches."""

    columns: Columns
    stretches: list[list[Feature]]


def compare(
    scorer: Scorer,
    queries: Iterable[Entry],
    *,
    top: int = 0,
    all_scores: bool = False,
    window: int | None = None,
    threads: int | None = None,
) -> Iterator[Compared]:
    """Yield the results in input order."""

    def work(batch: list[Entry]) -> Compared:
        return Compared(
            best_hits(scorer, batch, top, all_scores, threads),
            explain_stretches(scorer, batch, window, threads) if window else [],
        )

    batches = batched(queries, lambda query: len(query.letters) + _ROW_WEIGHT, BATCH_BASES)
    return ordered_map(work, batches, threads)
