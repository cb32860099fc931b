"""The generic tables: trends of codon pairs with GC content, start signals and gaps."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.polynomial.polynomial import polyvander

from hmmgenome.genes.prokaryote.codes import stand_ins
from hmmgenome.genes.prokaryote.estimation import Counts, maximise, smooth, smooth_pairs
from hmmgenome.genes.prokaryote.grammar import CONVERGENT, DIVERGENT, GAP_BINS, GAP_SHAPE, TANDEM
from hmmgenome.genes.prokaryote.network import Network
from hmmgenome.genes.prokaryote.orfs import FLANK, SHORT_GENE
from hmmgenome.genes.prokaryote.parameters import Generic, Species, Starts
from hmmgenome.genes.prokaryote.pieces import gc_content
from hmmgenome.genes.prokaryote.signals import (
    MOTIFS,
    START_CONTEXT_SHAPE,
    STOP_CONTEXT_SHAPE,
    Motif,
)
from hmmgenome.genes.prokaryote.strands import BASES, GC_COUNT, UNKNOWN, Floats, Strands
from scripts.prokaryote_model.references import Reference

_SEEDS = {
    "ribosome_binding_site": ("NAAGGAGGT", 6),
    "pribnow_box": ("NNNTANAAT", 6),
    "tata_box": ("NNTTTAAAN", 22),
}
"""Each motif's textbook consensus and usual spacer, from which its training starts."""
_SEED_FIDELITY = 0.7
_GC_GROUPS = 3  # each genome's genes give this many points on a trend
_ENOUGH_CODONS = 50_000  # a point with this many has half of the full weight
_USAGE_RIDGE = np.array([0, 1e-3, 3e-4])
_PAIR_RIDGE = np.array([0.5, 0.1, 0.1])
_MOTIF_ROUNDS = 4
_LAST_BIN = 300  # bases over which the longest gaps are spread


def untaught() -> Generic:
    """Return a model that has seen no genome: flat tables, textbook motifs and sums of log-odds."""
    flat, gaps = np.zeros((3, 64, 64)), np.full(GAP_SHAPE, 1 / np.prod(GAP_SHAPE))
    starts = Starts(
        np.array([0.7, 0.2, 0.1]),
        np.ones(START_CONTEXT_SHAPE),
        {name: _seed(name) for name in MOTIFS},
        np.array([0.5, 0.1, 0.1, 0.3]),
    )
    return Generic(
        flat,
        flat,
        starts,
        np.ones(STOP_CONTEXT_SHAPE),
        gaps,
        np.array([0.1, 0.9]),
        _gap_weights(gaps),
        _linear({"own": 4.0, "generic": 2.0, "length": 1.0}, -10.8),
        _linear({"own_loss": 0.4, "own_codon": 1.0, "own_motifs": 0.8, "own_after_start": 0.5}, -2),
    )


def generic_tables(references: Sequence[Reference]) -> Generic:
    """Return a model whose networks only add up log-odds, which is enough to train from."""
    gc, coding, background = map(
        np.array, zip(*(p for r in references for p in _points(r)), strict=True)
    )
    sizes = coding.sum(axis=(1, 2))
    weights = sizes / (sizes + _ENOUGH_CODONS)
    species = [_species(reference) for reference in references]
    gaps = np.mean([s.gaps for s in species], axis=0)
    return replace(
        untaught(),
        coding_trend=_trend(gc, coding, weights),
        background_trend=_trend(gc, background, weights),
        starts=_average([s.starts for s in species]),
        stop_context=np.exp(np.mean([np.log(s.stop_context) for s in species], axis=0)),
        gaps=gaps,
        lengths=np.median([s.lengths for s in species], axis=0),
        gap_weights=_gap_weights(gaps),
    )


def _gap_weights(gaps: Floats) -> Floats:
    """Return the log density of each bin, raised so that a usual gap weighs about nothing."""
    return np.log(gaps / np.append(np.diff(GAP_BINS), _LAST_BIN)) + 4


def _linear(weights: dict[str, float], constant: float) -> Network:
    direct, one = np.float32(list(weights.values())), np.ones(1, np.float32)
    return Network(
        tuple(weights), direct, np.zeros((1, len(direct)), np.float32), one, one * constant
    )


def _trend(gc: Floats, counts: Floats, weights: Floats) -> Floats:
    """Fit codon usage as a parabola in GC, and the bias of pairs with firmer shrinkage."""
    usage = counts.sum(axis=1) + 0.5
    usage /= usage.sum(axis=1, keepdims=True)
    independent = usage[:, :, None] * usage[:, None, :]
    expected = independent * counts.sum(axis=(1, 2), keepdims=True)
    powers = polyvander(gc - 0.5, 2)

    def regress(values: Floats, trust: Floats, ridge: Floats) -> Floats:
        normal = np.einsum("pi,pj,pc->cij", powers, powers, trust) + np.diag(ridge)
        moments = np.einsum("pi,pc->ci", powers, trust * values)
        return np.linalg.solve(normal, moments[..., None])[..., 0].T

    single = regress(np.log(usage), np.outer(weights, np.ones(64)), _USAGE_RIDGE)
    bias = np.log((counts + 1) / (expected + 1)).reshape(len(gc), -1)
    trust = (expected / (expected + 10)).reshape(len(gc), -1)
    pairs = regress(bias, trust, _PAIR_RIDGE).reshape(-1, 64, 64)
    return pairs + single[:, :, None] + single[:, None, :]


