"""Viterbi decoding of whole records, in overlapping windows that threads share."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

import numpy as np

from hmmgenome.core.threads import ordered_map
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.parses import Parse, best_parses, join, read_genes
from hmmgenome.genes.eukaryote.scoring import Scorer
from hmmgenome.genes.eukaryote.strands import batches, read_strands
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Record
from hmmgenome.sequence.sampling import Window

# A parse forgets a window's edge within a few genes, so the overlap follows the length of introns.
_OVERLAP_IN_INTRONS = 30
_LEAST_OVERLAP, _MOST_OVERLAP = 20_000, 150_000
_WINDOW_IN_OVERLAPS = 15


def decode(
    model: EukaryoteModel,
    records: Iterable[Record],
    *,
    hints: Sequence[Feature] = (),
    threads: int | None = None,
) -> Iterator[tuple[Record, list[Gene]]]:
    """Yield each record with its genes, from left to right."""
    scorer, guide = Scorer(model, model.weights), Guide.of_hints(hints)
    overlap = int(
        np.clip(_OVERLAP_IN_INTRONS * scorer.mean_lengths[a.SPLICED], _LEAST_OVERLAP, _MOST_OVERLAP)
    )
    step = _WINDOW_IN_OVERLAPS * overlap
    windows = (
        Window(record, start, min(start + step + overlap, record.length))
        for record in records
        for start in range(0, max(record.length - overlap, 1), step)
    )

    def parse(batch: list[Window]) -> list[Parse]:
        return best_parses(batch, read_strands(batch, model, guide), scorer)

    parsed = chain.from_iterable(ordered_map(parse, batches(windows), threads))
    for record, parses in groupby(parsed, lambda one: one.window.record):
        sites = join(list(parses))
        yield record, list(read_genes(record.name, sites, model.weights.least_posterior))
