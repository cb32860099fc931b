"""Training a genome's model from its sequence alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from hmmgenome.compare.emissions import Interpolated, guess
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
from hmmgenome.hmm import Markov, Sequences
from hmmgenome.sequence.alphabet import AMBIGUOUS, C, G, encode
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import spread_sample

SAMPLE_BASES, WINDOW = 10_000_000, 5_000
_ROUNDS = ((200_000, 2, 4), (500_000, 3, 5), (500_000, 4, 1), (SAMPLE_BASES, MAX_ORDER, 1))
"""Bases, highest order and iterations. Small samples find the genes; the last fills the tables."""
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
    codes = _sequences(windows).values
    known = int(np.count_nonzero(codes != AMBIGUOUS))
    gc = np.count_nonzero((codes == C) | (codes == G)) / known if known else 0.5
    generic = adapt.emissions if adapt else None
    emissions = generic or guess(gc)
    hmm = adapt.hmm(emissions) if adapt else build(emissions)
    affordable = [
        k for k in range(max_order + 1) if len(STATES) * 4**k * _BASES_PER_CONTEXT <= known
    ]

    rounds = []
    for bases, highest, iterations in _ROUNDS:
        order = max(min(highest, max(affordable, default=0)), emissions.order)
        wider = at_order(emissions, order)
        generic = generic and at_order(generic, order)
        emissions = Interpolated(wider.probabilities, ANY_BASE, wider.context_weights, generic)
        sample = _sequences(windows[:: max(round(len(codes) / bases), 1)])
        training = replace(hmm, emissions=emissions).fit(
            sample,
            iterations,
            tolerance=0,
            prior_strength=_TRANSITION_PRIOR,
            frozen=["start"],
            tied_transitions=_SAME_ON_BOTH_STRANDS,
            threads=threads,
        )
        hmm = start_anywhere(training.model)
        emissions = cast(Markov, hmm.emissions)
        rounds.append({"bases": len(sample.values), "order": order, "history": [*training.history]})
    report = {"known_bases": known, "gc_content": round(gc, 3), "order": order, "rounds": rounds}
    return GenomeModel.of(hmm), report


def _sequences(windows: Sequence[bytes]) -> Sequences:
    return Sequences.from_lengths(encode(b"".join(windows)), [*map(len, windows)])
