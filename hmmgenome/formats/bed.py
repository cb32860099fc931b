"""Writing BED."""

from collections.abc import Iterable

from hmmgenome.sequence.features import Feature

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
