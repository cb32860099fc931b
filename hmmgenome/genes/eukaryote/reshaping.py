"""Making one model from others: by averaging, or for another composition or genetic code."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.estimation import (
    Floats,
    blend_words,
    both_strands,
    normalised,
    shortened,
)
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.weights import GENERAL
from hmmgenome.sequence.alphabet import C, G
from hmmgenome.sequence.genetic_code import genetic_code

_WORD_PRIOR = 40  # pseudocounts per context
_CODING_SHARE = 0.4  # of a middling genome
_ZONE_EDGES = (-0.04, 0.04)  # from the genome's GC content


def averaged(models: Collection[EukaryoteModel]) -> EukaryoteModel:
    """Average models of one genetic code, and their zones."""
    pooled = [
        model.frequencies | {"content": model.frequencies["content"].mean(0, keepdims=True)}
        for model in models
    ]
    means = {name: np.mean([tables[name] for tables in pooled], 0) for name in pooled[0]}
    return EukaryoteModel(next(iter(models)).table, means, GENERAL)


def recoded(model: EukaryoteModel, table: int) -> EukaryoteModel:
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


def recomposed(model: EukaryoteModel, words: Floats) -> EukaryoteModel:
    """Shift a model to a genome's counts of words, keeping the odds between its parts."""
    tables = averaged([model]).frequencies
    content = tables["content"][0]
    coding, between = content[: a.INTRON].mean(0), content[a.INTERGENIC]
    content[a.REPEAT] = between  # Another species' repeats say nothing of this one's.
    expected = both_strands(_CODING_SHARE * coding + (1 - _CODING_SHARE) * between)
    seen = blend_words(words, expected, _WORD_PRIOR)
    trimers = shortened(seen, a.SIGNAL_WORDS) / shortened(expected, a.SIGNAL_WORDS)
    tables |= {signal.name: normalised(tables[signal.name] * trimers) for signal in a.SIGNALS}
    tables["content"] = normalised(tables["content"] * seen / expected)
    return EukaryoteModel(model.table, tables, GENERAL)


def zoned(model: EukaryoteModel, words: Floats) -> EukaryoteModel:
    """Recompose a model, and give the genome's AT-rich and GC-rich parts their own content.

    Otherwise a few AT-rich stretches would make all other DNA look like genes by contrast.
    """
    model, gc = recomposed(model, words), normalised(shortened(words, 4))[[C, G]].sum()
    edges = tuple(float(gc + step) for step in _ZONE_EDGES)
    content = model.frequencies["content"].repeat(len(edges) + 1, 0)
    return replace(model, frequencies=model.frequencies | {"content": content}, gc_edges=edges)
