"""The bundled species, and where training starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from hmmgenome.core.archive import bundled
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.estimation import Floats, blend_words, normalised, shortened
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.fitting import Sample
from hmmgenome.genes.eukaryote.model import EukaryoteModel, Tables
from hmmgenome.genes.eukaryote.strands import read_strands
from hmmgenome.genes.eukaryote.weights import CAUTIOUS, GENERAL, Weights
from hmmgenome.sequence.genome import Genome

Library = Mapping[str, EukaryoteModel]

_WORD_PRIOR = 40
_CODING_SHARE = 0.4
KNOB = dict(mix=0.5, strength=1, vstrength=10, lib=1)


class Prior(NamedTuple):
    """A model to start from, how firmly to hold to it, and how to train away from it."""

    model: EukaryoteModel
    strength: float
    weights: Weights
    rounds: int
    reason: str


def given_prior(model: EukaryoteModel, table: int) -> Prior:
    return Prior(replace(model, table=table), 10, CAUTIOUS, 1, "the model to adapt")


def choose_prior(genome: Genome, table: int, library: Library, threads: int | None) -> Prior:
    sample = Sample.spread(genome, 300_000, 0, Guide({}), threads)
    counts = word_counts(sample, table)
    pairs = normalised(shortened(counts + 1, 16))
    bases = shortened(pairs, 4)
    if "hsapiens" in library and pairs[6] < 0.5 * bases[1] * bases[2]:
        m = library["hsapiens"]
        return Prior(
            m, KNOB["vstrength"], m.weights._replace(**KNOB.get("vw", {})), 1, "vertebrate"
        )
    counts = word_counts(sample, table)
    generic = average([model.frequencies for model in library.values()])
    options = {name: average([m.frequencies]) for name, m in library.items() if KNOB["lib"]} | {
        "generic": generic
    }
    models = {n: EukaryoteModel(table, recomposed(t, counts), GENERAL) for n, t in options.items()}
    odds = {n: sample.expect(m, CAUTIOUS)[0] for n, m in models.items()}
    best = max(odds, key=odds.__getitem__)
    tables = {
        k: KNOB["mix"] * v + (1 - KNOB["mix"]) * models["generic"].frequencies[k]
        for k, v in models[best].frequencies.items()
    }
    return Prior(EukaryoteModel(table, tables, GENERAL), KNOB["strength"], CAUTIOUS, 2, best)


@cache
def bundled_library() -> Library:
    species = bundled(__package__, "species.zip")
    return {name: EukaryoteModel.from_data(data) for name, data in species.items()}


def average(tables: Sequence[Tables]) -> Tables:
    pooled = [t | {"content": t["content"].mean(0, keepdims=True)} for t in tables]
    return {name: np.mean([t[name] for t in pooled], 0) for name in pooled[0]}


def word_counts(sample: Sample, table: int) -> Floats:
    counts = np.zeros(a.CONTENT_WORDS)
    plain = EukaryoteModel(table, {}, GENERAL)
    for window in sample.windows:
        for strand in read_strands(window, plain, sample.guide):
            counts += np.bincount(strand.contexts, minlength=1 + len(counts))[1 : 1 + len(counts)]
    return counts


def composition(tables: Tables) -> Floats:
    """Return the words of a typical mixture of a model's channels, on both strands."""
    content = tables["content"].mean(0)
    words = (
        _CODING_SHARE * content[: a.INTRON].mean(0) + (1 - _CODING_SHARE) * content[a.INTERGENIC]
    )
    return (words + words[::-1].reshape((4,) * 6).T.ravel()) / 2


def recomposed(tables: Tables, counts: Floats) -> Tables:
    """Shift a model to a genome's composition, keeping the odds between its parts."""
    expected = composition(tables)
    seen = blend_words(counts, expected, _WORD_PRIOR)
    trimers = shortened(seen, a.SIGNAL_WORDS) / shortened(expected, a.SIGNAL_WORDS)
    signals = {signal.name: normalised(tables[signal.name] * trimers) for signal in a.SIGNALS}
    return tables | signals | {"content": normalised(tables["content"] * seen / expected)}
