"""Training a model of spliced genes, from the sequence alone or from an annotation."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from hmmgenome.core.archive import Data
from hmmgenome.core.training import Training
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.estimation import per_gene
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.fitting import Sample
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.priors import (
    Library,
    Prior,
    bundled_library,
    choose_prior,
    given_prior,
)
from hmmgenome.genes.eukaryote.summary import describe
from hmmgenome.genes.eukaryote.supervision import learn_from_genes
from hmmgenome.genes.eukaryote.weights import CAUTIOUS, Weights
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome

logger = logging.getLogger(__name__)

_ROUNDS = ((500, 12_000_000, 6), (4000, 48_000_000, 3))
"""For each round: the genes to learn from, the most bases to look at for them, the iterations."""
_LEAST_BASES = 1_000_000
_LEAST_MEAN_CODING = 500
"""Real genes average over 1,000 coding bases. A collapsed model sees a host of tiny ones."""
_WARY = CAUTIOUS._replace(intron=0.0, per_coding_base=0.0, per_intron=-2.0, per_gene=-8.0)


def train(
    genome: Genome,
    *,
    table: int = 1,
    annotation: Sequence[Gene] | None = None,
    hints: Sequence[Feature] = (),
    adapt: EukaryoteModel | None = None,
    threads: int | None = None,
    library: Library | None = None,
) -> tuple[EukaryoteModel, Data]:
    """Return a model and a report. `library` replaces the bundled species, to leave one out."""
    guide = Guide.of_hints(hints)
    if adapt:
        prior = given_prior(adapt, table)
    else:
        prior = choose_prior(genome, table, library or bundled_library(), threads)
    report: Data = {"prior": prior.reason, "warnings": []}
    if annotation is not None:
        training, report["transcripts"] = learn_from_genes(
            genome, annotation, prior.model, prior.strength, threads
        )
    else:
        training = _self_train(genome, prior, prior.weights, guide, threads)
        if _collapsed(training.model):
            report["recovery"] = "training collapsed, and was redone with stricter weights"
            training = _self_train(genome, prior, _WARY, guide, threads)
        if _collapsed(training.model):
            report["warnings"].append("self-training found no credible genes; using the prior")
            training = replace(training, model=prior.model)
    report["training"] = {"history": training.history, "stop_reason": training.stop_reason}
    return training.model, report | describe(training.model)


def _self_train(
    genome: Genome, prior: Prior, weights: Weights, guide: Guide, threads: int | None
) -> Training[EukaryoteModel]:
    """Find the genome's genes on a small sample, then learn their details on a large one.

    The history is per base, so that the rounds can be read together.
    """
    model, history, spacing = prior.model, [], per_gene(prior.model.frequencies).sum()
    for genes, most, iterations in _ROUNDS[-prior.rounds :]:
        bases = int(min(max(genes * spacing, _LEAST_BASES), most))
        sample = Sample.spread(genome, bases, spacing, guide, threads)
        logger.info("Training on %s bases", f"{sample.bases:,}")
        training = sample.fit(model, prior.model.frequencies, prior.strength, weights, iterations)
        model, spacing = training.model, per_gene(training.model.frequencies).sum()
        history += [objective / max(sample.bases, 1) for objective in training.history]
        if _collapsed(model):
            break
    return replace(training, history=tuple(history))


def _collapsed(model: EukaryoteModel) -> bool:
    return per_gene(model.frequencies)[: a.SPLICED].sum() < _LEAST_MEAN_CODING
