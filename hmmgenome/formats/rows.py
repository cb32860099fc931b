"""The rows of GFF, BED and bedGraph files, as programs and spreadsheets really save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from hmmgenome.core.errors import DataError

Row = TypeVar("Row")

MAX_POSITION = 1 << 53

_DIRECTIVE = re.compile(r'["\s]*(#|(track|browser)(\s+[^\s\d]|\s*$)|$)')
_DIRECTIVE_STARTS = frozenset('#tb" \t')
_HEADING_LINES = 20


@dataclass(frozen=True)
class Layout(Generic[Row]):
    """A format of `least` to `most` columns, whose start and end are at `start_column`."""

    name: str
    least: int
    most: int
    start_column: int
    parse: Callable[[list[str]], Row]

    def rows(self, lines: Iterable[str], first_line: int = 1) -> Iterator[Row]:
        """Parse each row, skipping comments anywhere and titles or headings at the top."""
        at_top, heading, headings = first_line == 1, "", 0
        for number, line in enumerate(lines, first_line):
            line = line.rstrip()
            if not line or (line[0] in _DIRECTIVE_STARTS and _DIRECTIVE.match(line)):
                continue
            columns = self.split(line)
            if at_top and not self._has_position(columns):
                heading = heading or self._refusal(line, number)
                if (headings := headings + 1) > _HEADING_LINES:
                    break
                continue
            at_top = False
            try:
                if len(columns) < self.least:
                    raise DataError(f"{self.name} has at least {self.least} columns{_hint(line)}")
                if not columns[0]:
                    raise DataError("the sequence's name is missing")
                row = self.parse(columns)
            except DataError as error:
                raise DataError(f"line {number}: {error}") from None
            yield row
        if at_top and heading:
            raise DataError(heading)

    def split(self, line: str) -> list[str]:
        columns = line.split("\t")
        if len(columns) < self.least:
            return line.split(None, self.most - 1)
        if (line[0] == '"' or '\t"' in line) and len(line) < csv.field_size_limit():
            columns = next(csv.reader([line], delimiter="\t"))
        if " \t" in line or "\t " in line or line[0] == " ":
            return [column.strip() for column in columns]
        return columns

    def _refusal(self, line: str, number: int) -> str:
        if line.startswith(">"):
            return f"this is FASTA, and {self.name} is needed"
        return f"line {number}: this is not {self.name}, which has columns{_hint(line)}"

    def _has_position(self, columns: list[str]) -> bool:
        start, end = self.start_column, self.start_column + 2
        return any(_is_numeral(column) for column in columns[start:end])


def parse_span(start: str, end: str, base: int) -> tuple[int, int]:
    """Return a 0-based, half-open span from columns whose first position is `base`."""
    first, last = parse_position(start), parse_position(end)
    if first < base:
        raise DataError(f"the start {first} is below {base}")
    if last < first:
        raise DataError(f"the end {last} is before the start {first}")
    if last > MAX_POSITION:
        raise DataError(f"the end {end[:40]} is past the limit of {MAX_POSITION:,}")
    return first - base, last


def parse_number(text: str, what: str) -> float:
    try:
        return float(text)
    except ValueError:
        hint = "; write it without commas, with '.' for decimals" if "," in text else ""
        raise DataError(f"the {what} {text[:40]!r} is not a number{hint}") from None


def parse_position(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        value = parse_number(text, "position")
    # R writes 100000 as 1e+05, and pandas as 100000.0. But 1.000 may mean a thousand, and
    # a spreadsheet's 1.23E+07 has lost digits.
    if not (value.is_integer() and re.fullmatch(r"\d+\.0|[\d.]+e\+?\d+", text)):
        raise DataError(f"the position {text[:40]!r} is not a plain whole number")
    return int(value)


def _hint(line: str) -> str:
    marks = [name for mark, name in ((";", "semicolons"), (",", "commas")) if line.count(mark) > 1]
    return " separated by tabs" + (f", not {marks[0]}" if marks and "\t" not in line else "")


def _is_numeral(text: str) -> bool:
    return re.fullmatch(r"[-+]?\d[\d.,' ]*([eE][-+]?\d+)?", text) is not None
