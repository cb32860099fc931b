"""From scores to a table with one row per query: the best model, and whether to believe it."""

from collections.abc import Sequence

import numpy as np

from hmmgenome.compare.scoring import UNKNOWN, Scorer, Scores
from hmmgenome.hmm.probabilities import softmax
from hmmgenome.sequence.genome import Entry

Columns = dict[str, list[str] | np.ndarray]
"""Part of the table. A missing name is empty, and a missing number is NaN."""

_MIN_BASES = 50
_MAX_REPEATED = 0.5
_DOUBT_BITS = 5
"""The benefit of the doubt, taken off what a stranger might have reached."""
_FLAWS = np.array(["", "no known bases", "too short", "low complexity"], object)
_INDEPENDENT_BASES = 58
"""Genomes are patchy, so beyond this length evidence grows only as the square root of it."""
_LEAST_STRANGER_ODDS = 0.1


def evidence(scores: Scores) -> np.ndarray:
    """Return the calibrated log-odds of each model against a stranger, in nats."""
    weights = np.log(2) * np.sqrt(_INDEPENDENT_BASES / scores.known.clip(_INDEPENDENT_BASES))
    bar = (scores.stranger_bits - _DOUBT_BITS).clip(0)
    return (scores.bits - bar[:, None]) * weights[:, None]


def flaws(scores: Scores) -> np.ndarray:
    """Return why each sequence can say nothing of its origin, or an empty string if it can."""
    known, repeated = scores.known, scores.repeated
    found = [known == 0, known < _MIN_BASES, repeated > _MAX_REPEATED * known]
    return _FLAWS[np.select(found, [1, 2, 3])]


def best_hits(
    scorer: Scorer, queries: Sequence[Entry], top: int, all_scores: bool, threads: int | None
) -> Columns:
    """`top` adds the name and bits of so many best models, and `all_scores` every model's bits."""
    letters = [query.letters for query in queries]
    scores = scorer(letters, threads)
    columns: Columns = {
        "query": [q.name for q in queries],
        "length": np.array([*map(len, letters)]),
    }
    return columns | _judge(scores, scorer.names, top, all_scores)


def _judge(scores: Scores, names: tuple[str, ...], top: int, all_scores: bool) -> Columns:
    bits, notes = scores.bits, flaws(scores)
    rows, usable = np.arange(len(bits)), notes == ""

    # Ranks beyond the last model, and every rank of an unusable query, hold the empty name.
    labels, left = np.array([*names, ""], object), bits.copy()
    ranked: list[tuple[np.ndarray, np.ndarray]] = []
    for _ in range(min(max(top, 2), len(names))):
        best = left.argmax(axis=1)
        ranked.append(
            (labels[np.where(usable, best, -1)], np.where(usable, bits[rows, best], np.nan))
        )
        left[rows, best] = -np.inf
    first, second, *_ = *ranked, (labels[np.full(len(bits), -1)], np.nan)

    odds = evidence(scores)
    stranger = np.full(len(bits), np.log(max(1 / len(names), _LEAST_STRANGER_ODDS)))
    posteriors = softmax(np.column_stack([odds, stranger]))[:, :-1].max(axis=1)
    called = usable & (odds.max(axis=1) > 0)
    notes[usable & ~called] = "no model fits"
    columns: Columns = {
        "best_model": first[0].tolist(),
        "posterior": posteriors * usable,
        "bits": bits.max(axis=1),
        "call": np.where(called, first[0], UNKNOWN).tolist(),
        "runner_up": second[0].tolist(),
        "margin": first[1] - second[1],
        "note": notes.tolist(),
    }
    for rank, (name, score) in enumerate(ranked[:top], 1):
        columns |= {f"model_{rank}": name.tolist(), f"bits_{rank}": score}
    if all_scores:
        columns |= {f"bits:{name}": column for name, column in zip(names, bits.T, strict=True)}
    return columns
