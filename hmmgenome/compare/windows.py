"""Which model explains each stretch of a long query."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hmmgenome.compare.hits import evidence, flaws
from hmmgenome.compare.scoring import UNKNOWN, Scorer
from hmmgenome.hmm import HMM, Precomputed
from hmmgenome.sequence.features import Feature, feature_id
from hmmgenome.sequence.genome import Entry

_BASES_PER_SWITCH = 1_000_000
_FLAWED_ODDS = -1
"""Gaps and simple repeats lean to `unknown`, but only a long one breaks a stretch."""
_MAX_SOURCES = 100
"""The models that can explain parts of one query: those with the most evidence for them."""


def explain_stretches(
    scorer: Scorer, queries: Sequence[Entry], window: int, threads: int | None
) -> list[list[Feature]]:
    """Return features that tile each query, each named after a model or `unknown`.

    A window slides along the query in steps of its own length. Viterbi then joins the windows,
    with a state for each model, so that one odd gene does not break a stretch.
    """
    edges = [_edges(len(query.letters), window) for query in queries]
    scores = scorer(
        [q.letters[a:b] for q, e in zip(queries, edges, strict=True) for a, b in pairwise(e)],
        threads,
    )
    odds = evidence(scores)
    odds[flaws(scores) != ""] = _FLAWED_ODDS
    cuts = np.cumsum([len(e) - 1 for e in edges])[:-1]
    parts = zip(queries, edges, np.split(scores.bits, cuts), np.split(odds, cuts), strict=True)
    return [_stretches(query.name, places, b, o, scorer.names) for query, places, b, o in parts]


def _edges(length: int, window: int) -> list[int]:
    count = max(round(length / window), 1)
    return [length * i // count for i in range(count + 1)]


def _stretches(
    query: str, edges: list[int], bits: np.ndarray, odds: np.ndarray, names: tuple[str, ...]
) -> list[Feature]:
    support = odds.clip(0).sum(axis=0)
    sources = np.argsort(-support, kind="stable")[:_MAX_SOURCES]
    odds = np.column_stack([np.zeros(len(odds)), odds[:, sources]])
    count = len(sources) + 1
    switch = min(edges[1] / _BASES_PER_SWITCH, 0.5)
    hmm = HMM(
        np.full(count, 1 / count), (1 - switch) * np.eye(count) + switch / count, Precomputed(count)
    )
    path = hmm.viterbi(odds)
    posteriors = hmm.posteriors(odds, 1)[np.arange(len(odds)), path.states]

    features = []
    for rank, (first, end, state) in enumerate(zip(*path.runs(), strict=True), 1):
        attributes: dict[str, str | float] = {
            "ID": feature_id(query, f"stretch{rank}"),
            "Name": UNKNOWN,
        }
        if state:
            source = sources[state - 1]
            attributes |= {
                "Name": names[source],
                "bits": round(float(bits[first:end, source].sum()), 2),
            }
        score = float(posteriors[first:end].mean())
        features.append(
            Feature(query, "region", edges[first], edges[end], score=score, attributes=attributes)
        )
    return features
