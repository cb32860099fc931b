"""Which model explains each stretch of a long query."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hmmgenome.compare.hits import evidence, flaws
from hmmgenome.compare.scoring import UNKNOWN, Scorer
from hmmgenome.hmm import HMM, Precomputed, Runs, Sequences
from hmmgenome.sequence.features import Feature, feature_id
from hmmgenome.sequence.genome import Entry

_NO_MODEL = -1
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
    windows = Sequences.from_lengths(odds, [len(places) - 1 for places in edges])
    runs, posteriors = _join(windows, window)
    bits = np.add.reduceat(scores.bits, runs.starts)[np.arange(len(posteriors)), runs.values]
    owners = windows.bounds.searchsorted(runs.starts, "right") - 1
    ends = runs.ends - windows.bounds[owners]

    stretches: list[list[Feature]] = [[] for _ in queries]
    columns = (column.tolist() for column in (owners, ends, runs.values, posteriors, bits))
    for owner, end, model, score, gain in zip(*columns, strict=True):
        name, found = queries[owner].name, stretches[owner]
        attributes: dict[str, str | float] = {"ID": feature_id(name, f"stretch{len(found) + 1}")}
        if model == _NO_MODEL:
            attributes["Name"] = UNKNOWN
        else:
            attributes |= {"Name": scorer.names[model], "bits": round(gain, 2)}
        span = found[-1].end if found else 0, edges[owner][end]
        found.append(Feature(name, "region", *span, score=score, attributes=attributes))
    return stretches


def _edges(length: int, window: int) -> list[int]:
    count = max(round(length / window), 1)
    return [length * i // count for i in range(count + 1)]


def _join(odds: Sequences, window: int) -> tuple[Runs, np.ndarray]:
    """Return the runs of windows that one model explains, and their mean posteriors.

    State 0 is no model. The others are each query's own sources, by falling support.
    """
    support = np.add.reduceat(odds.values.clip(0), odds.bounds[:-1])
    sources = np.argsort(-support, axis=1, kind="stable")[:, :_MAX_SOURCES]
    sources = sources.repeat(np.diff(odds.bounds), axis=0)
    by_state = np.pad(np.take_along_axis(odds.values, sources, axis=1), ((0, 0), (1, 0)))
    observed, count = Sequences(by_state, odds.bounds), by_state.shape[1]
    switch = min(window / _BASES_PER_SWITCH, 0.5)
    hmm = HMM(
        np.full(count, 1 / count), (1 - switch) * np.eye(count) + switch / count, Precomputed(count)
    )
    states = np.concatenate([path.states for path in hmm.viterbi_all(observed, 1)])
    runs = Runs.of(states, odds.bounds)
    models = np.where(runs.values > 0, sources[runs.starts, runs.values - 1], _NO_MODEL)
    return runs._replace(values=models), hmm.mean_posteriors(observed, runs, 1)
