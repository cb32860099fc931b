"""Evidence for genes, in the GFF that AUGUSTUS and BRAKER call hints."""

from dataclasses import replace

from hmmgenome.core.errors import DataError
from hmmgenome.formats import gff
from hmmgenome.formats.annotations import on_genome
from hmmgenome.formats.rows import parse_number
from hmmgenome.formats.text import PathLike, open_text
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome

_TYPES = {
    name.lower(): name
    for name in ("intron", "CDS", "CDSpart", "exon", "exonpart", "start", "stop", "dss", "ass")
} | {"cp": "CDSpart", "ep": "exonpart", "start_codon": "start", "stop_codon": "stop"}
_MAX_MULTIPLICITY = 1_000_000_000


def read_hints(path: PathLike, genome: Genome) -> list[Feature]:
    """Return the hints about introns and coding sequence.

    Each has the attributes `mult`, the number of alignments behind it, and `src`.
    """
    with open_text(path) as handle:
        rows = list(replace(gff.COLUMNS, parse=_to_hint).rows(gff.annotation_lines(handle, {})))
        hints = [hint for hint in rows if hint]
        if not hints:
            raise DataError("there are no hints of a known type, such as intron or CDSpart")
        return on_genome(hints, genome, path)


def _to_hint(columns: list[str]) -> Feature | None:
    row = gff.to_feature(columns)
    if row.type.lower() not in _TYPES:
        return None
    multiplicity = parse_number(str(row.attributes.get("mult", 1)), "mult")
    if not 0 <= multiplicity <= _MAX_MULTIPLICITY:
        raise DataError(f"mult must be from 0 to {_MAX_MULTIPLICITY:,}")
    source = row.attributes.get("src") or row.attributes.get("source", "")
    attributes = {"mult": max(1, round(multiplicity)), "src": source}
    return replace(row, type=_TYPES[row.type.lower()], attributes=attributes)
