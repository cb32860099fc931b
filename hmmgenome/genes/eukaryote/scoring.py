"""A model's frequencies as the log-odds that the lattice adds up."""

from functools import reduce

import numpy as np

from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.estimation import both_strands, conditional, mean_lengths, shortened
from hmmgenome.genes.eukaryote.grammar import kinds, spliced_grammar
from hmmgenome.genes.eukaryote.kernels import Floats, Singles
from hmmgenome.genes.eukaryote.model import EukaryoteModel, Tables
from hmmgenome.genes.eukaryote.weights import Weights
from hmmgenome.lattice import Duration, LengthCounts

# Beside a short exon a window reaches into DNA of another kind, where a word that the exon forbids
# is no surprise and must not count as evidence.
_LEAST_EXPECTED = 0.05


class Scorer:
    """Content is scored against intergenic DNA, and a signal against the content it lies in."""

    def __init__(self, model: EukaryoteModel, weights: Weights) -> None:
        self.model, self.weights, self.kinds = model, weights, kinds(model.table)
        frequencies = model.frequencies
        trimers = shortened(frequencies["content"].mean(0), a.SIGNAL_WORDS)
        self.content = _content_table(frequencies["content"], weights)
        self.signals = [
            _signal_table(frequencies[signal.name], trimers, index, weights)
            for index, signal in enumerate(a.SIGNALS)
        ]
        self.branch = (
            _branch_odds(frequencies["branch_motif"], trimers[a.INTRON]),
            frequencies["branch_place"].astype(np.float32),
        )
        self.phases = np.log(3 * frequencies["phases"])
        self.mean_lengths = mean_lengths(frequencies)
        durations = _durations(frequencies, weights)
        choices = _choices(frequencies["segments"], weights)
        self.grammar = spliced_grammar(model.table, durations, choices.tolist())


def _durations(frequencies: Tables, weights: Weights) -> list[Duration]:
    tables = (frequencies[part.name] for part in a.SEGMENTS)
    counts = [LengthCounts(shares[:-2], *shares[-2:]) for shares in tables]
    intron, gap = counts[a.SPLICED], counts[a.TANDEM]
    # An intron that grew more cheaply than a gap would bridge every stretch without genes.
    excess = min(weights.intron_reach * intron.excess, intron.tail * gap.excess / gap.tail)
    counts[a.SPLICED] = intron._replace(excess=excess)
    return list(map(Duration.from_counts, (part.shortest for part in a.SEGMENTS), counts))


def _choices(uses: Floats, weights: Weights) -> Floats:
    """Return the log weight of choosing each segment from among its alternatives."""
    chances = np.ones(len(uses))
    for alternatives in ([a.SINGLE, a.INITIAL], [a.INTERNAL, a.FINAL]):
        chances[alternatives] = uses[alternatives] / uses[alternatives].sum()
    chances[a.SINGLE] *= 3  # a whole gene has only every third length open to it,
    chances[a.FINAL] *= 3  # as has an exon that completes one
    chances[a.TANDEM] = uses[a.TANDEM] / uses[a.TANDEM :].sum()
    chances[[a.CONVERGENT, a.DIVERGENT]] = uses[a.CONVERGENT :].sum() / uses[a.TANDEM :].sum()
    choices = np.log(chances)
    choices[a.SPLICED] += weights.per_intron
    choices[a.TANDEM :] += weights.per_gene
    return choices


def _content_table(content: Floats, weights: Weights) -> Singles:
    """Return [row, channel]. Row 0 is for ambiguous bases; the rest go by zone, mask and word."""
    logs = np.log(conditional(content))
    # What coding DNA has in any frame, its composition, is also found outside genes.
    frameless = np.log(conditional(both_strands(content[:, : a.INTRON].mean(1))))
    frame = weights.frame * (logs[:, : a.INTRON] - frameless[:, None]) + weights.per_coding_base
    plain, masked = np.zeros((2, len(content), a.INTERGENIC, a.CONTENT_WORDS))
    for table, background in ((plain, a.INTERGENIC), (masked, a.REPEAT)):
        table[:, : a.INTRON] = (
            frame + weights.composition * (frameless - logs[:, background])[:, None]
        )
    plain[:, a.INTRON] = weights.intron * (logs[:, a.INTRON] - logs[:, a.INTERGENIC])
    masked[:, : a.INTRON] += weights.per_masked_base
    return content_rows(plain, masked)


def content_rows(plain: Floats, masked: Floats) -> Singles:
    """Lay out two tables of [zone, channel, word] in the rows that bases refer to."""
    rows = np.stack([plain, masked], 1).swapaxes(2, 3).reshape(-1, a.INTERGENIC)
    return np.pad(rows, ((1, 0), (0, 0))).astype(np.float32, order="C")


def _signal_table(frequencies: Floats, trimers: Floats, index: int, weights: Weights) -> Singles:
    signal = a.SIGNALS[index]
    column = np.arange(signal.width) - signal.before
    in_exon = (column >= 0) == (index in (a.START, a.ACCEPTOR))
    if index in (a.START, a.STOP):
        around = np.where(in_exon[:, None], trimers[column % 3], trimers[a.INTERGENIC])
    else:
        around = np.where(in_exon[:, None], trimers[: a.INTRON].mean(0), trimers[a.INTRON])
    core = weights.start if index == a.START else 1.0
    flank = weights.acceptor_flank if index == a.ACCEPTOR else weights.other_flanks
    trust = np.where((signal.core[0] <= column) & (column < signal.core[1]), core, flank)
    odds = conditional(frequencies) / conditional(around).clip(_LEAST_EXPECTED)
    return (trust[:, None] * np.log(odds)).astype(np.float32)


def _branch_odds(motif: Floats, intron: Floats) -> Singles:
    """Return the odds of each word under the motif, against an order-2 chain of intron DNA."""
    background, step = intron, conditional(intron)
    while len(background) < 4**a.BRANCH_WIDTH:
        background = np.repeat(background, 4) * np.tile(step, len(background) // 16)
    return (reduce(np.multiply.outer, motif).ravel() / background).astype(np.float32)
