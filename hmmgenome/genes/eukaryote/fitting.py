"""Baum-Welch on a sample of windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from hmmgenome.core.threads import ordered_map
from hmmgenome.core.training import Training, baum_welch
from hmmgenome.genes.eukaryote.candidates import find_candidates
from hmmgenome.genes.eukaryote.credibility import CredibilityTest
from hmmgenome.genes.eukaryote.estimation import estimate
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.expectation import expected_counts
from hmmgenome.genes.eukaryote.model import EukaryoteModel, Tables
from hmmgenome.genes.eukaryote.scoring import Scorer
from hmmgenome.genes.eukaryote.strands import batches, read_strands
from hmmgenome.genes.eukaryote.weights import Weights
from hmmgenome.lattice import viterbi
from hmmgenome.sequence.sampling import Window

_TOLERANCE = 3e-5  # nats per base


@dataclass(frozen=True)
class Sample:
    """Windows to train on, what is known of them, and the test that genes must pass to count."""

    windows: Sequence[Window]
    guide: Guide
    test: CredibilityTest | None
    threads: int | None

    @property
    def bases(self) -> int:
        return sum(window.end - window.start for window in self.windows)

    def log_odds(self, model: EukaryoteModel, weights: Weights) -> float:
        """Return the log-odds of the sample's best parse against having no genes."""
        scorer = Scorer(model, weights)

        def best(batch: list[Window]) -> float:
            candidates = find_candidates(read_strands(batch, model, self.guide), scorer)
            return viterbi(scorer.grammar, candidates.lattice).log_weights.sum()

        return float(sum(ordered_map(best, batches(self.windows), self.threads)))

    def expect(self, model: EukaryoteModel, weights: Weights) -> tuple[float, Tables]:
        scorer = Scorer(model, weights)

        def count(batch: list[Window]) -> tuple[float, Tables]:
            return expected_counts(read_strands(batch, model, self.guide), scorer, self.test)

        results = ordered_map(count, batches(self.windows), self.threads)
        total, counts = next(results)
        for odds, more in results:
            total += odds
            for name, values in more.items():
                counts[name] += values
        return total, counts

    def fit(
        self,
        model: EukaryoteModel,
        prior: Tables,
        strength: float,
        weights: Weights,
        iterations: int,
        frozen: Sequence[str] = (),
    ) -> Training[EukaryoteModel]:
        def maximise(model: EukaryoteModel, counts: Tables) -> EukaryoteModel:
            kept = {name: model.frequencies[name] for name in frozen}
            return replace(model, frequencies=estimate(counts, prior, strength) | kept)

        expect = partial(self.expect, weights=weights)
        return baum_welch(model, expect, maximise, iterations, _TOLERANCE * self.bases)
