"""Training the island model on a genome, alone or with known islands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.core.training import Training
from hmmgenome.cpg.decoding import composition
from hmmgenome.cpg.emissions import STATES, CpGEmissions, flank_shares
from hmmgenome.cpg.model import LABELS, IslandModel, Limits, vertebrate_prior
from hmmgenome.cpg.observations import (
    ASSEMBLY_GAP,
    DECAYS,
    EXPECTED,
    FIRST_SPACE,
    FLANKS,
    Observations,
    observe,
)
from hmmgenome.cpg.screening import screen
from hmmgenome.hmm import HMM, Sequences
from hmmgenome.hmm.naming import UNKNOWN
from hmmgenome.hmm.probabilities import stationary
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import Window, spread_sample

SAMPLE_BASES, WINDOW = 16_000_000, 20_000
PRIOR_STRENGTH = 3000
"""In observations per state. Half a megabase of a mammal gives about as many."""
_WEAK_PRIOR = 100
_SCREENED_BASES = 2_000_000
_MAX_ITERATIONS, _NATS_PER_OBSERVATION = 30, 2e-5
_EDGE_DOUBT = 50
"""Annotations disagree on edges, so this many bases beside a known island have no label."""
_SMALLEST_SHARE = 0.02
"""The share of known islands that the limits may exclude."""
_ANY_RATIO = 100.0  # No sequence is this rich in CpG, so none is ruled out.


def train(
    genome: Genome,
    *,
    annotation: Sequence[Feature] | None = None,
    adapt: IslandModel | None = None,
    threads: int | None = None,
) -> tuple[IslandModel, Data]:
    """Tune `adapt`, by default the vertebrate prior, to a genome, and report what was decided."""
    generic = adapt or vertebrate_prior()
    sample = [window.letters() for window in spread_sample(genome, _SCREENED_BASES, WINDOW)]
    verdict = screen(sample, max((record.length for record in genome), default=0))
    measures = {"genome_bases": genome.length} | verdict.measures
    if annotation is not None:
        model, report = _train_on_labels(genome, annotation, generic, verdict.can_train, threads)
        return model, report | measures
    report = {"has_islands": verdict.has_islands, "reason": verdict.reason} | measures
    if not verdict.can_train:
        return replace(generic, has_islands=verdict.has_islands), report
    observations = observe([w.letters() for w in spread_sample(genome, SAMPLE_BASES, WINDOW)])
    training = _fit(generic.hmm, observations, PRIOR_STRENGTH, threads=threads)
    return IslandModel(training.model, generic.limits), report | _describe(training, observations)


def train_from_nothing(observations: Observations) -> HMM:
    """Train from a rough guess, as the prior itself was. This takes megabases of a vertebrate."""
    symbols = observations.symbols.values
    flanks = np.bincount(symbols[symbols < FIRST_SPACE] // 2, minlength=FLANKS) + 1.0
    echoes = np.array([0.01, 0.01, 0.01, 0.7, 0.01])
    guess = CpGEmissions(
        ratios=np.array([0.15, 0.3, 0.4, 0.6, 0.9]),
        decays=np.full((len(STATES), len(EXPECTED), DECAYS), 1 / DECAYS),
        echoes=np.column_stack([1 - echoes, echoes]),
        # The flanks that are commonest by far are those of the commonest repeat.
        flanks=np.array([flank_shares(flanks), flank_shares(flanks**3)]),
    )
    uniform = np.full(len(STATES), 1 / len(STATES))
    hmm = HMM(uniform, 0.98 * np.eye(len(STATES)) + 0.02 * uniform, guess, STATES, labels=LABELS)
    for _ in range(2):  # The second round's prior is the first one's result, and not the guess.
        hmm = _fit(hmm, observations, _WEAK_PRIOR).model
    return hmm


def _fit(
    generic: HMM,
    observations: Observations,
    strength: float,
    labels: Sequences | None = None,
    threads: int | None = None,
) -> Training[HMM]:
    training = generic.fit(
        observations.symbols,
        _MAX_ITERATIONS,
        _NATS_PER_OBSERVATION * len(observations.edges),
        labels=labels,
        prior_strength=strength,
        frozen=["start"],
        threads=threads,
    )
    return replace(training, model=_reversible(training.model))


def _reversible(hmm: HMM) -> HMM:
    """Make the chain read the same backwards, so that both strands give the same islands."""
    flows = stationary(hmm.transitions)[:, None] * hmm.transitions
    flows = (flows + flows.T) / 2
    start = flows.sum(axis=1)
    return replace(hmm, start=start, transitions=flows / start[:, None])


def _describe(training: Training[HMM], observations: Observations) -> Data:
    hmm = training.model
    ratios = hmm.emissions.to_data()["ratios"]
    return {
        "training": {
            "bases": int(observations.edges[-1]),
            "history": list(training.history),
            "stop_reason": training.stop_reason,
        },
        "states": {
            name: {"cpg_ratio": round(float(ratio), 3), "share_of_cpgs": round(float(share), 4)}
            for name, ratio, share in zip(STATES, ratios, hmm.start, strict=True)
        },
    }


def _train_on_labels(
    genome: Genome,
    islands: Sequence[Feature],
    generic: IslandModel,
    depleted: bool,
    threads: int | None,
) -> tuple[IslandModel, Data]:
    """Known islands fix the label; Baum-Welch still shares the rest among the background states.

    A sequence without a known island may just not have been annotated, so it is left out.
    """
    spans = defaultdict(list)
    for island in islands:
        spans[island.sequence].append((island.start, island.end))
    annotated = Genome(tuple(record for record in genome if record.name in spans))
    windows = spread_sample(annotated, SAMPLE_BASES, WINDOW)
    observations = observe([window.letters() for window in windows])
    known = {name: np.array(pairs) for name, pairs in spans.items()}
    labels = _labels(generic.hmm, windows, observations, known)
    training = _fit(generic.hmm, observations, PRIOR_STRENGTH, labels, threads)

    letters = [r.letters(start, end) for r in annotated for start, end in spans[r.name]]
    sizes = [(len(island), *composition(island)[:2]) for island in letters if island]
    if not any(cpgs for _, _, cpgs in sizes):
        raise DataError("no known island holds a CpG: is the annotation from this genome?")
    smallest = np.minimum(np.quantile(sizes, _SMALLEST_SHARE, axis=0), Limits()[:3]).tolist()
    limits = Limits(*smallest)
    if not depleted:
        limits = limits._replace(max_sequence_ratio=_ANY_RATIO)
    report = {"has_islands": True, "reason": f"Trained on {len(islands):,} known islands."}
    return IslandModel(training.model, limits), report | _describe(training, observations)


def _labels(
    hmm: HMM, windows: list[Window], observations: Observations, known: dict[str, np.ndarray]
) -> Sequences:
    background, island = map(hmm.label_names.index, ("background", "island"))
    by_base = np.full(observations.edges[-1] + 1, background, np.int8)
    offset = 0
    for record, start, end in windows:
        spans, part = known[record.name], by_base[offset : offset + end - start]
        near = spans[(spans[:, 0] < end + _EDGE_DOUBT) & (spans[:, 1] > start - _EDGE_DOUBT)]
        for margin, label in ((_EDGE_DOUBT, UNKNOWN), (0, island)):
            for left, right in np.maximum(near - start + (-margin, margin), 0):
                part[left:right] = label
        offset += len(part)
    labels = by_base[(observations.edges[:-1] + observations.edges[1:]) // 2]
    labels[observations.symbols.values == ASSEMBLY_GAP] = background
    return Sequences(labels, observations.symbols.bounds)
