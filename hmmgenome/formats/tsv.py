"""Writing tables that spreadsheets open safely."""

import re
from collections.abc import Iterable

_NEEDS_QUOTES = re.compile(r'["\t\r\n]')
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def format_row(cells: Iterable[object]) -> str:
    """Return one line. Floats get six significant digits, and `None` is an empty cell."""
    return "\t".join(map(_format_cell, cells)) + "\n"


def format_text(text: str) -> str:
    """Return text as a cell that no spreadsheet takes for a formula."""
    if text.startswith(_FORMULA_STARTS):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _format_cell(cell: object) -> str:
    if isinstance(cell, str):
        return format_text(cell)
    return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)
