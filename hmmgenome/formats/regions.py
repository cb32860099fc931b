"""Writing labelled stretches: as BED where the file's name says so, and otherwise as GFF3."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

from hmmgenome.formats import bed, gff3
from hmmgenome.formats.names import ending
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Record


def region_writer(handle: TextIO, path: Path) -> Callable[..., None]:
    """Start a file, and return the function that adds one sequence's features.

    Without its record, a sequence is taken to end with its features.
    """
    as_bed = ending(path) == ".bed"
    handle.write("" if as_bed else gff3.HEADER)

    def write(features: Sequence[Feature], record: Record | None = None) -> None:
        if as_bed:
            handle.write(bed.format_features(features))
        elif record:
            handle.write(gff3.format_record(record, features))
        elif features:
            handle.write(gff3.format_region(features[0].sequence, max(f.end for f in features)))
            handle.writelines(map(gff3.format_feature, features))

    return write
