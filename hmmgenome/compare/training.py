"""Training a genome's model from its sequence alone."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from hmmgenome.compare.emissions import Interpolated, Lessons, guess, lessons_of
from hmmgenome.compare.model import (
    ANY_BASE,
    CYCLES,
    GENE_CLASSES,
    MAX_ORDER,
    NONCODING,
    STATES,
    GenomeModel,
    at_order,
    build,
    start_anywhere,
)
from hmmgenome.core.archive import Data
from hmmgenome.core.training import Training
from hmmgenome.hmm import HMM, Markov, Sequences
from hmmgenome.sequence.alphabet import AMBIGUOUS, C, G, encode
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import spread_sample

SAMPLE_BASES, WINDOW = 10_000_000, 5_000
_LOWEST_ORDER = 2
_SEARCH = ((200_000, _LOWEST_ORDER, 4), (500_000, 3, 4), (1_000_000, 4, 1))
"""The bases, order and iterations of rounds that find the genes. A last one sees it all."""
_BASES_PER_CONTEXT = 15
_TRANSITION_PRIOR = 1000
_SAME_ON_BOTH_STRANDS = [
    group
    for forward, reverse in ((CYCLES[kind, "+"], CYCLES[kind, "-"]) for kind in GENE_CLASSES)
    for group in (
        [(NONCODING, forward[0]), (NONCODING, reverse[0])],
        [(forward[-1], NONCODING), (reverse[-1], NONCODING)],
    )
]


def train(
    genome: Genome, *, adapt: GenomeModel | None = None, threads: int | None = None
) -> tuple[GenomeModel, Data]:
    """Train on a bounded sample, from nothing or from `adapt`, and report on it."""
    windows = [window.letters() for window in spread_sample(genome, SAMPLE_BASES, WINDOW)]
    return train_on(windows, adapt=adapt, threads=threads)


def train_on(
    windows: Sequence[bytes],
    *,
    adapt: GenomeModel | None = None,
    max_order: int = MAX_ORDER,
    threads: int | None = None,
) -> tuple[GenomeModel, Data]:
    sample = _sequences(windows)
    known = int(np.count_nonzero(sample.values != AMBIGUOUS))
    gc = np.count_nonzero((sample.values == C) | (sample.values == G)) / known if known else 0.5
    contexts = known / (len(STATES) * _BASES_PER_CONTEXT)
    order = min(max(int(math.log(max(contexts, 1), 4)), _LOWEST_ORDER), max_order)

    hmm = build(guess(gc))
    for bases, highest, iterations in _SEARCH:
        few = _sequences(windows[:: max(round(len(sample.values) / bases), 1)])
        hmm = _fit(hmm, few, min(highest, order), iterations, [], threads).model
    lessons = lessons_of(adapt.emissions) if adapt else []
    if adapt:
        # A distant genome's model is a worse start than none, but its contexts still teach.
        hmm = max(hmm, adapt.hmm(), key=lambda start: start.log_likelihoods(few, threads).sum())
        order = max(order, adapt.emissions.order)
    training = _fit(hmm, sample, order, 1, lessons, threads)
    report = {"known_bases": known, "gc_content": round(gc, 3), "order": order}
    return GenomeModel.of(training.model), report | {"log_likelihood": training.history[-1]}


def _fit(
    hmm: HMM, sample: Sequences, order: int, iterations: int, lessons: Lessons, threads: int | None
) -> Training[HMM]:
    start = at_order(cast(Markov, hmm.emissions), order)
    emissions = Interpolated(start.probabilities, ANY_BASE, start.context_weights, lessons)
    return replace(start_anywhere(hmm), emissions=emissions).fit(
        sample,
        iterations,
        tolerance=0,
        prior_strength=_TRANSITION_PRIOR,
        frozen=["start"],
        tied_transitions=_SAME_ON_BOTH_STRANDS,
        threads=threads,
    )


def _sequences(windows: Sequence[bytes]) -> Sequences:
    return Sequences.from_lengths(encode(b"".join(windows)), [*map(len, windows)])
