"""Training genome models, and comparing sequences with them, from Python."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from hmmgenome.api.sources import Source, as_entries, as_genome
from hmmgenome.compare import GenomeModel, Scorer, compare, train
from hmmgenome.formats.models import as_model, write_model
from hmmgenome.formats.names import model_files
from hmmgenome.formats.text import PathLike

if TYPE_CHECKING:
    import pandas as pd

Models: TypeAlias = "PathLike | Iterable[PathLike] | Mapping[str, GenomeModel | PathLike]"
"""Model files, folders of them, results folders, or a dictionary of models by name."""


def train_genome(
    genome: Source,
    output: PathLike | None = None,
    *,
    adapt: GenomeModel | PathLike | None = None,
    threads: int | None = None,
) -> GenomeModel:
    """Learn a genome's model for `compare_sequences`, and save it if `output` is given."""
    generic = as_model(adapt, GenomeModel, "genome").model if adapt else None
    model, report = train(as_genome(genome), adapt=generic, threads=threads)
    if output:
        write_model(output, "genome", model, report)
    return model


def compare_sequences(
    queries: Source,
    models: Models,
    *,
    top: int = 0,
    all_scores: bool = False,
    threads: int | None = None,
) -> "pd.DataFrame":
    """Return the table of `hmmgenome compare`: one row per query, in input order.

    `top` adds the names and bits of so many best models, and `all_scores` every model's bits.
    """
    import pandas as pd

    scorer, entries = load_scorer(models), as_entries(queries)
    parts = compare(scorer, entries, top=top, all_scores=all_scores, threads=threads)
    return pd.concat([pd.DataFrame(part.columns) for part in parts], ignore_index=True).replace(
        "", np.nan
    )


def load_scorer(models: Models) -> Scorer:
    if not isinstance(models, Mapping):
        models = model_files([models] if isinstance(models, str | os.PathLike) else models)
    return Scorer({name: as_model(m, GenomeModel, "genome").model for name, m in models.items()})
