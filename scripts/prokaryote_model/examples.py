"""Labelled lattices, with the evidence that self-training gives in each kind of use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hmmgenome.genes.prokaryote.classes import classify
from hmmgenome.genes.prokaryote.clues import Clues
from hmmgenome.genes.prokaryote.evidence import Evidence, Inputs, Scorer
from hmmgenome.genes.prokaryote.fitting import fit, sample_gc, training_sample
from hmmgenome.genes.prokaryote.grammar import GeneLattice
from hmmgenome.genes.prokaryote.parameters import Generic
from hmmgenome.genes.prokaryote.pieces import Piece, batches, gap_free, gc_content
from hmmgenome.genes.prokaryote.strands import Floats, Integers, Singles
from hmmgenome.sequence.genome import Entry, Genome
from scripts.prokaryote_model.references import Reference

_BATCH = 250_000
_FRAGMENTS = {3_000: 20, 15_000: 4, 60_000: 2}  # length: how many from each genome
_CONTIGS = (600, 1_500, 3_000, 6_000)  # the lengths in a made-up metagenome
_CONTIG_BASES = 600_000  # from each genome

# A reference is wrong now and then. These are the log-odds, in nats, that it is right.
_GENE_TRUST = 9.0
_ABSENCE_TRUST = 6.0
_VERIFIED_TRUST = 8.0


@dataclass(frozen=True)
class Example:
    """`truth` is added to the scores to get the lattice that knows the reference."""

    frame_names: tuple[str, ...]
    frame_inputs: Singles  # [frame, input]
    start_names: tuple[str, ...]
    start_inputs: Singles  # [start, input]
    owners: Integers
    lattice: GeneLattice
    own_gaps: Floats
    truth: Floats


class Labeller:
    def __init__(self, references: Sequence[Reference]) -> None:
        self._genes = Clues(gene for reference in references for gene in reference.genes)
        self._verified = Clues(gene for reference in references for gene in reference.verified)
        self._trust = {record.name: r.start_trust for r in references for record in r.genome}

    def examples(self, scorer: Scorer, sample: Sequence[Piece]) -> Iterator[Example]:
        for pieces in batches(sample, lambda piece: len(piece.letters), _BATCH):
            evidence = Evidence(pieces, scorer)
            candidates, owners = evidence.candidates, evidence.owners
            is_gene, is_start = self._genes.match(candidates, pieces)
            trust = np.array([self._trust[p.sequence] for p in pieces])[candidates.frames["piece"]]
            trust[self._verified.match(candidates, pieces)[0] > 0] = _VERIFIED_TRUST
            truth = np.where(
                is_gene[owners], _GENE_TRUST - trust[owners] * (is_start == 0), -_ABSENCE_TRUST
            )
            frames, starts = evidence.inputs(scorer)
            yield Example(
                tuple(frames),
                _matrix(frames, len(candidates.frames)),
                tuple(starts),
                _matrix(starts, len(owners)),
                owners,
                evidence.lattice,
                scorer.own_gaps,
                truth,
            )


def _matrix(inputs: Inputs, count: int) -> Singles:
    return np.stack([np.broadcast_to(v, count) for v in inputs.values()], axis=1, dtype=np.float32)


def _self_trained(
    generic: Generic, table: int, gc: float, sample: list[Piece], mixed: bool
) -> Scorer:
    prior = generic.species(table, gc)
    return Scorer(generic, fit(generic, prior, sample, Clues(), mixed, 1).model, mixed)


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


def genome_examples(generic: Generic, reference: Reference) -> list[Example]:
    """Train on the whole genome, and on fragments the size of plasmids and phages."""
    labeller, genome, table = Labeller([reference]), reference.genome, reference.table
    sample = training_sample(genome)
    scorer = _self_trained(generic, table, sample_gc(genome), sample, False)
    examples = list(labeller.examples(scorer, sample))
    lengths = [length for length, count in _FRAGMENTS.items() for _ in range(count)]
    for piece in (
        _cut(reference, lengths, np.random.default_rng(0)) if genome.length > 500_000 else ()
    ):
        scorer = _self_trained(generic, table, gc_content([piece.letters]), [piece], False)
        examples += labeller.examples(scorer, [piece])
    return examples


def mixture_examples(generic: Generic, references: Sequence[Reference]) -> list[Example]:
    """Train on contigs of all the genomes together."""
    random, labeller = np.random.default_rng(0), Labeller(references)
    groups: dict[tuple[int, float], list[Piece]] = {}
    for reference in references:
        copies = min(_CONTIG_BASES, reference.genome.length) // sum(_CONTIGS)
        pieces = _cut(reference, _CONTIGS * copies, random)
        records = Genome.of(Entry("", piece.letters) for piece in pieces).records
        for piece, group in zip(pieces, classify(generic, records, reference.table), strict=True):
            groups.setdefault(group, []).append(piece)
    return [
        example
        for group, pieces in groups.items()
        for example in labeller.examples(_self_trained(generic, *group, pieces, True), pieces)
    ]
