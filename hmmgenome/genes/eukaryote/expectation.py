"""Baum-Welch's expectation step on a batch of stretches of DNA."""

import numpy as np

from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote import kernels
from hmmgenome.genes.eukaryote.candidates import find_candidates
from hmmgenome.genes.eukaryote.credibility import CredibilityTest
from hmmgenome.genes.eukaryote.kernels import INLET, POSITION, TYPE, UNLIKELY, Floats, Integers
from hmmgenome.genes.eukaryote.model import Tables, shapes
from hmmgenome.genes.eukaryote.scoring import Scorer
from hmmgenome.genes.eukaryote.strands import Strand, Strands
from hmmgenome.lattice import forward_backward


def expected_counts(
    strands: Strands, scorer: Scorer, test: CredibilityTest | None
) -> tuple[float, Tables]:
    """Return the log-odds of the stretches against having no genes, and the expected counts."""
    candidates = find_candidates(strands, scorer)
    lattice = test.prune(candidates, strands, scorer) if test else candidates.lattice
    posterior = forward_backward(scorer.grammar, lattice)
    counts = {name: np.zeros(shape) for name, shape in shapes(scorer.model.zones).items()}
    content = np.zeros((len(scorer.content), a.CHANNELS))
    genic = np.zeros((2, len(strands[0])), np.float32)
    for side, weights in enumerate(candidates.by_strand(posterior.sites)):
        strand, sites, inside = strands[side], candidates.sites[side], np.zeros(a.CHANNELS)
        kernels.count_content(
            strand.contexts, sites, scorer.kinds.channel, weights, inside, genic[side], content
        )
        likely = np.flatnonzero(weights > UNLIKELY)
        _count_signals(strand, scorer, sites[:, likely], weights[likely], counts)
    for side, strand in enumerate(strands):
        kernels.count_intergenic(strand.contexts, genic[side], genic[1 - side], content)
    plain, masked = content[1:].reshape(-1, 2, a.CONTENT_WORDS, a.CHANNELS).transpose(1, 0, 3, 2)
    plain[:, a.REPEAT] = masked[:, a.INTRON] + masked[:, a.INTERGENIC]
    counts["content"] = plain.clip(0)
    for index, (segment, lengths) in enumerate(zip(a.SEGMENTS, posterior.lengths, strict=True)):
        counts[segment.name] = np.append(lengths.table, [lengths.tail, lengths.excess])
        counts["segments"][index] = lengths.total
    return posterior.log_partition, counts


def _count_signals(
    strand: Strand, scorer: Scorer, sites: Integers, weights: Floats, counts: Tables
) -> None:
    for index, signal in enumerate(a.SIGNALS):
        chosen = sites[TYPE] == index
        positions, shares = sites[POSITION, chosen], weights[chosen]
        kernels.count_signal(strand.words, positions - signal.before, shares, counts[signal.name])
        if index == a.DONOR:
            frames = scorer.kinds.channel[sites[INLET, chosen]]
            counts["phases"] += np.bincount((positions - frames) % 3, shares, 3)
        elif index == a.ACCEPTOR:
            tables = counts["branch_motif"], counts["branch_place"]
            kernels.count_branch(strand.words, positions, shares, *scorer.branch, *tables)
