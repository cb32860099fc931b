"""BED12: a row per gene, with a block per coding exon."""

from collections.abc import Iterable
from typing import TextIO

from hmmgenome.formats.bed import scale_score
from hmmgenome.formats.export.loci import Annotated, Locus, Span


def write_bed12(sequences: Iterable[Annotated], handle: TextIO) -> None:
    """BED cannot cross the origin, so a gene that does gets a row on each side."""
    for sequence in sequences:
        rows = []
        for locus in sequence.loci:
            spans = sorted(locus.spans(sequence.record.length))
            after_origin = [span for span in spans if span.start < locus.gene.start]
            sides = (after_origin, spans[len(after_origin) :])
            rows += [(side[0].start, _row(locus, side)) for side in sides if side]
        handle.writelines(row for _, row in sorted(rows))


def _row(locus: Locus, spans: list[Span]) -> str:
    gene, start, end = locus.gene, spans[0].start, spans[-1].end
    name, score = "_".join(locus.protein.split()), scale_score(locus.score)
    sizes = ",".join(str(span.end - span.start) for span in spans)
    offsets = ",".join(str(span.start - start) for span in spans)
    columns = (gene.sequence, start, end, name, score, gene.strand, start, end, 0, len(spans))
    return "\t".join([*map(str, columns), sizes, offsets]) + "\n"
