"""The boundaries of a known order of labels in DNA."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise

import numpy as np

from hmmgenome.core.batching import batched
from hmmgenome.core.errors import DataError
from hmmgenome.core.threads import ordered_map
from hmmgenome.custom.decoding import GROUP_BASES, label_feature
from hmmgenome.hmm import Alignment, ImpossibleSequence, Network, Reading, Runs, Sequences
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Record


class Aligner:
    """Aligns records to one pattern. `types` gives some labels their own GFF3 type.

    A feature's score is its label's mean posterior under the model alone, without the pattern.
    """

    def __init__(self, reading: Reading, pattern: str, types: Mapping[str, str]) -> None:
        self._hmm, self._observe, positions = reading
        self._note = f" (this model's positions are {positions})" if positions else ""
        self._network, self._types = Network(self._hmm, pattern), types

    def __call__(
        self, records: Iterable[Record], threads: int | None = None
    ) -> Iterator[tuple[Record, list[Feature]]]:
        groups = batched(records, lambda record: record.length, GROUP_BASES)
        return chain.from_iterable(ordered_map(self._align, groups, threads))

    def _align(self, group: list[Record]) -> list[tuple[Record, list[Feature]]]:
        observed, edges = zip(*(self._observe(record.letters()) for record in group), strict=True)
        sequences = Sequences.of(observed)
        try:
            alignments = self._network.align_all(sequences, threads=1)
        except ImpossibleSequence as error:
            raise DataError(f"sequence {group[error.index].name!r}: {error}{self._note}") from None
        states = Sequences.of([alignment.states for alignment in alignments]).values
        runs = Runs.of(self._hmm.label_numbers[states], sequences.bounds)
        scores = iter(self._hmm.mean_posteriors(sequences, runs, threads=1).tolist())
        return [
            (record, self._features(record.name, alignment, its_edges, scores))
            for record, alignment, its_edges in zip(group, alignments, edges, strict=True)
        ]

    def _features(
        self, name: str, alignment: Alignment, edges: np.ndarray | None, scores: Iterator[float]
    ) -> list[Feature]:
        cuts = [0, *(segment.end for segment in alignment.segments)]
        if edges is not None:
            cuts = _kept_apart(name, edges[cuts]).tolist()
        rows = zip(alignment.segments, pairwise(cuts), strict=True)
        return [
            label_feature(
                name, f"segment{rank}", label, *span, next(scores),
                self._types, {"branch": branch} if branch else {},
            )
            for rank, ((label, _, _, branch), span) in enumerate(rows, 1)
        ]  # fmt: skip


def _kept_apart(name: str, cuts: np.ndarray) -> np.ndarray:
    """Give every segment a base, for an observation may cover none."""
    ranks = np.arange(len(cuts))
    spare = cuts[-1] - ranks[-1]
    if spare < 0:
        raise DataError(f"sequence {name!r}: the pattern cannot fit: it has more labels than bases")
    return np.minimum(np.maximum.accumulate(cuts - ranks), spare) + ranks
