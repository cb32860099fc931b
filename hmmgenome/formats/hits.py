"""Writing the table of `hmmgenome compare`, a column at a time."""

from collections.abc import Mapping

import numpy as np

from hmmgenome.formats.tsv import format_text


def format_columns(columns: Mapping[str, list[str] | np.ndarray]) -> str:
    """Return the rows, without a header. NaN is an empty cell."""
    cells = [_format_column(name, values) for name, values in columns.items()]
    return "\n".join(map("\t".join, zip(*cells, strict=True))) + "\n"


def _format_column(name: str, values: list[str] | np.ndarray) -> list[str]:
    if isinstance(values, list):
        formatted = {text: format_text(text) for text in set(values)}
        return [formatted[text] for text in values]
    pattern = {"length": "%d", "posterior": "%.4f"}.get(name, "%.2f")
    text = f"{pattern}\t" * len(values) % tuple(values.tolist())
    return text.replace("nan", "").split("\t")[:-1]
