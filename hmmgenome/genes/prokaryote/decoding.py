"""Genes from a model. What a record gets depends on nothing but the model and that record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from hmmgenome.core.threads import ordered_map
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.prokaryote.classes import ContigClass, classify
from hmmgenome.genes.prokaryote.clues import Clues
from hmmgenome.genes.prokaryote.detection import detect_table
from hmmgenome.genes.prokaryote.fitting import fit, sample_gc, training_sample
from hmmgenome.genes.prokaryote.model import ProkaryoteModel
from hmmgenome.genes.prokaryote.parsing import parse
from hmmgenome.genes.prokaryote.pieces import BATCH, Piece, batches, gap_free
from hmmgenome.genes.prokaryote.scorer import Scorer
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome, Record

_CONTEXT = 12_000  # bases parsed beyond each end of a stretch; a parse forgets within a few genes
_WIDEST_CONTEXT = 1_000_000  # far beyond the longest known gene
_MOST_TURNS = 4  # of context on a small circle
_SELF_SUFFICIENT = 200_000  # a metagenome's contig this long trains its own model
_MIXED_BATCH = 4 * BATCH  # it is split among the classes of contig


class _Stretch(NamedTuple):
    """A part of a record. It owns the genes whose left end it holds."""

    record: Record
    start: int
    end: int

    def span(self, context: int) -> tuple[int, int]:
        if self.record.circular:
            context = min(context, _MOST_TURNS * self.record.length)
            return self.start - context, self.end + context
        return max(self.start - context, 0), min(self.end + context, self.record.length)

    def pieces(self, context: int) -> list[Piece]:
        (start, end), record = self.span(context), self.record
        turns = range(start - start % record.length, end, record.length)
        letters = b"".join(record.letters(start - turn, end - turn) for turn in turns)
        return gap_free(record.name, start, letters)


def decode(
    model: ProkaryoteModel,
    records: Iterable[Record],
    *,
    hints: Sequence[Feature] = (),
    threads: int | None = None,
) -> Iterator[tuple[Record, list[Gene]]]:
    """Yield each record with its genes, in order of their left ends."""
    clues = Clues(hints=hints)
    if not model.mixed:
        return _decode(Scorer(model.generic, model.species[0], False), records, clues, threads)
    groups = batches(records, lambda record: record.length, _MIXED_BATCH)
    return chain.from_iterable(ordered_map(_Mixture(model, clues).decode, groups, threads))


class _Mixture:
    """Gives each contig of a metagenome the scorer that suits it."""

    def __init__(self, model: ProkaryoteModel, clues: Clues) -> None:
        self._generic, self._clues = model.generic, clues
        self._table = None if model.table_varies else model.table
        self._scorers = {
            ContigClass(species.table, species.gc): Scorer(model.generic, species, True)
            for species in model.species
        }

    def decode(self, records: list[Record]) -> list[tuple[Record, list[Gene]]]:
        members = defaultdict(list)
        classes = classify(self._generic, records, self._table)
        for record, group in zip(records, classes, strict=True):
            members[self._scorer(record, group)].append(record)
        genes: dict[Record, list[Gene]] = {}
        for scorer, some in members.items():
            genes.update(_decode(scorer, some, self._clues, threads=1))
        return [(record, genes.get(record, [])) for record in records]

    def _scorer(self, record: Record, group: ContigClass) -> Scorer:
        generic = self._generic
        if record.length >= _SELF_SUFFICIENT:
            alone = Genome((record,))
            table = self._table or detect_table(generic, alone)[0]
            prior = generic.species(table, sample_gc(alone))
            training = fit(generic, prior, training_sample(alone), self._clues, False, threads=1)
            return Scorer(generic, training.model, False)
        if group not in self._scorers:
            self._scorers[group] = Scorer(generic, generic.species(*group), True)
        return self._scorers[group]


def _decode(
    scorer: Scorer, records: Iterable[Record], clues: Clues, threads: int | None
) -> Iterator[tuple[Record, list[Gene]]]:
    def solve(group: list[_Stretch]) -> list[tuple[_Stretch, list[Gene]]]:
        return list(zip(group, _owned_genes(scorer, group, clues, _CONTEXT), strict=True))

    stretches = (
        _Stretch(record, at, min(at + BATCH, record.length))
        for record in records
        for at in range(0, record.length, BATCH)
    )
    groups = batches(stretches, lambda stretch: stretch.end - stretch.start)
    results = chain.from_iterable(ordered_map(solve, groups, threads))
    for record, parts in groupby(results, lambda result: result[0].record):
        yield record, [gene for _, genes in parts for gene in genes]


def _owned_genes(
    scorer: Scorer, stretches: list[_Stretch], clues: Clues, context: int
) -> Iterator[list[Gene]]:
    """Yield each stretch's genes. One that a giant gene reaches out of is parsed again."""
    pieces = [stretch.pieces(context) for stretch in stretches]
    parsed = iter(parse(scorer, list(chain.from_iterable(pieces)), clues))
    for stretch, own_pieces in zip(stretches, pieces, strict=True):
        record, start, end = stretch
        near = [
            gene
            for _ in own_pieces
            for gene in next(parsed)
            if gene.start < end and gene.end > start and gene.coding_length <= record.length
        ]
        if context < _WIDEST_CONTEXT and any(
            gene.start < start - context // 2 or gene.end > end + context // 2 for gene in near
        ):
            yield from _owned_genes(scorer, [stretch], clues, 4 * context)
        else:
            yield [gene for gene in near if gene.start >= start]
