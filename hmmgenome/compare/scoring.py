"""Scoring sequences under every genome's model, against the background."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmgenome.compare.background import Background, bundled_background, nearest_level
from hmmgenome.compare.complexity import measure
from hmmgenome.compare.model import MAX_ORDER, GenomeModel, at_order
from hmmgenome.core.errors import DataError
from hmmgenome.core.threads import ordered_map
from hmmgenome.hmm import HMM, Recogniser, Sequences
from hmmgenome.sequence.alphabet import encode

UNKNOWN = "unknown"
BATCH_BASES = 1 << 20
_CHUNK = 10_000
"""A longer sequence is scored in equal parts, each against the background of its own GC content."""
_OUTLINE_ORDER = 2
_OUTLINE_SHARE, _BIAS_SHARE = 0.75, 0.33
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


class Scorer:
    """The models in order of name, ready for the forward algorithm."""

    def __init__(self, models: Mapping[str, GenomeModel], background: Background | None = None):
        if UNKNOWN in models:
            raise DataError(f"a model may not be named '{UNKNOWN}', the call for no model")
        self.names = tuple(sorted(models))
        self._recogniser = Recogniser({name: _hmm(models[name], MAX_ORDER) for name in self.names})
        self._outlines = [
            Recogniser({name: _hmm(models[name], _OUTLINE_ORDER)}) for name in self.names
        ]
        self._background = [
            Recogniser({UNKNOWN: model.hmm()}) for model in background or bundled_background()
        ]

    def __call__(self, sequences: Sequence[bytes], threads: int | None = 1) -> Scores:
        codes, lengths = encode(b"".join(sequences)), np.array([*map(len, sequences)])
        parts = np.maximum(-(-lengths // _CHUNK), 1)
        owners = np.repeat(np.arange(len(sequences)), parts)
        firsts = np.cumsum(parts) - parts
        ranks = np.arange(len(owners)) - firsts[owners]
        starts = (np.cumsum(lengths) - lengths)[owners] + ranks * lengths[owners] // parts[owners]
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
        background = np.maximum(own_score, _score_each(chunks, self._background, nearest_level(gc)))
        nats = self._recogniser(chunks, 1).log_likelihoods - background[:, None]
        outline = _score_each(chunks, self._outlines, nats.argmax(axis=1)) - background
        stranger = _OUTLINE_SHARE * outline + _BIAS_SHARE * triplet_bias
        return Scores(nats / np.log(2), stranger / np.log(2), known, repeated)


def _hmm(model: GenomeModel, order: int) -> HMM:
    return model.hmm(at_order(model.emissions, order))


def _score_each(chunks: Sequences, models: list[Recogniser], choices: np.ndarray) -> np.ndarray:
    """Return each chunk's log-likelihood under the one model chosen for it."""
    scores, lengths = np.empty(len(chunks)), np.diff(chunks.bounds)
    by_base = choices.astype(np.min_scalar_type(len(models))).repeat(lengths)
    for choice in np.unique(choices).tolist():
        chosen = choices == choice
        subset = Sequences.from_lengths(chunks.values[by_base == choice], lengths[chosen])
        scores[chosen] = models[choice](subset, 1).log_likelihoods[:, 0]
    return scores
