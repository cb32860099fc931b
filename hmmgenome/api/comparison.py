"""Training genome models, and comparing sequences with them, from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from hmmgenome.api.sources import Source, as_entries, as_genome
from hmmgenome.compare import GenomeModel, Scorer, compare, train
from hmmgenome.core.errors import DataError
from hmmgenome.formats.models import as_model, write_model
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


def model_files(paths: Iterable[PathLike]) -> dict[str, Path]:
    """Return the model files among files, folders and results folders, by name."""
    named: dict[str, Path] = {}
    for path in map(Path, paths):
        files = [path]
        if path.is_dir():
            files = _models_in(path / "models") or _models_in(path)
            if not files:
                raise DataError(f"{path}: no .model files; make them with `hmmgenome train genome`")
        for file in files:
            other = named.setdefault(file.stem, file)
            if other != file and not other.samefile(file):
                raise DataError(f"two models are named '{file.stem}': {other} and {file}")
    return named


def _models_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.model"))
