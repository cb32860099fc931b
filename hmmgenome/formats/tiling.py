"""Writing features that reach to the end of their sequence, as segments and windows do."""

from collections.abc import Sequence

from hmmgenome.formats import gff3
from hmmgenome.sequence.features import Feature


def format_tiling(features: Sequence[Feature]) -> str:
    """Return one sequence's part of a GFF3 file."""
    region = gff3.format_region(features[0].sequence, max(feature.end for feature in features))
    return region + "".join(map(gff3.format_feature, features))
