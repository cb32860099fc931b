"""Reading and writing bedGraph."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.core.runs import Runs
from hmmgenome.formats.rows import MAX_POSITION, Layout, parse_number, parse_span
from hmmgenome.formats.text import MAX_LINE, PathLike, open_text
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.track import Track

_MISSING = ("NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", ".", "")
_MISSING_AT_END = re.compile(f"\t(?:{'|'.join(map(re.escape, _MISSING))})\n")
_BLOCK = 1 << 18
_REPEATED_SHARE = 0.4
"""Arrays repeat a few probes. Two tracks in one file repeat half of their intervals."""

_Columns = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""Each row's sequence number, start, end and value."""


def read_bedgraph(path: PathLike) -> list[Track]:
    """Return a track per sequence, in order of first appearance. Infinite values are missing."""
    numbers: dict[str, int] = {}
    with open_text(path) as handle:
        blocks = list(_blocks(handle, numbers))
        if not numbers:
            raise DataError("there are no bedGraph rows")
        columns = [np.concatenate(column) for column in zip(*blocks, strict=True)]
        del blocks
        sequence, starts, ends, values = _sorted(*columns)
        values[np.isinf(values)] = np.nan
        if np.isnan(values).all():
            raise DataError("no row has a value: bedGraph has a number in column 4")
    edges = np.searchsorted(sequence, np.arange(len(numbers) + 1))
    return [
        Track(name, starts[a:b], ends[a:b], values[a:b])
        for name, a, b in zip(numbers, edges[:-1], edges[1:], strict=True)
    ]


def format_means(segments: Iterable[Feature]) -> str:
    return "".join(
        f"{s.sequence}\t{s.start}\t{s.end}\t{s.attributes['mean']:.6g}\n" for s in segments
    )


def _blocks(handle: TextIO, numbers: dict[str, int]) -> Iterator[_Columns]:
    line = 1
    while text := handle.read(_BLOCK) + handle.readline(MAX_LINE):
        if len(text) == _BLOCK + MAX_LINE:
            raise DataError(f"a line reaches the limit of {MAX_LINE:,} characters")
        yield (
            _parse_plain(text, numbers)
            or _parse_plain(_MISSING_AT_END.sub("\tnan\n", text), numbers)
            or _parse_any(text, line, numbers)
        )
        line += text.count("\n")


def _parse_plain(text: str, numbers: dict[str, int]) -> _Columns | None:
    """Parse a block quickly, unless a row is anything other than plain and right."""
    if "#" in text or '"' in text or text.isspace():
        return None
    try:
        lines = text.split("\n")
        names, starts, ends, values = np.loadtxt(lines, "O,i8,i8,f8", unpack=True, ndmin=1)
    except ValueError:
        return None
    if ((starts < 0) | (ends < starts) | (ends > MAX_POSITION)).any():
        return None
    runs = Runs.of(names)
    found = [numbers.setdefault(name, len(numbers)) for name in runs.values]
    sequence = np.array(found, np.int32).repeat(runs.lengths)
    return sequence, starts.copy(), ends.copy(), values.copy()


def _parse_any(text: str, first_line: int, numbers: dict[str, int]) -> _Columns:
    def parse(columns: list[str]) -> tuple[int, int, int, float]:
        value = columns[3] if len(columns) > 3 else ""
        return (
            numbers.setdefault(columns[0], len(numbers)),
            *parse_span(columns[1], columns[2], base=0),
            np.nan if value in _MISSING else parse_number(value, "value"),
        )

    layout = Layout("bedGraph", least=3, most=5, start_column=1, parse=parse)
    rows = np.array(list(layout.rows(text.split("\n"), first_line)), "i4,i8,i8,f8")
    return rows["f0"], rows["f1"], rows["f2"], rows["f3"]


def _sorted(*columns: np.ndarray) -> tuple[np.ndarray, ...]:
    sequence, starts, ends, values = columns
    steps = np.diff(sequence)
    if ((steps > 0) | ((steps == 0) & (starts[1:] > starts[:-1]))).all():
        return columns
    order = np.argsort(starts)
    order = order[np.argsort(sequence[order], kind="stable")]
    if not (np.diff(sequence[order]) | np.diff(starts[order])).all():
        order = np.lexsort((values, ends, starts, sequence))  # Slower, but it settles ties.
    columns = tuple(column[order] for column in columns)
    repeated = np.logical_and.reduce([np.diff(column) == 0 for column in columns[:3]])
    if repeated.sum() > _REPEATED_SHARE * len(order):
        raise DataError("most intervals occur more than once: give each track a file of its own")
    return columns
