"""Baum-Welch on a sample of windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hmmgenome.core.threads import ordered_map
from hmmgenome.core.training import Training, baum_welch
from hmmgenome.genes.eukaryote.estimation import estimate
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.expectation import expected_counts
from hmmgenome.genes.eukaryote.model import EukaryoteModel, Tables
from hmmgenome.genes.eukaryote.repeats import find_repeats
from hmmgenome.genes.eukaryote.scoring import Scorer
from hmmgenome.genes.eukaryote.spans import Spans
from hmmgenome.genes.eukaryote.strands import read_strands
from hmmgenome.genes.eukaryote.weights import Weights
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import Window, spread_sample

_GENES_PER_WINDOW, _NARROWEST, _WIDEST = 25, 100_000, 1_000_000
_TOLERANCE = 3e-5  # nats per base


@dataclass(frozen=True)
class Sample:
    """Windows to train on, each with the spans in which no exon is looked for."""

    windows: Sequence[Window]
    barred: Sequence[Spans]
    guide: Guide
    threads: int | None

    @classmethod
    def spread(
        cls, genome: Genome, bases: int, spacing: float, guide: Guide, threads: int | None
    ) -> "Sample":
        """Sample a genome that has a gene every `spacing` bases, and bar its repeats."""
        width = int(min(max(_GENES_PER_WINDOW * spacing, _NARROWEST), _WIDEST))
        windows = spread_sample(genome, bases, width)
        return cls(windows, find_repeats(windows), guide, threads)

    @property
    def bases(self) -> int:
        return sum(window.end - window.start for window in self.windows)

    def expect(self, model: EukaryoteModel, weights: Weights) -> tuple[float, Tables]:
        scorer = Scorer(model, weights)

        def count(index: int) -> tuple[float, Tables]:
            strands = read_strands(self.windows[index], model, self.guide, self.barred[index])
            return expected_counts(strands, scorer)

        results = ordered_map(count, range(len(self.windows)), self.threads)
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
    ) -> Training[EukaryoteModel]:
        return baum_welch(
            model,
            lambda model: self.expect(model, weights),
            lambda model, counts: replace(model, frequencies=estimate(counts, prior, strength)),
            iterations,
            _TOLERANCE * self.bases,
        )
