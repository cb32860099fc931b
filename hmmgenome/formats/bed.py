"""Reading and writing BED."""

from collections.abc import Iterable, Iterator

from hmmgenome.core.errors import DataError
from hmmgenome.formats.rows import Layout, parse_position, parse_span
from hmmgenome.sequence.features import Feature

TYPE = "interval"
"""The type of the features read from BED, which names none."""

_TOP_SCORE = 1000
_GENE_COLUMNS = 12


def format_features(features: Iterable[Feature]) -> str:
    """Return BED6 rows, named by each feature's Name, ID or type."""
    return "".join(
        f"{f.sequence}\t{f.start}\t{f.end}\t"
        f"{f.attributes.get('Name') or f.attributes.get('ID') or f.type}\t"
        f"{scale_score(f.score)}\t{f.strand}\n"
        for f in features
    )


def scale_score(probability: float | None) -> int:
    """Return a probability on BED's scale of 0 to 1000."""
    return round(_TOP_SCORE * min(max(probability or 0, 0), 1))


def _to_features(columns: list[str]) -> list[Feature]:
    """Return a row's interval or, for a gene in BED12, its coding parts."""
    strand = columns[5] if columns[5:6] in (["+"], ["-"]) else "."
    attributes = {"Name": columns[3]} if len(columns) > 3 else {}
    start, end = parse_span(columns[1], columns[2], base=0)
    if len(columns) < _GENE_COLUMNS or strand == ".":
        return [Feature(columns[0], TYPE, start, end, strand, attributes=attributes)]
    attributes["ID"] = f"{columns[3]}:{start + 1}-{end}"  # A name may stand at several places.
    return [
        Feature(columns[0], "CDS", *part, strand, attributes=attributes)
        for part in _thick_blocks(start, columns)
    ]


def _thick_blocks(origin: int, columns: list[str]) -> Iterator[tuple[int, int]]:
    first, last = parse_span(columns[6], columns[7], base=0)
    sizes, offsets = (column.rstrip(",").split(",") for column in columns[10:12])
    if len(sizes) != len(offsets):
        raise DataError(f"there are {len(sizes)} block sizes, but {len(offsets)} block starts")
    for size, offset in zip(sizes, offsets, strict=True):
        start = origin + parse_position(offset)
        end = start + parse_position(size)
        if max(start, first) < min(end, last):
            yield max(start, first), min(end, last)


LAYOUT = Layout("BED", least=3, most=_GENE_COLUMNS, start_column=1, parse=_to_features)
BINNED_LAYOUT = Layout("BED", 4, 1 + _GENE_COLUMNS, 2, lambda columns: _to_features(columns[1:]))
"""UCSC's database tables, such as cpgIslandExt.txt, put a bin number first."""
