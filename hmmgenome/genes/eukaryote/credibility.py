"""Keeping self-training to credible genes.

Left alone, Baum-Welch learns whatever explains the sequence, and soon spells repeats and AT-rich
patches as chains of tiny exons. So each gene of the best parse is put to a test that training
cannot change: under the prior, does it read better in its own frame than in none, outside repeats?
"""

import numpy as np

from hmmgenome.core.runs import marked_runs
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote import kernels
from hmmgenome.genes.eukaryote.candidates import Candidates
from hmmgenome.genes.eukaryote.estimation import both_strands, conditional
from hmmgenome.genes.eukaryote.kernels import OUTLET, POSITION, TYPE, Floats
from hmmgenome.genes.eukaryote.scoring import Scorer, content_rows
from hmmgenome.genes.eukaryote.spans import flags
from hmmgenome.genes.eukaryote.strands import Strands
from hmmgenome.lattice import Sites, viterbi

_REPEATED_BASE = -0.1
_AROUND = 300  # bases beside a credible gene in which its ends may move


class CredibilityTest:
    """Passes a gene whose frame contrast, under the given content, comes to `least` nats."""

    def __init__(self, content: Floats, least: float) -> None:
        coding = content[:, : a.INTRON]
        frameless = conditional(both_strands(coding.mean(1, keepdims=True)))
        plain, masked = np.zeros((2, len(content), a.INTERGENIC, a.CONTENT_WORDS))
        plain[:, : a.INTRON] = np.log(conditional(coding) / frameless)
        masked[:, : a.INTRON] = _REPEATED_BASE
        self._contrast, self._least = content_rows(plain, masked), least

    def prune(self, candidates: Candidates, strands: Strands, scorer: Scorer) -> Sites:
        """Return the lattice with no sites but those in and beside credible genes."""
        lattice, channel = candidates.lattice, scorer.kinds.channel
        on_path = np.zeros(len(lattice.score), bool)
        on_path[viterbi(scorer.grammar, lattice).path] = True
        allowed = []
        for side, chosen in enumerate(candidates.by_strand(on_path)):
            strand, sites = strands[side], candidates.sites[side]
            path = np.ascontiguousarray(sites[:, chosen])
            scores = np.empty((2, path.shape[1]))
            kernels.score_content(strand.contexts, path, channel, self._contrast, scores)
            genes = marked_runs(channel[path[OUTLET]] != a.INTERGENIC)
            before = np.append(0, scores[0].cumsum())
            credible = genes[before[genes[:, 1] + 1] - before[genes[:, 0]] >= self._least]
            near = flags(path[POSITION][credible] + [-_AROUND, _AROUND], len(strand))
            allowed.append(near[sites[POSITION]] | (sites[TYPE] >= a.SOURCE))
        scores = np.where(candidates.merged(*allowed), lattice.score, -np.inf)
        return lattice._replace(score=scores)
