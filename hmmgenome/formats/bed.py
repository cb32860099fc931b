"""Reading and writing BED."""

from collections.abc import Iterable

from hmmgenome.formats.rows import Layout, parse_span
from hmmgenome.sequence.features import Feature

TYPE = "interval"
"""The type of the features read from BED, which names none."""

_TOP_SCORE = 1000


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


def _to_feature(columns: list[str]) -> Feature:
    strand = columns[5] if columns[5:6] in (["+"], ["-"]) else "."
    attributes = {"Name": columns[3]} if len(columns) > 3 else {}
    start, end = parse_span(columns[1], columns[2], base=0)
    return Feature(columns[0], TYPE, start, end, strand, attributes=attributes)


LAYOUT = Layout("BED", least=3, most=12, start_column=1, parse=_to_feature)
