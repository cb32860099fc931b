"""GTF 2.2, whose CDS leaves out the stop codon."""

from collections.abc import Iterable, Iterator
from typing import TextIO
from urllib.parse import quote

from hmmgenome.formats.export.loci import Annotated, Locus
from hmmgenome.formats.gff3 import SOURCE, format_score
from hmmgenome.genes.gene import Gene

_CODON = 3


def write_gtf(sequences: Iterable[Annotated], handle: TextIO) -> None:
    for sequence in sequences:
        for locus in sequence.loci:
            handle.writelines(_rows(locus))


def _rows(locus: Locus) -> Iterator[str]:
    gene, length = locus.gene, locus.gene.coding_length
    gene_id = f'gene_id "{_escape(locus.tag)}";'
    both_ids = f'{gene_id} transcript_id "{_escape(locus.transcript)}";'

    def row(type: str, start: int, end: int, phase: int | str = ".", score: str = ".") -> str:
        columns = (gene.sequence, SOURCE, type, start + 1, end, score, gene.strand, phase)
        return "\t".join([*map(str, columns), gene_id if type == "gene" else both_ids]) + "\n"

    if locus.extent:
        yield row("gene", *locus.extent)
    yield row("transcript", gene.start, gene.end, score=format_score(locus.score))
    yield from (row("exon", *part) for part in gene.parts)
    stop = length - _CODON * gene.has_stop
    stretches = {"CDS": (0, stop), "start_codon": (0, _CODON * gene.has_start)}
    for type, (first, last) in (stretches | {"stop_codon": (stop, length)}).items():
        yield from (row(type, *piece) for piece in sorted(_pieces(gene, first, last)))


def _pieces(gene: Gene, first: int, last: int) -> Iterator[tuple[int, int, int]]:
    """Yield (start, end, phase) for the CDS's bases `first` to `last`, counted from its 5' end."""
    offset = 0
    for start, end in gene.parts if gene.strand == "+" else reversed(gene.parts):
        low, high = max(first - offset, 0), min(last - offset, end - start)
        if low < high:
            span = (start + low, start + high) if gene.strand == "+" else (end - high, end - low)
            yield *span, (gene.phase - offset - low) % _CODON
        offset += end - start


def _escape(name: str) -> str:
    return quote(name, safe=":|+@")
