"""The bundled species, and where training starts from."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from hmmgenome.core.archive import bundled
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.estimation import (
    Floats,
    blend_words,
    both_strands,
    conditional,
    normalised,
    shortened,
)
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.fitting import Sample
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.strands import batches, read_strands
from hmmgenome.genes.eukaryote.weights import CAUTIOUS, GENERAL
from hmmgenome.sequence.alphabet import C, G
from hmmgenome.sequence.genetic_code import genetic_code
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import Window, spread_sample

Library = Mapping[str, EukaryoteModel]

_COMPOSITION_SAMPLE, _TRIAL_SAMPLE, _WINDOW = 1_000_000, 150_000, 30_000
_WORD_PRIOR = 40
_CODING_SHARE = 0.4  # of a middling genome
_DEPLETED = 0.7  # CpG, observed over expected: 0.2 in mammals, 0.6 in fishes
_ZONE_EDGES = (-0.04, 0.04)  # from the genome's GC content
_GUIDING, _FIRM = 4, 10  # strengths of a prior
_LEANING = 3  # parts of the best species to one of the average
_NONE = "none of them"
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


def choose_prior(genome: Genome, table: int | None, library: Library, threads: int | None) -> Prior:
    """Return the vertebrate model for a vertebrate, and else the blend of species that fits best.

    The genetic code is detected if `table` is `None`.
    """
    trial = _Trial(genome, threads)
    if vertebrate := _vertebrate_like(trial.words, library):
        reason = f"{vertebrate}: CpG is depleted, and the other words are a vertebrate's too"
        return Prior(_recoded(library[vertebrate], table or _STANDARD), _FIRM, reason)
    average = _average(library.values())
    table = table or _detect_table(trial, average)
    species = {**library, _NONE: average}
    best = max(species, key=lambda name: trial.odds(_recoded(species[name], table)))
    blend = _recoded(_average([average, *[species[best]] * _LEANING]), table)
    return Prior(trial.zoned(blend), _GUIDING, f"the bundled species' average, leaning to {best}")


def given_prior(
    genome: Genome, model: EukaryoteModel, table: int | None, library: Library, threads: int | None
) -> Prior:
    """Hold firmly to a close relative's model; let a distant one only tilt the bundled prior."""
    model = _recoded(model, table or model.table)
    if model.vertebrate:
        return Prior(model, _FIRM, "the given vertebrate model")
    trial, bundled = _Trial(genome, threads), choose_prior(genome, model.table, library, threads)
    if trial.odds(model) >= trial.odds(bundled.model):
        return Prior(trial.zoned(model), _FIRM, "the given model")
    if bundled.model.vertebrate:
        return bundled
    blend = _average([trial.suited(model), *[bundled.model] * _LEANING])
    reason = f"{bundled.reason}, and to the given model, which fits less well"
    return Prior(trial.zoned(blend), _GUIDING, reason)


class _Trial:
    """A small sample of the genome, on which models compete."""

    def __init__(self, genome: Genome, threads: int | None) -> None:
        self.words = _count_words(spread_sample(genome, _COMPOSITION_SAMPLE, _WINDOW))
        windows = spread_sample(genome, _TRIAL_SAMPLE, _WINDOW)
        self._sample = Sample(windows, Guide({}), None, threads)

    def odds(self, model: EukaryoteModel) -> float:
        return self._sample.log_odds(self.suited(model), CAUTIOUS)

    def suited(self, model: EukaryoteModel) -> EukaryoteModel:
        """Shift a model to the genome's composition, keeping the odds between its parts."""
        tables = _average([model]).frequencies
        content = tables["content"][0]
        coding, between = content[: a.INTRON].mean(0), content[a.INTERGENIC]
        content[a.REPEAT] = between  # Another species' repeats say nothing of this one's.
        expected = both_strands(_CODING_SHARE * coding + (1 - _CODING_SHARE) * between)
        seen = blend_words(self.words, expected, _WORD_PRIOR)
        trimers = shortened(seen, a.SIGNAL_WORDS) / shortened(expected, a.SIGNAL_WORDS)
        tables |= {signal.name: normalised(tables[signal.name] * trimers) for signal in a.SIGNALS}
        tables["content"] = normalised(tables["content"] * seen / expected)
        return EukaryoteModel(model.table, tables, GENERAL)

    def zoned(self, model: EukaryoteModel) -> EukaryoteModel:
        """Suit a model, and give the genome's AT-rich and GC-rich parts their own content.

        Otherwise a few AT-rich stretches would make all other DNA look like genes by contrast.
        """
        model, gc = self.suited(model), normalised(shortened(self.words, 4))[[C, G]].sum()
        edges = tuple(float(gc + step) for step in _ZONE_EDGES)
        content = model.frequencies["content"].repeat(len(edges) + 1, 0)
        return replace(model, frequencies=model.frequencies | {"content": content}, gc_edges=edges)


def _detect_table(trial: _Trial, model: EukaryoteModel) -> int:
    odds = {table: trial.odds(_recoded(model, table)) for table in _CILIATE_TABLES}
    odds[_STANDARD] = _CODE_GAIN * trial.odds(model) + _CODE_MARGIN
    return max(odds, key=odds.__getitem__)


def _count_words(windows: Iterable[Window]) -> Floats:
    """Count the content words of both strands, with one more of each."""
    counts, plain = np.ones(a.CONTENT_WORDS), EukaryoteModel(_STANDARD, {}, GENERAL)
    for batch in batches(windows):
        for strand in read_strands(batch, plain, Guide({})):
            known = strand.words[strand.contexts > 0]
            counts += np.bincount(known % a.CONTENT_WORDS, minlength=len(counts))
    return counts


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


def _average(models: Collection[EukaryoteModel]) -> EukaryoteModel:
    """Average models of one genetic code, and their zones."""
    pooled = [
        model.frequencies | {"content": model.frequencies["content"].mean(0, keepdims=True)}
        for model in models
    ]
    means = {name: np.mean([tables[name] for tables in pooled], 0) for name in pooled[0]}
    return EukaryoteModel(next(iter(models)).table, means, GENERAL)


def _recoded(model: EukaryoteModel, table: int) -> EukaryoteModel:
    """Change a model's genetic code. A codon that changes its role starts as between genes."""
    changed = genetic_code(table).is_stop != genetic_code(model.table).is_stop
    if not changed.any():
        return replace(model, table=table)
    content, words = model.frequencies["content"].copy(), np.arange(a.CONTENT_WORDS)
    for position, shift in ((2, 0), (0, 1), (1, 2), (2, 3)):  # each whole codon in a word
        holds = changed[words >> 2 * shift & 63]
        content[:, position, holds] = content[:, a.INTERGENIC, holds]
    stop = model.frequencies["stop"].copy()
    first = a.SIGNALS[a.STOP].before
    for column in range(first, first + 5):  # every column whose word overlaps the codon
        stop[column] = (stop[column] + stop[-1]) / 2
    tables = model.frequencies | {"content": normalised(content), "stop": stop}
    return replace(model, table=table, frequencies=tables)
