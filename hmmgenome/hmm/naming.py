"""Names of states and labels, and their numbers."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.hmm.sequences import Sequences

UNKNOWN = -1
"""The number of a label that is not known."""

_MOST_LISTED = 12


def unknown_name(kind: str, name: object, known: Sequence[str]) -> DataError:
    """Return the error for a name that is not one of `known`."""
    listed = ", ".join(known[:_MOST_LISTED]) + (", ..." if len(known) > _MOST_LISTED else "")
    close = get_close_matches(str(name), known, n=1)
    hint = f"did you mean {close[0]!r}? " if close else ""
    return DataError(f"unknown {kind} {str(name)!r}: {hint}the {kind}s are {listed}")


def checked_names(names: Iterable[str], count: int, what: str) -> tuple[str, ...]:
    names = tuple(names)
    if len(names) != count:
        raise DataError(f"the emissions have {count} states, but there are {len(names)} {what}")
    for number, name in enumerate(names):
        if not isinstance(name, str) or not name:
            raise DataError(f"{what} must be text, but that of state {number} is {name!r}")
    return tuple(map(str, names))


def numbered(given: Sequences | Iterable[Any], names: Sequence[str], kind: str) -> Sequences:
    """Turn sequences of names, numbers or None into numbers."""
    lookup: dict[object, int] = {key: n for n, name in enumerate(names) for key in (n, name)}
    lookup.update({None: UNKNOWN, UNKNOWN: UNKNOWN})

    def convert(sequence: Any) -> np.ndarray:
        if isinstance(sequence, np.ndarray) and sequence.dtype.kind in "iub" and sequence.ndim == 1:
            for extreme in int(sequence.min(initial=0)), int(sequence.max(initial=0)):
                if extreme not in lookup:
                    raise unknown_name(kind, extreme, names)
            return sequence.astype(np.int16, copy=False)
        try:
            return np.array([lookup[name] for name in sequence], np.int16)
        except KeyError as error:
            raise unknown_name(kind, error.args[0], names) from None
        except TypeError:
            raise DataError(f"expected a list of {kind}s for each sequence") from None

    if isinstance(given, Sequences):
        return Sequences(convert(given.values), given.bounds)
    return Sequences.of([convert(sequence) for sequence in given])