@cache
def _points(reference: Reference) -> list[tuple[float, Floats, Floats]]:
    """Return GC, codon pairs and background for the genes of low, middle and high local GC."""
    records = {record.name: record for record in reference.genome}
    genes = reference.whole_genes
    around = [records[g.sequence].letters(g.start - FLANK, g.end + FLANK) for g in genes]
    order = np.argsort([gc_content([letters]) for letters in around], kind="stable")
    triplets, spans = _lay_out(reference)
    merge = np.eye(64)[stand_ins(reference.table)]
    points = []
    for group in np.array_split(order, _GC_GROUPS):
        background = Strands.of([around[i] for i in group]).hexamers()
        gc = background.sum(axis=0) @ GC_COUNT / background.sum() / 3
        points.append((gc, merge.T @ _codon_pairs(triplets, spans[group]) @ merge, background))
    return points


def _lay_out(reference: Reference) -> tuple[np.ndarray, np.ndarray]:
    """Return a genome's triplets, and the start and end of each whole gene among them."""
    strands = Strands.of([record.letters() for record in reference.genome])
    offsets = {r.name: low for r, (low, _) in zip(reference.genome, strands.pieces, strict=True)}
    genes = reference.whole_genes
    spans = np.array([np.add(gene.parts[0], offsets[gene.sequence]) for gene in genes])
    reverse = np.array([[gene.strand == "-"] for gene in genes])
    return strands.triplets, np.where(reverse, strands.size - spans[:, ::-1], spans)


def _codon_pairs(triplets: np.ndarray, spans: np.ndarray) -> Floats:
    places = np.concatenate([np.arange(start, end - 6, 3) for start, end in spans])
    counts = np.zeros((UNKNOWN + 1, UNKNOWN + 1))
    np.add.at(counts, (triplets[places], triplets[places + 3]), 1)
    return counts[:UNKNOWN, :UNKNOWN]


@cache
def _species(reference: Reference) -> Species:
    """Fit start signals and gaps to a genome's annotated genes."""
    triplets, spans = _lay_out(reference)
    gaps = np.zeros(GAP_SHAPE)
    genes = reference.whole_genes
    for left, right in pairwise(genes):
        if left.sequence == right.sequence and (gap := right.start - left.end) >= GAP_BINS[0]:
            pair = left.strand + right.strand
            orientation = {"+-": CONVERGENT, "-+": DIVERGENT}.get(pair, TANDEM)
            gaps[orientation, np.searchsorted(GAP_BINS, gap, "right") - 1] += 1
    pairs = _codon_pairs(triplets, spans)
    begins, ends = spans.T
    lengths = np.bincount(ends - begins >= SHORT_GENE, minlength=2).astype(float)
    weights = np.ones(len(spans))
    counts = Counts(len(spans), pairs, gaps, lengths, triplets, begins, ends - 3, weights)
    background = smooth_pairs(sum(point[2] for point in _points(reference)), np.ones((64, 64)))
    prior = species = replace(
        untaught().species(reference.table, 0.5),
        coding=smooth(pairs, np.ones((64, 64)), 100),
        background=background,
        gaps=gaps + 0.5,
    )
    for _ in range(_MOTIF_ROUNDS):
        species = maximise(species, prior, [counts])
    return species


def _seed(name: str) -> Motif:
    consensus, spacer = _SEEDS[name]
    columns = np.array([[base == letter for base in "ACGT"] for letter in consensus], float)
    columns = columns * (4 * _SEED_FIDELITY - 1) / 3 + (1 - _SEED_FIDELITY) / 3
    triplets = np.prod([columns[place::3, BASES[place]] for place in range(3)], axis=0)
    spacers = np.exp(-0.5 * ((np.arange(*MOTIFS[name]) - spacer) / 2.5) ** 2) + 0.02
    return Motif(triplets / triplets.sum(axis=1, keepdims=True), spacers / spacers.sum())


def _average(all_starts: list[Starts]) -> Starts:
    """Average over genomes. A motif is taken from those that use it, and kept near its seed."""
    shares = np.array([starts.shares for starts in all_starts])
    motifs = {}
    for name, use in zip(MOTIFS, shares.T, strict=False):
        found, seed = [starts.motifs[name] for starts in all_starts], _seed(name)
        triplets = np.average([motif.triplets for motif in found], axis=0, weights=use**2)
        spacers = np.average([motif.spacers for motif in found], axis=0, weights=use**2)
        motifs[name] = Motif((triplets + seed.triplets) / 2, (spacers + seed.spacers) / 2)
    return Starts(
        np.mean([starts.codons for starts in all_starts], axis=0),
        np.exp(np.mean([np.log(starts.context) for starts in all_starts], axis=0)),
        motifs,
        shares.mean(axis=0),
    )
