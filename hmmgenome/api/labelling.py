"""Labelling DNA with a model that has one state for each position."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias

from hmmgenome.api.sources import Source, as_genome
from hmmgenome.api.tables import feature_table
from hmmgenome.compare.model import GenomeModel
from hmmgenome.cpg import IslandModel
from hmmgenome.custom.alignment import Aligner
from hmmgenome.custom.decoding import Method, decode
from hmmgenome.custom.model import CustomModel
from hmmgenome.formats.own_models import read_own_model
from hmmgenome.formats.text import PathLike
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Record

if TYPE_CHECKING:
    import pandas as pd

Labelled: TypeAlias = CustomModel | IslandModel | GenomeModel


def decode_sequences(
    sequences: Source,
    model: CustomModel | PathLike,
    *,
    method: Method = "viterbi",
    paths: int | None = None,
    threads: int | None = None,
) -> "pd.DataFrame":
    """Return a row for each run of one label, as `hmmgenome decode` finds them."""
    own: CustomModel = model if isinstance(model, CustomModel) else read_own_model(model)
    return feature_table(_features(decode(own, as_genome(sequences), method, paths, threads)))


def align_sequences(
    sequences: Source, model: Labelled | PathLike, path: str, *, threads: int | None = None
) -> "pd.DataFrame":
    """Return a row for each label of the pattern `path`, as `hmmgenome align` finds them."""
    return feature_table(_features(aligner(model, path)(as_genome(sequences), threads)))


def aligner(model: Labelled | PathLike, path: str) -> Aligner:
    given = as_labelled(model)
    types = {"island": "CpG_island"} if isinstance(given, IslandModel) else {}
    return Aligner(given.labelled(), path, given.types if isinstance(given, CustomModel) else types)


def as_labelled(model: Labelled | PathLike) -> Labelled:
    if isinstance(model, Labelled):
        return model
    return read_own_model(model, cpg=IslandModel.from_data, genome=GenomeModel.from_data)


def _features(results: Iterable[tuple[Record, list[Feature]]]) -> Iterator[Feature]:
    return (feature for _, features in results for feature in features)
