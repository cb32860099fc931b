"""The bundled species, and where training starts from."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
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
from hmmgenome.genes.eukaryote.model import EukaryoteModel, Tables
from hmmgenome.genes.eukaryote.strands import read_strands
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


def given_prior(model: EukaryoteModel, table: int | None) -> Prior:
    return Prior(_recoded(model, table or model.table), _FIRM, "the model given to adapt")


def choose_prior(genome: Genome, table: int | None, library: Library, threads: int | None) -> Prior:
    """Return the vertebrate model for a vertebrate, and else the blend of species that fits best.

    The genetic code is detected if `table` is `None`.
    """
    words = _count_words(spread_sample(genome, _COMPOSITION_SAMPLE, _WINDOW))
    if vertebrate := _vertebrate_like(words, library):
        reason = f"{vertebrate}: CpG is depleted, and the other words are a vertebrate's too"
        return Prior(_recoded(library[vertebrate], table or _STANDARD), _FIRM, reason)
    trial = Sample(spread_sample(genome, _TRIAL_SAMPLE, _WINDOW), Guide({}), None, threads)

    def suited(tables: Tables, table: int) -> EukaryoteModel:
        return _recoded(EukaryoteModel(_STANDARD, _recomposed(tables, words), GENERAL), table)

    @cache
    def odds(name: str, table: int) -> float:
        return trial.log_odds(suited(species[name], table), CAUTIOUS)

    species = {name: _average([model.frequencies]) for name, model in library.items()}
    species[_NONE] = _average(species.values())
    if table is None:
        table = max(_CILIATE_TABLES, key=partial(odds, _NONE))
        if odds(_NONE, table) < _CODE_GAIN * odds(_NONE, _STANDARD) + _CODE_MARGIN:
            table = _STANDARD
    best = max(species, key=partial(odds, table=table))
    blend = suited(_average([species[_NONE], *[species[best]] * _LEANING]), table)
    return Prior(blend, _GUIDING, f"the bundled species' average, leaning to {best}")


def _count_words(windows: Iterable[Window]) -> Floats:
    """Count the content words of both strands, with one more of each."""
    counts, plain = np.ones(a.CONTENT_WORDS), EukaryoteModel(_STANDARD, {}, GENERAL)
    for window in windows:
        for strand in read_strands(window, plain, Guide({})):
            known = strand.words[strand.contexts > 0]
            counts += np.bincount(known % a.CONTENT_WORDS, minlength=len(counts))
    return counts


def _vertebrate_like(words: Floats, library: Library) -> str | None:
    """Name the bundled vertebrate, known by its isochores, if the words are most like its own.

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
    return nearest if library[nearest].gc_edges and depletion < _DEPLETED else None


def _average(models: Iterable[Tables]) -> Tables:
    pooled = [tables | {"content": tables["content"].mean(0, keepdims=True)} for tables in models]
    return {name: np.mean([tables[name] for tables in pooled], 0) for name in pooled[0]}


def _recomposed(tables: Tables, words: Floats) -> Tables:
    """Shift a model to a genome's composition, keeping the odds between its parts."""
    content = tables["content"][0]
    coding, between = content[: a.INTRON].mean(0), content[a.INTERGENIC]
    expected = both_strands(_CODING_SHARE * coding + (1 - _CODING_SHARE) * between)
    seen = blend_words(words, expected, _WORD_PRIOR)
    trimers = shortened(seen, a.SIGNAL_WORDS) / shortened(expected, a.SIGNAL_WORDS)
    signals = {signal.name: normalised(tables[signal.name] * trimers) for signal in a.SIGNALS}
    return tables | signals | {"content": normalised(tables["content"] * seen / expected)}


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
