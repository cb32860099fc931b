"""The boundaries of a known order of labels in DNA."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.core.threads import ordered_map
from hmmgenome.custom.decoding import label_feature
from hmmgenome.hmm import Network, Reading, Runs
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Record


class Aligner:
    """Aligns records to one pattern. `types` gives some labels their own GFF3 type.

    A feature's score is its label's mean posterior under the model alone, without the pattern.
    """

    def __init__(self, reading: Reading, pattern: str, types: Mapping[str, str]) -> None:
        self._hmm, self._observe = reading
        self._network, self._types = Network(self._hmm, pattern), types

    def __call__(
        self, records: Iterable[Record], threads: int | None = None
    ) -> Iterator[tuple[Record, list[Feature]]]:
        return ordered_map(lambda record: (record, self._features(record)), records, threads)

    def _features(self, record: Record) -> list[Feature]:
        observations, edges = self._observe(record.letters())
        try:
            alignment = self._network.align(observations)
            runs = Runs.of(self._hmm.label_numbers[alignment.states])
            cuts = np.append(0, runs.ends)
            cuts = cuts if edges is None else _kept_apart(edges[cuts])
        except DataError as error:
            raise DataError(f"sequence {record.name!r}: {error}") from None
        scores = self._hmm.mean_posteriors([observations], runs, threads=1).tolist()
        rows = zip(alignment.segments, pairwise(cuts.tolist()), scores, strict=True)
        return [
            label_feature(
                record.name, f"segment{rank}", label, *span, score,
                self._types, {"branch": branch} if branch else {},
            )
            for rank, ((label, _, _, branch), span, score) in enumerate(rows, 1)
        ]  # fmt: skip


def _kept_apart(cuts: np.ndarray) -> np.ndarray:
    """Give every segment a base, for an observation may cover none."""
    ranks = np.arange(len(cuts))
    spare = cuts[-1] - ranks[-1]
    if spare < 0:
        raise DataError("the pattern cannot fit: it has more labels than the sequence has bases")
    return np.minimum(np.maximum.accumulate(cuts - ranks), spare) + ranks
