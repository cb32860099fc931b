"""Training a model of spliced genes, from the sequence alone or from an annotation."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmgenome.core.archive import Data
from hmmgenome.core.training import Training
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.credibility import CredibilityTest
from hmmgenome.genes.eukaryote.estimation import per_gene
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.fitting import Sample
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.priors import (
    Library,
    Prior,
    Trial,
    bundled_library,
    choose_prior,
    given_prior,
)
from hmmgenome.genes.eukaryote.summary import describe
from hmmgenome.genes.eukaryote.supervision import learn_from_genes
from hmmgenome.genes.eukaryote.weights import CAUTIOUS, WARY, Weights
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import spread_sample

logger = logging.getLogger(__name__)

_ROUNDS = ((500, 12_000_000, 5), (4000, 48_000_000, 2))
"""For each round: the genes to learn from, the most bases to look at for them, the iterations."""
_LEAST_BASES = 1_000_000
_GENES_PER_WINDOW, _NARROWEST, _WIDEST = 25, 100_000, 1_000_000
# The sparser the genes, the more false ones there are for each, and the stricter their test.
_LAXEST, _STRICTEST, _SPACING_PER_NAT = 3, 15, 1500
_LEAST_MEAN_CODING = 500
"""Real genes average over 1,000 coding bases. A collapsed model sees a host of tiny ones."""
_VERTEBRATE_BASES, _VERTEBRATE_ITERATIONS = 24_000_000, 2
_VERTEBRATE_LEARNS = ("content", *(segment.name for segment in a.SEGMENTS[a.SPLICED :]))


def train(
    genome: Genome,
    *,
    table: int | None = None,
    annotation: Sequence[Gene] | None = None,
    hints: Sequence[Feature] = (),
    adapt: EukaryoteModel | None = None,
    threads: int | None = None,
    library: Library | None = None,
) -> tuple[EukaryoteModel, Data]:
    """Return a model and a report. `library` replaces the bundled species, to leave one out."""
    trial, library = Trial(genome, threads), library or bundled_library()
    if adapt:
        prior = given_prior(trial, adapt, table, library)
    else:
        prior = choose_prior(trial, table, library)
    prior = prior._replace(model=replace(prior.model, repeat_words=trial.repeat_words))
    guide = Guide.of_hints(hints)
    report: Data = {"prior": prior.reason, "warnings": []}
    if annotation is not None:
        training, report["transcripts"] = learn_from_genes(genome, annotation, prior, threads)
    elif prior.model.vertebrate:
        training = _adapt_vertebrate(genome, prior, guide, threads)
    else:
        training = _self_train(genome, prior, CAUTIOUS, guide, threads)
        if _collapsed(training.model):
            report["recovery"] = "training collapsed, and was redone with stricter weights"
            training = _self_train(genome, prior, WARY, guide, threads)
        if _collapsed(training.model):
            report["warnings"].append("self-training collapsed; the untrained prior is used")
            training = replace(training, model=prior.model)
    report["training"] = {"history": training.history, "stop_reason": training.stop_reason}
    return training.model, report | describe(training.model)


def _self_train(
    genome: Genome, prior: Prior, weights: Weights, guide: Guide, threads: int | None
) -> Training[EukaryoteModel]:
    """Find the genome's genes on a small sample, then learn their details on a large one."""
    model, per_base = prior.model, []
    for number, (genes, most, iterations) in enumerate(_ROUNDS):
        spacing = per_gene(model.frequencies).sum()
        bases = np.clip(genes * spacing, _LEAST_BASES, most)
        width = np.clip(_GENES_PER_WINDOW * spacing, _NARROWEST, _WIDEST)
        least = np.clip(spacing / _SPACING_PER_NAT, _LAXEST, _STRICTEST) if number else _STRICTEST
        test = CredibilityTest(prior.model.frequencies["content"], least)
        sample = Sample(spread_sample(genome, int(bases), int(width)), guide, test, threads)
        logger.info("Training, round %d, on %s bases", number + 1, f"{sample.bases:,}")
        training = sample.fit(model, prior.model.frequencies, prior.strength, weights, iterations)
        model = training.model
        per_base += [objective / sample.bases for objective in training.history]
        if _collapsed(model):
            break
    # On the scale of the last sample, so that the rounds can be read together.
    return replace(training, history=tuple(value * sample.bases for value in per_base))


def _adapt_vertebrate(
    genome: Genome, prior: Prior, guide: Guide, threads: int | None
) -> Training[EukaryoteModel]:
    """Learn content and spacing only: where genes are so sparse, false sites spoil the signals."""
    model = prior.model
    test = CredibilityTest(model.frequencies["content"], _STRICTEST)
    sample = Sample(spread_sample(genome, _VERTEBRATE_BASES, _WIDEST), guide, test, threads)
    logger.info("Adapting the vertebrate model on %s bases", f"{sample.bases:,}")
    frozen = [name for name in model.frequencies if name not in _VERTEBRATE_LEARNS]
    return sample.fit(
        model, model.frequencies, prior.strength, model.weights, _VERTEBRATE_ITERATIONS, frozen
    )


def _collapsed(model: EukaryoteModel) -> bool:
    return bool(per_gene(model.frequencies)[: a.SPLICED].sum() < _LEAST_MEAN_CODING)
