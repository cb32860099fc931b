"""A whole run at a glance: one row per genome, and where the queries come from."""

import csv
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.formats.text import open_text
from hmmgenome.formats.tsv import format_row
from hmmgenome.report.results import OVERVIEW, REPORT, read_json

COLUMNS = [
    *("genome", "sequences", "bases", "n50", "gc_percent"),
    *("kind", "table", "genes", "coding_percent", "cpg_islands", "warnings"),
]
_QUERIES_SHOWN = 500
_HEADLINES = 10


@dataclass(frozen=True)
class Comparison:
    """The first rows of a table from `compare`, and how often each call was made."""

    link: str
    header: list[str]
    rows: list[list[str]]
    calls: Counter[str]


@dataclass(frozen=True)
class Summary:
    """Each genome is its overview with a `link`. Links are relative to the index page."""

    genomes: list[Data]
    comparison: Comparison | None
    others: list[str]
    unfinished: Sequence[str]

    @classmethod
    def read(
        cls,
        outdir: Path,
        folders: Iterable[Path],
        hits: Path | None,
        others: Iterable[Path],
        unfinished: Sequence[str] = (),
    ) -> "Summary":
        def link(path: Path) -> str:
            return os.path.relpath(path, outdir)

        genomes = [read_json(f / OVERVIEW) | {"link": link(f / REPORT)} for f in folders]
        comparison = _read_comparison(hits, link(hits)) if hits else None
        return cls(genomes, comparison, list(map(link, others)), unfinished)

    def table(self) -> Iterator[str]:
        """Yield the lines of summary.tsv."""
        yield format_row(COLUMNS)
        for genome in self.genomes:
            cells = genome | {"warnings": "; ".join(genome["warnings"])}
            yield format_row(cells[column] for column in COLUMNS)

    def headlines(self) -> Iterator[str]:
        """Yield a few lines that say what was found."""
        for genome in self.genomes[:_HEADLINES]:
            counts = {"genes": genome["genes"], "CpG islands": genome["cpg_islands"]}
            found = [f"{count:,} {noun}" for noun, count in counts.items() if count is not None]
            yield f"{genome['genome']}: {', '.join(found) or 'not annotated'}"
        if len(self.genomes) > _HEADLINES:
            yield f"and {len(self.genomes) - _HEADLINES:,} more in summary.tsv"
        if self.unfinished:
            yield f"Left out, because they failed: {', '.join(self.unfinished)}"
        if self.comparison:
            calls = self.comparison.calls.most_common(_HEADLINES)
            yield f"Queries: {', '.join(f'{count:,} {call}' for call, count in calls)}"


def _read_comparison(path: Path, link: str) -> Comparison:
    with open_text(path) as handle:
        table = csv.reader(handle, delimiter="\t")
        header = next(table, [])
        if "call" not in header:
            raise DataError("this is not a table from `hmmgenome compare`")
        comparison, call = Comparison(link, header, [], Counter()), header.index("call")
        for row in table:
            if len(row) != len(header):
                raise DataError(f"line {table.line_num} does not have {len(header)} columns")
            comparison.calls[row[call]] += 1
            if len(comparison.rows) < _QUERIES_SHOWN:
                comparison.rows.append(row)
        return comparison
