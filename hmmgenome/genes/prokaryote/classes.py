"""A metagenome's contigs fall into classes by genetic code and GC content, each with its model."""

from collections.abc import Sequence
from typing import NamedTuple

from hmmgenome.genes.prokaryote.detection import CODE_SAMPLE, best_table, code_scores
from hmmgenome.genes.prokaryote.parameters import Generic
from hmmgenome.genes.prokaryote.pieces import BATCH, gc_content
from hmmgenome.sequence.genome import Record

_GC_CLASSES = 25  # each 4% wide


class ContigClass(NamedTuple):
    table: int
    gc: float


def classify(generic: Generic, records: Sequence[Record], table: int | None) -> list[ContigClass]:
    """Return each record's class. Without a `table`, that of each is detected."""
    if table is None:
        scores = code_scores(generic, [record.letters(0, CODE_SAMPLE) for record in records])
        tables = [best_table(row) for row in scores]
    else:
        tables = [table] * len(records)
    contents = (
        gc_content(record.letters(at, at + BATCH) for at in range(0, record.length, BATCH))
        for record in records
    )
    return [
        ContigClass(table, round(gc * _GC_CLASSES) / _GC_CLASSES)
        for table, gc in zip(tables, contents, strict=True)
    ]
