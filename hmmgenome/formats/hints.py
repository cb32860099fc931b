"""Evidence for genes: the hints of AUGUSTUS and BRAKER, or aligned transcripts and proteins."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from hmmgenome.core.errors import DataError
from hmmgenome.formats.annotations import on_genome, read_annotation
from hmmgenome.formats.rows import parse_number
from hmmgenome.formats.text import PathLike, naming
from hmmgenome.formats.transcripts import transcript_names
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome

_TYPES = {
    name.lower(): name
    for name in ("intron", "CDS", "CDSpart", "exon", "exonpart", "start", "stop", "dss", "ass")
} | {"cp": "CDSpart", "ep": "exonpart", "start_codon": "start", "stop_codon": "stop"}
_MAX_MULTIPLICITY = 1_000_000_000
_SHORTEST_INTRON = 15  # A shorter gap in an alignment is a deletion or a frameshift.


def read_hints(path: PathLike, genome: Genome) -> list[Feature]:
    """Return the hints about introns and coding sequence.

    Each has the attribute `mult`, the number of alignments behind it. A file without intron rows
    gets those that lie between each transcript's parts, with the attribute `implied`.
    """
    rows = [row for row in read_annotation(path).features if row.type.lower() in _TYPES]
    with naming(path):
        if not rows:
            raise DataError("there are no hints of a known type, such as intron, exon or CDSpart")
        hints = list(map(_to_hint, rows))
        if not any(hint.type == "intron" for hint in hints):
            hints += _implied_introns(rows)
        return on_genome(hints, genome, path)


def _to_hint(row: Feature) -> Feature:
    multiplicity = parse_number(str(row.attributes.get("mult", 1)), "mult")
    if not 0 <= multiplicity <= _MAX_MULTIPLICITY:
        place = f"{row.sequence}:{row.start + 1}-{row.end}"
        raise DataError(f"{place}: mult must be from 0 to {_MAX_MULTIPLICITY:,}")
    attributes = {"mult": max(1, round(multiplicity))}
    return replace(row, type=_TYPES[row.type.lower()], attributes=attributes)


def _implied_introns(rows: list[Feature]) -> Iterator[Feature]:
    transcripts = defaultdict(list)
    for row in rows:
        if row.type in ("exon", "CDS"):
            for name in transcript_names(row):
                transcripts[row.sequence, row.strand, name].append((row.start, row.end))
    attributes = {"mult": 1, "implied": True}
    for (sequence, strand, _), parts in transcripts.items():
        parts.sort()
        reached = accumulate((end for _, end in parts), max)
        for start, (end, _) in zip(reached, parts[1:], strict=False):
            if end - start >= _SHORTEST_INTRON:
                yield Feature(sequence, "intron", start, end, strand, attributes=attributes)
