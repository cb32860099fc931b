"""Training a user's model on a genome, with whatever labels are known."""

import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.custom.decoding import impossible
from hmmgenome.custom.model import BASES, CustomModel
from hmmgenome.hmm import HMM, ImpossibleSequence, Sequences
from hmmgenome.hmm.naming import UNKNOWN, unknown_name
from hmmgenome.sequence.alphabet import encode_iupac
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import Window, spread_sample

logger = logging.getLogger(__name__)

SAMPLE_BASES = 20_000_000
ADAPTATION_STRENGTH = 30.0
_WINDOW = 100_000
_TOLERANCE_PER_BASE = 1e-6

Known = dict[str, np.ndarray]
"""For each sequence, rows of start, end and label number, the longest first."""


def train(
    model: CustomModel,
    genome: Genome,
    *,
    annotation: Sequence[Feature] | None = None,
    elsewhere: str | None = None,
    strength: float = 0,
    iterations: int = 100,
    method: Literal["baum-welch", "viterbi"] = "baum-welch",
    threads: int | None = None,
) -> tuple[CustomModel, Data]:
    """Return the trained model and a report.

    The `annotation` fixes the labels of the bases that it covers; the other bases of its sequences
    have the label `elsewhere`, or any. A `strength` holds the model near its start, to adapt it.
    """
    hmm = model.hmm
    known = _known_labels(model, annotation) if annotation is not None else {}
    if elsewhere is not None and elsewhere not in hmm.label_names:
        raise unknown_name("label", elsewhere, hmm.label_names)
    rest = UNKNOWN if elsewhere is None else hmm.label_names.index(elsewhere)
    windows, is_cut = _windows(hmm, genome, known, labelled_throughout=elsewhere is not None)
    observations = encode_iupac(b"".join(window.letters() for window in windows))
    if not (observations < len(BASES)).any():
        raise DataError("there is nothing to train on: the sequence has no A, C, G or T")
    sequences = Sequences.from_lengths(observations, [end - start for _, start, end in windows])
    try:
        result = hmm.fit(
            sequences,
            iterations,
            _TOLERANCE_PER_BASE * len(observations),
            labels=[_labels(window, known, rest) for window in windows] if known else None,
            method=method,
            pseudocount=0 if strength else 1,
            prior_strength=strength,
            frozen=["start"] if is_cut else [],
            threads=threads,
        )
    except ImpossibleSequence as error:
        cause = impossible(windows[error.index].record.name)
        raise DataError(f"{cause}{', or contradicts the annotation' if known else ''}") from None
    if iterations and not result.converged:
        logger.warning("training was still improving after %d iterations", iterations)
    history = {"history": list(result.history), "stop_reason": result.stop_reason}
    report = {"training": history | {"method": method, "bases": len(observations)}}
    return replace(model, hmm=result.model), report


def _known_labels(model: CustomModel, annotation: Sequence[Feature]) -> Known:
    """Take a row's label from its name, or else from its type."""
    numbers = {label: number for number, label in enumerate(model.hmm.label_names)}
    types = list(model.types.values())
    by_type = {
        kind: numbers[label] for label, kind in model.types.items() if types.count(kind) == 1
    }
    by_type |= numbers
    rows = defaultdict(list)
    for feature in sorted(annotation, key=lambda feature: feature.start - feature.end):
        label = numbers.get(str(feature.attributes.get("Name")), by_type.get(feature.type))
        if label is not None:
            rows[feature.sequence].append((feature.start, feature.end, label))
    used = sum(map(len, rows.values()))
    if not used:
        raise DataError(
            "no row of the annotation has a label of the model as its name or its type; "
            f"the labels are {', '.join(numbers)}"
        )
    if used < len(annotation):
        logger.warning(
            "%d of the annotation's %d rows have no label of the model, and were not used",
            len(annotation) - used,
            len(annotation),
        )
    return {name: np.array(own) for name, own in rows.items()}


def _within(window: Window, known: Known) -> np.ndarray:
    rows = known.get(window.record.name, np.empty((0, 3), int))
    return rows[(rows[:, 0] < window.end) & (rows[:, 1] > window.start)]


def _labels(window: Window, known: Known, rest: int) -> np.ndarray:
    """Paint the rows in order, so that one inside another wins."""
    labels = np.full(
        window.end - window.start, rest if window.record.name in known else UNKNOWN, np.int16
    )
    for start, end, label in _within(window, known).tolist():
        labels[max(start - window.start, 0) : end - window.start] = label
    return labels


def _windows(
    hmm: HMM, genome: Genome, known: Known, labelled_throughout: bool
) -> tuple[list[Window], bool]:
    """Return what to train on, and whether it cuts sequences.

    A large genome is sampled, where it is annotated if it is. Only a model that can start and end
    in any state may see parts of sequences.
    """
    if genome.length <= SAMPLE_BASES:
        return spread_sample(genome, genome.length, max(genome.length, 1)), False
    can_cut = bool(hmm.start.all()) and len(hmm.final) == hmm.n_states
    windows = spread_sample(genome, genome.length, _WINDOW if can_cut else genome.length)
    if known:
        windows = [window for window in windows if window.record.name in known]
        windows = [w for w in windows if labelled_throughout or len(_within(w, known))]
    bases = sum(end - start for _, start, end in windows)
    return windows[:: math.ceil(bases / SAMPLE_BASES)], can_cut
