"""Labelled lattices, with the evidence that self-training gives in each kind of use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.prokaryote.classes import ContigClass, classify
from hmmgenome.genes.prokaryote.clues import Clues
from hmmgenome.genes.prokaryote.evidence import Evidence
from hmmgenome.genes.prokaryote.fitting import fit, sample_gc, training_sample
from hmmgenome.genes.prokaryote.grammar import GeneLattice
from hmmgenome.genes.prokaryote.network import Inputs
from hmmgenome.genes.prokaryote.parameters import Generic
from hmmgenome.genes.prokaryote.pieces import Piece, batches, gap_free, gc_content, sample_pieces
from hmmgenome.genes.prokaryote.scorer import Scorer
from hmmgenome.genes.prokaryote.strands import Floats, Integers, Singles
from hmmgenome.sequence.genome import Entry, Genome
from scripts.prokaryote_model.labels import Labeller, Labels
from scripts.prokaryote_model.references import Reference

_BATCH = 250_000
_FRAGMENTS = (3_000,) * 10 + (15_000,) * 4 + (60_000,) * 2  # from each genome, like plasmids
_JUNK = (2_000, 20_000)  # from each genome, shuffled
_CONTIGS = (600, 1_500, 3_000, 6_000)  # the lengths in a made-up metagenome
_CONTIG_BASES = 800_000  # from each genome
_LARGE = 500_000  # smaller genomes give no fragments


class Table(NamedTuple):
    names: tuple[str, ...]
    values: Singles  # [candidate, input]


@dataclass(frozen=True)
class Example:
    frames: Table
    starts: Table
    owners: Integers
    lattice: GeneLattice
    short: NDArray[np.bool_]  # for each start
    own_short: np.float32
    own_gaps: Floats
    labels: Labels


def genome_examples(generic: Generic, reference: Reference, label: Labeller) -> list[Example]:
    """Train on the whole genome, and on each of some fragments."""
    genome, table = reference.genome, reference.table
    scorer = _self_trained(generic, ContigClass(table, sample_gc(genome)), training_sample(genome))
    whole = sample_pieces(genome, genome.length, _BATCH // 2)
    examples = list(_examples(scorer, whole, label))
    if genome.length > _LARGE:
        random = np.random.default_rng(0)
        for piece in _cut(reference, _FRAGMENTS, random) + _junk(reference, random):
            group = ContigClass(table, gc_content([piece.letters]))
            examples += _examples(_self_trained(generic, group, [piece]), [piece], label)
    return examples


def mixture_examples(
    generic: Generic, references: Sequence[Reference], label: Labeller
) -> list[Example]:
    """Train on contigs of all the genomes together."""
    random = np.random.default_rng(0)
    groups: dict[ContigClass, list[Piece]] = {}
    for reference in references:
        copies = min(_CONTIG_BASES, reference.genome.length) // sum(_CONTIGS)
        pieces = _cut(reference, _CONTIGS * copies, random) + _junk(reference, random)
        records = Genome.of(Entry(piece.sequence, piece.letters) for piece in pieces).records
        for piece, group in zip(pieces, classify(generic, records, reference.table), strict=True):
            groups.setdefault(group, []).append(piece)
    return [
        example
        for group, pieces in groups.items()
        for example in _examples(_self_trained(generic, group, pieces, True), pieces, label)
    ]


def _self_trained(
    generic: Generic, group: ContigClass, sample: list[Piece], mixed: bool = False
) -> Scorer:
    training = fit(generic, generic.species(*group), sample, Clues(), mixed, threads=1)
    return Scorer(generic, training.model, mixed)


def _examples(scorer: Scorer, sample: Sequence[Piece], label: Labeller) -> Iterator[Example]:
    for pieces in batches(sample, lambda piece: len(piece.letters), _BATCH):
        evidence = Evidence(pieces, scorer)
        (frames, starts), owners = evidence.inputs(scorer), evidence.candidates.owners
        yield Example(
            _table(frames, len(evidence.candidates.frames)),
            _table(starts, len(owners)),
            owners,
            evidence.lattice,
            evidence.short[owners],
            scorer.own_short,
            scorer.own_gaps,
            label(evidence, pieces),
        )


def _table(inputs: Inputs, count: int) -> Table:
    columns = [np.broadcast_to(values, count) for values in inputs.values()]
    return Table(tuple(inputs), np.stack(columns, axis=1, dtype=np.float32))


def _cut(reference: Reference, lengths: Sequence[int], random: np.random.Generator) -> list[Piece]:
    """Return stretches of these lengths from random places."""
    records = reference.genome.records
    chances = np.array([record.length for record in records]) / reference.genome.length
    pieces = []
    for length in lengths:
        record = records[random.choice(len(records), p=chances)]
        start = int(random.integers(max(record.length - length, 1)))
        found = gap_free(record.name, start, record.letters(start, start + length))
        pieces.append(max(found, key=lambda piece: len(piece.letters)))
    return pieces


def _junk(reference: Reference, random: np.random.Generator) -> list[Piece]:
    """Return shuffled stretches, which teach that a sequence need not hold any gene."""
    return [
        Piece("shuffled", 0, random.permutation(np.frombuffer(piece.letters, np.uint8)).tobytes())
        for piece in _cut(reference, _JUNK, random)
    ]
