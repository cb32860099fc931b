"""Features as a DataFrame."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from hmmgenome.sequence.features import Feature

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("id", "sequence", "start", "end", "probability")


def table(rows: Sequence[dict[str, object]], first: Sequence[str]) -> "pd.DataFrame":
    """Return a table that has the `first` columns even if it has no rows."""
    import pandas as pd

    return pd.DataFrame(rows, columns=list(dict.fromkeys(chain(first, *rows))))


def feature_table(features: Iterable[Feature]) -> "pd.DataFrame":
    """Return a row for each feature, with its attributes in lower case as further columns."""
    rows: list[dict[str, object]] = [
        {"sequence": f.sequence, "start": f.start, "end": f.end, "probability": f.score}
        | {name.lower(): value for name, value in f.attributes.items()}
        for f in features
    ]
    return table(rows, _COLUMNS)
