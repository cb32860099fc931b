"""A feature for each run of one label."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Literal

import numpy as np

from hmmgenome.core.batching import batched
from hmmgenome.core.errors import DataError
from hmmgenome.core.threads import ordered_map
from hmmgenome.custom.model import DEFAULT_TYPE, CustomModel
from hmmgenome.hmm import ImpossibleSequence, Path, Runs, Sequences
from hmmgenome.sequence.alphabet import assembly_gaps, encode_iupac
from hmmgenome.sequence.features import Feature, feature_id
from hmmgenome.sequence.genome import Record

Method = Literal["viterbi", "posterior"]

GROUP_BASES = 1 << 18


def decode(
    model: CustomModel,
    records: Iterable[Record],
    method: Method = "viterbi",
    paths: int | None = None,
    threads: int | None = None,
) -> Iterator[tuple[Record, list[Feature]]]:
    """Label each record by its best path, each of its `paths` best, or base by base.

    A feature's score is its label's mean posterior. Assembly gaps get no features.
    """

    def work(group: list[Record]) -> list[tuple[Record, list[Feature]]]:
        try:
            if paths:
                return [(group[0], list(_ranked(model, group[0], paths)))]
            return list(zip(group, _labelled(model, group, method), strict=True))
        except ImpossibleSequence as error:
            raise impossible(group[error.index].name) from None

    groups = batched(records, lambda record: record.length, 0 if paths else GROUP_BASES)
    return chain.from_iterable(ordered_map(work, groups, threads))


def impossible(name: str) -> DataError:
    return DataError(
        f"the model cannot produce the sequence {name!r}: every path meets a probability of 0, "
        "or ends outside the final states"
    )


def _observe(group: list[Record]) -> tuple[Sequences, np.ndarray]:
    """Return the records' observations end to end, and the edges of their assembly gaps."""
    texts = [record.letters() for record in group]
    sequences = Sequences.from_lengths(encode_iupac(b"".join(texts)), [len(text) for text in texts])
    gaps = [assembly_gaps(text) + at for text, at in zip(texts, sequences.bounds, strict=False)]
    return sequences, np.concatenate(gaps).ravel()


def _labelled(model: CustomModel, group: list[Record], method: Method) -> Iterator[list[Feature]]:
    sequences, gaps = _observe(group)
    if method == "posterior":
        labels = model.hmm.posterior_decode_all(sequences, threads=1).values
    else:
        labels = _labels_along(model, model.hmm.viterbi_all(sequences, threads=1))
    return _features(model, group, sequences, gaps, labels, "", {})


def _labels_along(model: CustomModel, paths: list[Path]) -> np.ndarray:
    labels = model.hmm.label_numbers
    states = Sequences.of([path.states for path in paths]).values
    return labels.astype(np.min_scalar_type(labels.max()))[states]


def _ranked(model: CustomModel, record: Record, count: int) -> Iterator[Feature]:
    sequences, gaps = _observe([record])
    try:
        paths = model.hmm.best_paths(sequences.values, count)
    except ImpossibleSequence:
        raise
    except DataError as error:
        raise DataError(f"{record.name}: {error}") from None
    for rank, path in enumerate(paths, 1):
        about: dict[str, str | int] = {
            "path": rank,
            "log_probability": f"{path.log_probability:.4f}",
        }
        labels = _labels_along(model, [path])
        yield from next(_features(model, [record], sequences, gaps, labels, f"path{rank}_", about))


def _features(
    model: CustomModel,
    group: list[Record],
    sequences: Sequences,
    gaps: np.ndarray,
    labels: np.ndarray,
    prefix: str,
    about: Mapping[str, str | int],
) -> Iterator[list[Feature]]:
    runs = Runs.of(labels, np.append(sequences.bounds, gaps))
    scores = model.hmm.mean_posteriors(sequences, runs, threads=1)
    outside_gaps = gaps.searchsorted(runs.starts, side="right") % 2 == 0
    columns = [column[outside_gaps] for column in (*runs, scores)]
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    shares = pairwise(columns[0].searchsorted(sequences.bounds).tolist())
    names = model.hmm.label_names
    for record, at, (first, last) in zip(group, sequences.bounds.tolist(), shares, strict=False):
        yield [
            label_feature(
                record.name, f"{prefix}run{rank}", names[label], start - at, end - at, score,
                model.types, about,
            )
            for rank, (start, end, label, score) in enumerate(rows[first:last], 1)
        ]  # fmt: skip


def label_feature(
    sequence: str,
    tag: str,
    label: str,
    start: int,
    end: int,
    score: float | None,
    types: Mapping[str, str],
    about: Mapping[str, str | int],
) -> Feature:
    attributes = {"ID": feature_id(sequence, tag), "Name": label, **about}
    kind = types.get(label, DEFAULT_TYPE)
    return Feature(sequence, kind, start, end, score=score, attributes=attributes)
