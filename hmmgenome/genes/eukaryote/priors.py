"""The bundled species, and where training starts from."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from hmmgenome.core.archive import bundled
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.estimation import Floats, conditional, normalised, shortened
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.fitting import Sample
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.repeats import frequent_words
from hmmgenome.genes.eukaryote.reshaping import averaged, recoded, recomposed, zoned
from hmmgenome.genes.eukaryote.strands import batches, read_strands
from hmmgenome.genes.eukaryote.weights import CAUTIOUS, GENERAL
from hmmgenome.sequence.alphabet import C, G
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import Window, spread_sample

Library = Mapping[str, EukaryoteModel]

_COMPOSITION_SAMPLE, _TRIAL_SAMPLE, _WINDOW = 1_000_000, 150_000, 30_000
_DEPLETED = 0.7  # CpG, observed over expected: 0.2 in mammals, 0.6 in fishes
_GUIDING, _FIRM = 4, 10  # strengths of a prior
_LEANING = 3  # parts of the best species to one of the average
_STANDARD, _CILIATE_TABLES = 1, (6, 10)  # in these TAA and TAG, or TGA, code for amino acids
_CODE_GAIN, _CODE_MARGIN = 1.2, 100  # another code must raise the log-odds by this factor and sum


class Prior(NamedTuple):
    """A model to start from, and how firmly to hold to it."""

    model: EukaryoteModel
    strength: float
    reason: str


@cache
def bundled_library() -> Library:
    species = bundled(__package__, "species.zip")
    return {name: EukaryoteModel.from_data(data) for name, data in species.items()}


class Trial:
    """A genome's repeats, its other words, and a small sample on which models compete."""

    def __init__(self, genome: Genome, threads: int | None) -> None:
        self.repeat_words = frequent_words(genome, threads)
        self.words = self._count_words(spread_sample(genome, _COMPOSITION_SAMPLE, _WINDOW))
        windows = spread_sample(genome, _TRIAL_SAMPLE, _WINDOW)
        self._sample = Sample(windows, Guide({}), None, threads)

    def odds(self, model: EukaryoteModel) -> float:
        model = replace(recomposed(model, self.words), repeat_words=self.repeat_words)
        return self._sample.log_odds(model, CAUTIOUS)

    def _count_words(self, windows: Iterable[Window]) -> Floats:
        """Count the content words of both strands outside repeats, with one more of each."""
        model = EukaryoteModel(_STANDARD, {}, GENERAL, repeat_words=self.repeat_words)
        counts = np.ones(a.CONTENT_WORDS)
        for batch in batches(windows):
            for strand in read_strands(batch, model, Guide({})):
                rows = np.bincount(strand.contexts, minlength=1 + a.CONTENT_WORDS)
                counts += rows[1 : 1 + a.CONTENT_WORDS]  # The masked rows follow.
        return counts


def choose_prior(trial: Trial, table: int | None, library: Library) -> Prior:
    """Return the vertebrate model for a vertebrate, and else the blend of species that fits best.

    The genetic code is detected if `table` is `None`.
    """
    if vertebrate := _vertebrate_like(trial.words, library):
        reason = f"{vertebrate}: CpG is depleted, and the other words are a vertebrate's too"
        return Prior(recoded(library[vertebrate], table or _STANDARD), _FIRM, reason)
    average = averaged(library.values())
    table = table or _detect_table(trial, average)
    species = {f", leaning to {name}": model for name, model in library.items()} | {"": average}
    best = max(species, key=lambda name: trial.odds(recoded(species[name], table)))
    blend = recoded(averaged([average, *[species[best]] * _LEANING]), table)
    return Prior(zoned(blend, trial.words), _GUIDING, f"the bundled species' average{best}")


def given_prior(trial: Trial, model: EukaryoteModel, table: int | None, library: Library) -> Prior:
    """Hold firmly to a close relative's model; let a distant one only tilt the bundled prior."""
    model = recoded(model, table or model.table)
    if model.vertebrate:
        return Prior(model, _FIRM, "the given vertebrate model")
    bundled = choose_prior(trial, model.table, library)
    if trial.odds(model) >= trial.odds(bundled.model):
        return Prior(zoned(model, trial.words), _FIRM, "the given model")
    if bundled.model.vertebrate:
        return bundled
    blend = averaged([recomposed(model, trial.words), *[bundled.model] * _LEANING])
    reason = f"{bundled.reason}, tilted by the given model, which fits less well"
    return Prior(zoned(blend, trial.words), _GUIDING, reason)


def _detect_table(trial: Trial, model: EukaryoteModel) -> int:
    odds = {table: trial.odds(recoded(model, table)) for table in _CILIATE_TABLES}
    odds[_STANDARD] = _CODE_GAIN * trial.odds(model) + _CODE_MARGIN
    return max(odds, key=odds.__getitem__)


def _vertebrate_like(words: Floats, library: Library) -> str | None:
    """Name the bundled vertebrate, if the words are most like its own.

    Many plants lack CpG too, so likeness is judged on what triplets add to pairs.
    """

    def signature(words: Floats) -> Floats:
        pairs = np.tile(conditional(shortened(words, 16)), 4)
        return np.log(conditional(shortened(words, 64)) / pairs)

    def likeness(name: str) -> float:
        between_genes = library[name].frequencies["content"][:, a.INTERGENIC].mean(0)
        return float(
            signature(words) @ (theirs := signature(between_genes)) / np.linalg.norm(theirs)
        )

    nearest = max(library, key=likeness)
    depletion = conditional(shortened(words, 16))[4 * C + G] / normalised(shortened(words, 4))[G]
    return nearest if library[nearest].vertebrate and depletion < _DEPLETED else None
