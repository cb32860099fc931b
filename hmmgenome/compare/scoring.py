"""Scoring sequences under every genome's model, against the background."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np

from hmmgenome.compare.background import GC_LEVELS, Background, bundled_background, nearest_level
from hmmgenome.compare.complexity import measure
from hmmgenome.compare.model import ANY_BASE, MAX_ORDER, GenomeModel, at_order
from hmmgenome.compare.orientation import oriented
from hmmgenome.core.errors import DataError
from hmmgenome.core.threads import ordered_map
from hmmgenome.hmm import Recogniser, Sequences
from hmmgenome.sequence.alphabet import AMBIGUOUS, IUPAC_CLASSES

UNKNOWN = "unknown"
BATCH_BASES = 1 << 20
_CHUNK = 10_000
"""A longer sequence is scored in equal parts, each against the background of its own GC content."""
_OUTLINE_ORDER = 2
_OUTLINE_SHARE, _BIAS_SHARE = 0.65, 0.33
"""A stranger can match a model's outline by chance, the more so if its own triplets are biased.

These shares of both were fitted to tell 2 kb of 18 prokaryotes from each other's.
"""


class Scores(NamedTuple):
    """`bits[sequence, model]`, and for each sequence the bits that a stranger might have reached.

    `known` and `repeated` count bases, as in `Complexity`.
    """

    bits: np.ndarray
    stranger_bits: np.ndarray
    known: np.ndarray
    repeated: np.ndarray


class _Recognisers:
    """The models, their outlines and the background, with tables for these ambiguity classes."""

    def __init__(
        self,
        models: list[GenomeModel],
        background: Background,
        classes: tuple[tuple[int, ...], ...],
    ):
        def recogniser(models: Sequence[GenomeModel], order: int) -> Recogniser:
            emissions = (replace(at_order(m.emissions, order), classes=classes) for m in models)
            hmms = map(GenomeModel.hmm, models, emissions)
            return Recogniser({str(number): hmm for number, hmm in enumerate(hmms)})

        self.classes = classes
        self.models = recogniser(models, MAX_ORDER)
        self.outlines = recogniser(models, _OUTLINE_ORDER)
        self.background = recogniser(background, background[0].emissions.order)


class Scorer:
    """The models in order of name, ready for the forward algorithm."""

    def __init__(self, models: Mapping[str, GenomeModel], background: Background | None = None):
        if UNKNOWN in models:
            raise DataError(f"a model may not be named '{UNKNOWN}', the call for no model")
        self.names = tuple(sorted(models))
        self._build = partial(
            _Recognisers, [models[name] for name in self.names], background or bundled_background()
        )
        self._recognisers, self._lock = self._build(ANY_BASE), Lock()

    def __call__(self, sequences: Sequence[bytes], threads: int | None = 1) -> Scores:
        whole = oriented(sequences)
        codes, lengths = whole.values, np.diff(whole.bounds)
        with self._lock:
            if self._recognisers.classes == ANY_BASE and codes.max(initial=0) > AMBIGUOUS:
                self._recognisers = self._build(IUPAC_CLASSES)
        parts = np.maximum(-(-lengths // _CHUNK), 1)
        owners = np.repeat(np.arange(len(sequences)), parts)
        firsts = np.cumsum(parts) - parts
        ranks = np.arange(len(owners)) - firsts[owners]
        starts = whole.bounds[owners] + ranks * lengths[owners] // parts[owners]
        bounds = np.append(starts, len(codes))
        cuts = np.flatnonzero(np.diff(starts // (2 * BATCH_BASES))) + 1

        def score(span: tuple[int, int]) -> Scores:
            part = bounds[span[0] : span[1] + 1]
            return self._score(Sequences(codes[part[0] : part[-1]], part - part[0]))

        scored = ordered_map(score, pairwise([0, *cuts, len(starts)]), threads if len(cuts) else 1)
        columns = map(np.concatenate, zip(*scored, strict=True))
        if len(owners) == len(sequences):
            return Scores(*columns)
        return Scores(*(np.add.reduceat(column, firsts) for column in columns))

    def _score(self, chunks: Sequences) -> Scores:
        known, repeated, gc, own_score, triplet_bias = measure(chunks)
        recognisers = self._recognisers
        generic = _score_each(chunks, recognisers.background, nearest_level(gc), len(GC_LEVELS))
        background = np.maximum(own_score, generic)
        nats = recognisers.models(chunks, 1).log_likelihoods - background[:, None]
        best = nats.argmax(axis=1)
        outline = _score_each(chunks, recognisers.outlines, best, len(self.names)) - background
        stranger = _OUTLINE_SHARE * outline + _BIAS_SHARE * triplet_bias
        return Scores(nats / np.log(2), stranger / np.log(2), known, repeated)


def _score_each(
    chunks: Sequences, recogniser: Recogniser, choices: np.ndarray, models: int
) -> np.ndarray:
    """Return each chunk's log-likelihood under the one model chosen for it."""
    chosen = choices[:, None] == np.arange(models)
    return recogniser(chunks, 1, among=chosen).log_likelihoods[chosen]
