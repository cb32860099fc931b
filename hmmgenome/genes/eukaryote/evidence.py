"""What is known beyond the sequence: hints, or a whole annotation."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.spans import Spans
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.sampling import Window

_HINT_BONUS = 3.0  # nats for a site with one alignment behind it
_SUPPORT_BONUS, _FULL_SUPPORT = 0.5, 100  # nats per e-fold more alignments, up to this many
_CERTAIN = 100.0
_CODING = len(a.SIGNALS)  # the type of a clue that a stretch is coding


class Evidence(NamedTuple):
    """Clues on one strand. If `exclusive`, no other site is a candidate."""

    positions: list[NDArray[np.int64]]  # [signal]
    bonuses: list[NDArray[np.float64]]  # [signal]
    coding: Spans
    exclusive: bool


class _Clue(NamedTuple):
    sequence: str
    strand: str
    type: int
    start: int
    end: int


class Guide:
    """Clues about a whole genome, dealt out window by window."""

    def __init__(self, bonuses: dict[_Clue, float], exclusive: bool = False) -> None:
        rows = defaultdict(list)
        for clue, bonus in bonuses.items():
            rows[clue.sequence, clue.strand].append((clue.type, clue.start, clue.end, bonus))
        self._rows = {place: np.array(some) for place, some in rows.items()}
        self._exclusive = exclusive

    @classmethod
    def of_hints(cls, hints: Iterable[Feature]) -> "Guide":
        """A hint without a strand serves both; only one will have the right bases there."""
        support: Counter[_Clue] = Counter()
        for hint in hints:
            for strand in hint.strand if hint.strand in ("+", "-") else "+-":
                for clue in _hinted(hint, strand):
                    support[_Clue(hint.sequence, strand, *clue)] += int(
                        hint.attributes.get("mult", 1)
                    )
        return cls(
            {
                clue: _HINT_BONUS + _SUPPORT_BONUS * log(min(count, _FULL_SUPPORT))
                for clue, count in support.items()
            }
        )

    @classmethod
    def of_genes(cls, genes: Iterable[Gene], exclusive: bool) -> "Guide":
        bonuses = {}
        for gene in genes:
            ends = [end for part in gene.parts for end in part][:: 1 if gene.strand == "+" else -1]
            ends[-1] -= 3 if gene.strand == "+" else -3
            types = [a.START, *[a.DONOR, a.ACCEPTOR] * (len(gene.parts) - 1), a.STOP]
            for signal, position in zip(types, ends, strict=True):
                bonuses[_Clue(gene.sequence, gene.strand, signal, position, position)] = _CERTAIN
        return cls(bonuses, exclusive)

    def evidence(
        self, windows: Sequence[Window], stretches: Spans, strand: str, length: int
    ) -> Evidence:
        """Return the clues on one strand of windows that lie at `stretches` within `length`."""
        placed = [np.empty((0, 4))]
        for window, start in zip(windows, stretches[:, 0].tolist(), strict=True):
            if (rows := self._rows.get((window.record.name, strand))) is not None:
                rows = rows[(rows[:, 2] >= window.start) & (rows[:, 1] <= window.end)]
                rows[:, 1:3] = rows[:, 1:3].clip(window.start, window.end) + start - window.start
                placed.append(rows)
        rows = np.vstack(placed)
        spans = rows[:, 1:3].astype(np.int64)
        spans = spans if strand == "+" else length - spans[:, ::-1]
        by_type = [rows[:, 0] == signal for signal in range(len(a.SIGNALS))]
        return Evidence(
            [spans[chosen, 0] for chosen in by_type],
            [rows[chosen, 3] for chosen in by_type],
            spans[rows[:, 0] == _CODING],
            self._exclusive,
        )


def _hinted(hint: Feature, strand: str) -> Iterator[tuple[int, int, int]]:
    """Yield the type, start and end of each clue in a hint."""
    upstream, downstream = (hint.start, hint.end) if strand == "+" else (hint.end, hint.start)
    if hint.type in ("intron", "dss"):
        yield a.DONOR, upstream, upstream
    if hint.type in ("intron", "ass"):
        yield a.ACCEPTOR, downstream, downstream
    if hint.type in ("start", "stop"):
        yield a.START if hint.type == "start" else a.STOP, upstream, upstream
    if hint.type in ("CDS", "CDSpart"):
        yield _CODING, hint.start, hint.end
