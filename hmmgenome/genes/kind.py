"""Telling a prokaryote from a eukaryote, by how a sample reads under the prokaryotic grammar.

Prokaryotes pack their genes, often end to end on one strand, and have few simple repeats. Any one
of these fails somewhere, so the sample is compared on all of them with several sorts of genome.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmgenome.genes.model import Kind
from hmmgenome.genes.prokaryote.clues import Clues
from hmmgenome.genes.prokaryote.detection import detect_table
from hmmgenome.genes.prokaryote.fitting import seed
from hmmgenome.genes.prokaryote.model import bundled_generic
from hmmgenome.genes.prokaryote.parsing import parse
from hmmgenome.genes.prokaryote.pieces import Piece, gc_content, sample_pieces
from hmmgenome.genes.prokaryote.scorer import Scorer
from hmmgenome.sequence.alphabet import encode
from hmmgenome.sequence.genome import Genome

_SAMPLE = 200_000
_WINDOW = 12_500
_SURE = 0.9  # doubtful genes are what a eukaryote's exons look like, so they do not count
_READ = 400  # bases; shorter stretches are taken for unassembled reads
_COUPLED_GAPS = range(-8, 20)  # so near that one ribosome reads both genes
_SIMPLE_REPEAT = b"\1" * 10  # bases in a row that equal the one two before
_MOST_REPEATS = 0.5  # per kb; more say nothing more


class Traits(NamedTuple):
    coding: float  # share of the bases
    genes: float  # per kb
    coupled: float  # share of neighbours that lie end to end on one strand
    opposed: float  # share of neighbours on opposite strands
    repeats: float  # per kb


class _Sort(NamedTuple):
    kind: Kind
    name: str
    commonness: float  # nats, which decide when there is little sequence
    traits: Traits


_SORTS = (
    _Sort("prokaryote", "a prokaryote", 1.5, Traits(0.86, 0.86, 0.26, 0.29, 0.005)),
    _Sort(
        "prokaryote", "a prokaryote with few operons", 1.0, Traits(0.79, 0.74, 0.11, 0.36, 0.005)
    ),
    _Sort("prokaryote", "a decaying prokaryote", -1.0, Traits(0.56, 0.54, 0.18, 0.33, 0.01)),
    _Sort("prokaryote", "a symbiont or a phage", 1.5, Traits(0.87, 1.00, 0.42, 0.14, 0.12)),
    _Sort("eukaryote", "a compact eukaryote", -1.5, Traits(0.80, 0.64, 0.03, 0.56, 0.04)),
    _Sort("eukaryote", "a eukaryote with few introns", 0.0, Traits(0.58, 0.32, 0.01, 0.50, 0.12)),
    _Sort("eukaryote", "a eukaryote with gene arrays", -1.5, Traits(0.50, 0.30, 0.01, 0.05, 0.50)),
    _Sort("eukaryote", "a eukaryote with many introns", 0.0, Traits(0.30, 0.27, 0.12, 0.32, 0.10)),
    _Sort("eukaryote", "a eukaryote with sparse genes", 0.0, Traits(0.06, 0.07, 0.05, 0.40, 0.30)),
)
"""Round figures for yeasts, fungi, plants, animals and ordinary prokaryotes were measured; the
others are estimates."""
_SPREAD = np.array(Traits(0.05, 0.06, 0.08, 0.05, 0.15))
"""How much the square root of each trait varies among the species of one sort."""


def detect_kind(genome: Genome, table: int | None) -> tuple[Kind, str]:
    """Return the genome's kind and the reason."""
    pieces = sample_pieces(genome, _SAMPLE, _WINDOW)
    bases = sum(len(piece.letters) for piece in pieces)
    if bases < _READ * sum(len(piece.letters) > 0 for piece in pieces) or not bases:
        return "prokaryote", f"stretches under {_READ} bases cannot show the kind, or hold introns"
    traits, neighbours = _measure(pieces, table or detect_table(bundled_generic(), genome)[0])
    sort = _nearest_sort(traits, bases, neighbours)
    reason = (
        f"{bases:,} sampled bases are most like {sort.name}: clear unspliced genes cover "
        f"{traits.coding:.0%}, at {traits.genes:.2f} per kb"
    )
    if neighbours:
        reason += (
            f", and of neighbouring pairs {traits.coupled:.0%} lie end to end and "
            f"{traits.opposed:.0%} on opposite strands"
        )
    return sort.kind, reason


def _nearest_sort(traits: Traits, bases: int, neighbours: int) -> _Sort:
    # Anscombe: the root of (a rate counted over n units + 3 / 8n) has a variance of 1 / 4n.
    units = np.array(Traits(bases / 600, bases / 500, neighbours, neighbours, bases / 1000))
    precision = 4 * units / (1 + 4 * units * _SPREAD**2)
    roots = np.sqrt(np.array([traits, *(sort.traits for sort in _SORTS)]) + 3 / (8 * units + 1))
    misfits = (roots[1:] - roots[0]) ** 2 @ precision / 2
    return _SORTS[int(np.argmin(misfits - [sort.commonness for sort in _SORTS]))]


def _measure(pieces: list[Piece], table: int) -> tuple[Traits, int]:
    """Return the traits, and the number of neighbouring pairs of genes."""
    generic = bundled_generic()
    species = generic.species(table, gc_content(piece.letters for piece in pieces))
    scorer = Scorer(generic, seed(Scorer(generic, species, True), pieces), True)
    parsed = [[g for g in some if g.probability > _SURE] for some in parse(scorer, pieces, Clues())]
    genes = [gene for some in parsed for gene in some]
    pairs = [pair for some in parsed for pair in pairwise(some)]
    tandem = [right.start - left.end for left, right in pairs if left.strand == right.strand]
    codes = encode(b"N".join(piece.letters for piece in pieces))
    kilobases = len(codes) / 1000
    traits = Traits(
        min(sum(gene.coding_length for gene in genes) / len(codes), 1),
        sum(gene.has_start + gene.has_stop for gene in genes) / 2 / kilobases,
        sum(gap in _COUPLED_GAPS for gap in tandem) / max(len(pairs), 1),
        (len(pairs) - len(tandem)) / max(len(pairs), 1),
        min((codes[2:] == codes[:-2]).tobytes().count(_SIMPLE_REPEAT) / kilobases, _MOST_REPEATS),
    )
    return traits, len(pairs)
