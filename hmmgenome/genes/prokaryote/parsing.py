"""The best parse of some pieces, as genes with their posteriors."""

import numpy as np

from hmmgenome.genes.gene import Gene
from hmmgenome.genes.prokaryote.clues import Clues
from hmmgenome.genes.prokaryote.evidence import Evidence
from hmmgenome.genes.prokaryote.grammar import GAP_SHAPE, gene_grammar
from hmmgenome.genes.prokaryote.pieces import Piece
from hmmgenome.genes.prokaryote.scorer import Scorer
from hmmgenome.genes.prokaryote.signals import UPSTREAM
from hmmgenome.lattice import forward_backward, viterbi
from hmmgenome.sequence.genetic_code import CODONS

_THRESHOLD = 0.35  # under a half, as a missed gene costs users more than a doubtful one
_SHORT_THRESHOLD = 0.28  # lower still, as the annotations that taught the model omit short genes
_START_WEIGHT = 0.1  # a right start is worth this share of a right gene
_IMPLAUSIBLE = 0.005  # no gene gets a start this unlikely, even to make room for a neighbour
_OVERLAP_RULES = gene_grammar(np.zeros(GAP_SHAPE))


def parse(scorer: Scorer, pieces: list[Piece], clues: Clues) -> list[list[Gene]]:
    """Return the genes of each piece.

    Viterbi runs on the posteriors, so that a gene is not lost for having several good starts.
    """
    evidence = Evidence(pieces, scorer)
    candidates, lattice = evidence.candidates, evidence.lattice
    sites = lattice.sites(evidence.scores(scorer) + clues.support(candidates, pieces))
    posteriors = forward_backward(scorer.grammar, sites).sites[lattice.places]
    stop_posteriors = np.minimum(np.bincount(candidates.owners, posteriors), 1)
    thresholds = np.where(evidence.short, _SHORT_THRESHOLD, _THRESHOLD)
    gains = (stop_posteriors - thresholds)[candidates.owners] + _START_WEIGHT * posteriors
    gains[(gains <= 0) | (posteriors < _IMPLAUSIBLE)] = -np.inf
    path = viterbi(_OVERLAP_RULES, lattice.sites(gains)).path
    chosen = np.flatnonzero(np.isin(lattice.places, path))
    chosen = chosen[np.argsort(lattice.left[chosen], kind="stable")]
    owners = candidates.owners[chosen]
    frames = candidates.frames[owners]
    offsets = np.array([piece.offset for piece in pieces]) - candidates.strands.pieces[:, 0]
    typical = candidates.coding_scores(scorer.pairs)[chosen] >= evidence.generic_scores[chosen]
    columns = (
        frames["piece"],
        lattice.left[chosen] + offsets[frames["piece"]],
        lattice.right[chosen] + offsets[frames["piece"]],
        lattice.reverse[chosen],
        evidence.has_start[chosen],
        frames["end"] > frames["stop"],
        stop_posteriors[owners],
        np.minimum(posteriors[chosen], 1).round(4),
        evidence.context[UPSTREAM, chosen],
        typical,
    )
    genes: list[list[Gene]] = [[] for _ in pieces]
    for piece, left, right, reverse, has_start, has_stop, stop, start, codon, usual in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        attributes: dict[str, str | int | float] = {"transl_table": scorer.species.table}
        if has_start:
            attributes["start_codon"] = CODONS[codon]
        attributes["start_probability"] = start
        attributes["gene_class"] = "typical" if usual else "atypical"
        genes[piece].append(
            Gene(
                pieces[piece].sequence,
                "-" if reverse else "+",
                ((left, right),),
                has_start,
                has_stop,
                probability=stop,
                attributes=attributes,
            )
        )
    return genes
