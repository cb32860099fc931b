"""Known annotations in any format that users bring: GFF3, GTF, BED, GenBank or EMBL."""

from collections.abc import Collection, Container, Iterable
from itertools import chain
from logging import getLogger
from typing import NamedTuple, TextIO

from hmmgenome.core.errors import DataError
from hmmgenome.formats import bed, flatfile, gff
from hmmgenome.formats.rows import Layout
from hmmgenome.formats.text import PathLike, display_name, first_text, lines, open_text
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome

logger = getLogger(__name__)


class AnnotationFile(NamedTuple):
    """A file's rows, and the lengths of the sequences that it declares."""

    features: list[Feature]
    lengths: dict[str, int]


def read_annotation(path: PathLike, unwanted: Container[str] = ()) -> AnnotationFile:
    """Read a file, whose content tells its format, without the `unwanted` types of row."""
    features: list[Feature] = []
    lengths: dict[str, int] = {}
    with open_text(path) as handle:
        if format := flatfile.flat_format(handle):
            for record in flatfile.parse(handle, format, features=True):
                lengths[flatfile.record_name(record)] = len(record)
                features += flatfile.coding_features(record)
        elif first_text(handle).lstrip().startswith(">"):
            raise DataError("this is FASTA, and an annotation is needed")
        elif layout := _bed_layout(handle):
            features += chain.from_iterable(layout.rows(lines(handle)))
        else:
            features += gff.parse(handle, lengths, unwanted)
    return AnnotationFile(features, lengths)


def check_names(names: Collection[str], known: Collection[str], other: str = "the genome") -> None:
    """Refuse an annotation that shares no sequence name with what it should describe."""
    if names and known and not any(name in known for name in names):
        raise DataError(
            f"its sequence names ({_some(names)}) match none of those in {other} ({_some(known)})"
        )


def on_genome(features: list[Feature], genome: Genome, path: PathLike) -> list[Feature]:
    """Return the features that lie on the genome, with a warning about any others."""
    lengths = {record.name: record.length for record in genome}
    check_names(dict.fromkeys(feature.sequence for feature in features), lengths)
    kept = [feature for feature in features if feature.end <= lengths.get(feature.sequence, -1)]
    if len(kept) < len(features):
        if not kept:
            raise DataError("every row lies beyond the end of its sequence in the genome")
        strays = dict.fromkeys(f.sequence for f in features if f.end > lengths.get(f.sequence, -1))
        logger.warning(
            "%s: skipped %d of %d rows, whose sequence is not in the genome or is too short (%s)",
            display_name(path),
            len(features) - len(kept),
            len(features),
            _some(strays),
        )
    return kept


def _bed_layout(handle: TextIO) -> Layout[list[Feature]] | None:
    """Go by the first row with numbers in BED's position columns, or in GFF's."""
    for line in first_text(handle).splitlines():
        if line.startswith("##gff"):
            return None
        shape = "".join("0" if word[0].isdigit() else "a" for word in line.replace('"', "").split())
        if line.startswith("#"):
            continue
        if shape[1:3] == "00":
            return bed.LAYOUT
        if shape.startswith("0a00"):
            return bed.BINNED_LAYOUT
        if shape[3:5] == "00":
            return None
    return None


def _some(names: Iterable[str]) -> str:
    first = [repr(name) for name, _ in zip(names, range(4), strict=False)]
    return ", ".join(first[:3]) + (", ..." if first[3:] else "")
