"""Genes from a model. What a record gets depends on nothing but the model and that record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from hmmgenome.core.threads import ordered_map
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.prokaryote.classes import ContigClass, classify
from hmmgenome.genes.prokaryote.clues import Clues
from hmmgenome.genes.prokaryote.fitting import fit, sample_gc, training_sample
from hmmgenome.genes.prokaryote.model import ProkaryoteModel
from hmmgenome.genes.prokaryote.parsing import parse
from hmmgenome.genes.prokaryote.pieces import BATCH, Piece, batches, gap_free
from hmmgenome.genes.prokaryote.scorer import Scorer
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome, Record

_CONTEXT = 12_000  # bases parsed beyond each end of a stretch; a parse forgets within a few genes
_WIDEST_CONTEXT = 1_000_000
_SELF_SUFFICIENT = 200_000  # a metagenome's contig this long trains its own model


class _Stretch(NamedTuple):
    """A part of a record. It owns the genes whose left end it holds."""

    record: Record
    start: int
    end: int
    scorer: Scorer | None = None

    def span(self, context: int) -> tuple[int, int]:
        if self.record.circular:
            context = min(context, 4 * self.record.length)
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
    decoder = _Decoder(model, Clues(hints=hints), threads)
    stretches = chain.from_iterable(map(decoder.cut, records))
    groups = batches(stretches, lambda stretch: stretch.end - stretch.start)
    results = chain.from_iterable(ordered_map(decoder.decode, groups, threads))
    for record, parts in groupby(results, lambda result: result[0]):
        yield record, [gene for _, genes in parts for gene in genes]


class _Decoder:
    def __init__(self, model: ProkaryoteModel, clues: Clues, threads: int | None) -> None:
        self._model, self._clues, self._threads = model, clues, threads
        self._table = None if model.table_varies else model.table
        self._scorers = {
            ContigClass(species.table, species.gc): Scorer(model.generic, species, model.mixed)
            for species in model.species
        }

    def cut(self, record: Record) -> list[_Stretch]:
        """Cut a record into stretches. Short contigs of a metagenome get their scorer in bulk."""
        scorer, generic = None, self._model.generic
        if not self._model.mixed:
            (scorer,) = self._scorers.values()
        elif record.length >= _SELF_SUFFICIENT:
            alone = Genome((record,))
            prior = generic.species(
                classify(generic, [record], self._table)[0].table, sample_gc(alone)
            )
            sample = training_sample(alone)
            species = fit(generic, prior, sample, self._clues, False, self._threads).model
            scorer = Scorer(generic, species, False)
        starts = range(0, record.length, BATCH)
        return [_Stretch(record, at, min(at + BATCH, record.length), scorer) for at in starts]

    def decode(self, stretches: list[_Stretch]) -> list[tuple[Record, list[Gene]]]:
        waiting = [stretch.record for stretch in stretches if stretch.scorer is None]
        classes = iter(classify(self._model.generic, waiting, self._table) if waiting else ())
        members = defaultdict(list)
        for index, stretch in enumerate(stretches):
            members[stretch.scorer or self._scorer(next(classes))].append(index)
        genes: dict[int, list[Gene]] = {}
        for scorer, indices in members.items():
            found = self._owned_genes(scorer, [stretches[i] for i in indices], _CONTEXT)
            genes.update(zip(indices, found, strict=True))
        return [(stretch.record, genes[index]) for index, stretch in enumerate(stretches)]

    def _scorer(self, group: ContigClass) -> Scorer:
        if group not in self._scorers:
            generic = self._model.generic
            self._scorers[group] = Scorer(generic, generic.species(*group), True)
        return self._scorers[group]

    def _owned_genes(
        self, scorer: Scorer, stretches: list[_Stretch], context: int
    ) -> Iterator[list[Gene]]:
        """Yield each stretch's genes. One that a giant gene reaches out of is parsed again."""
        pieces = [stretch.pieces(context) for stretch in stretches]
        parsed = iter(parse(scorer, list(chain.from_iterable(pieces)), self._clues))
        for stretch, own_pieces in zip(stretches, pieces, strict=True):
            record, start, end, _ = stretch
            near = [
                gene
                for _ in own_pieces
                for gene in next(parsed)
                if gene.start < end and gene.end > start and gene.coding_length <= record.length
            ]
            if context < _WIDEST_CONTEXT and any(
                gene.start < start - context // 2 or gene.end > end + context // 2 for gene in near
            ):
                yield from self._owned_genes(scorer, [stretch], 4 * context)
            else:
                yield [gene for gene in near if gene.start >= start]
