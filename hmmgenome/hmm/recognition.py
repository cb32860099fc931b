"""One model per class, and the most probable wins."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.hmm.evidence import Evidence
from hmmgenome.hmm.model import HMM
from hmmgenome.hmm.panel import panels
from hmmgenome.hmm.probabilities import check_distributions, log, numbers, softmax
from hmmgenome.hmm.sequences import Many, Sequences


@dataclass(frozen=True, eq=False)
class Recognition:
    """`log_likelihoods[sequence, model]`, with the models in the order of `names`."""

    names: tuple[str, ...]
    log_likelihoods: np.ndarray
    priors: np.ndarray

    @property
    def posteriors(self) -> np.ndarray:
        """P(model | sequence). A sequence that no model can produce has a row of zeros."""
        return softmax(self.log_likelihoods + log(self.priors))

    @property
    def best(self) -> list[str | None]:
        """The most probable model of each sequence, or None if none can produce it."""
        scores = self.log_likelihoods + log(self.priors)
        winners = np.where(scores.max(axis=1) > -np.inf, scores.argmax(axis=1), -1)
        return np.array([*self.names, None], object)[winners].tolist()


class Recogniser:
    """Scores sequences under many models. Build it once, and call it for each batch."""

    def __init__(self, models: Mapping[str, HMM], priors: Mapping[str, float] | None = None):
        if not models:
            raise DataError("recognition needs at least one model")
        if priors is not None and set(priors) != set(models):
            raise DataError("there must be one prior for each model, under the same name")
        self._names = tuple(models)
        self._priors = numbers(
            [1 / len(models) if priors is None else priors[name] for name in models], "priors"
        )
        check_distributions(self._priors, lambda: "the priors")
        self._panels = panels(list(models.values()))

    def __call__(
        self, sequences: Many, threads: int | None = None, *, among: np.ndarray | None = None
    ) -> Recognition:
        """A model scores -inf, at no cost, where `among[sequence, model]` is false."""
        sequences = Sequences.of(sequences)
        scores = np.empty((len(sequences), len(self._names)))
        wanted = np.ones(scores.shape, bool) if among is None else np.asarray(among, bool)
        if wanted.shape != scores.shape:
            raise DataError("`among` must have a row for each sequence and a column for each model")
        encoded: dict[Hashable, np.ndarray] = {}
        for columns, panel in self._panels:
            emissions = panel.models[0].emissions
            if emissions.encoding not in encoded:
                encoded[emissions.encoding] = emissions.encode(sequences)
            evidence = Evidence(emissions, encoded[emissions.encoding], sequences.bounds)
            scores[:, columns] = panel.log_likelihoods(evidence, wanted[:, columns], threads)
        return Recognition(self._names, scores, self._priors)


def recognise(
    models: Mapping[str, HMM],
    sequences: Many,
    priors: Mapping[str, float] | None = None,
    threads: int | None = None,
) -> Recognition:
    """Score each sequence under each model by the forward algorithm."""
    return Recogniser(models, priors)(sequences, threads)
