"""The features of the sequence databases, as Biopython records, GenBank or NCBI's table."""

import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TextIO

from hmmgenome.formats.export.loci import Annotated, Locus, Span
from hmmgenome.genes.products import coding_letters, protein

if TYPE_CHECKING:
    from Bio.SeqFeature import Location
    from Bio.SeqRecord import SeqRecord

_DATABASE = "gnl|hmmgenome"
"""NCBI wants the submitter's own identifiers in this form, until it assigns accessions."""


class _Entry(NamedTuple):
    key: str
    spans: list[Span]
    strand: str
    qualifiers: dict[str, str]


def to_seqrecord(sequence: Annotated) -> "SeqRecord":
    from Bio.Seq import Seq
    from Bio.SeqFeature import SeqFeature
    from Bio.SeqRecord import SeqRecord

    record = sequence.record
    source = _Entry("source", [Span(0, record.length)], "+", {"mol_type": "genomic DNA"})
    features = [
        SeqFeature(_location(entry), entry.key, qualifiers={k: [v] for k, v in entry[3].items()})
        for entry in [source, *_entries(sequence, for_submission=False)]
    ]
    annotations = {"molecule_type": "DNA", "topology": "circular" if record.circular else "linear"}
    return SeqRecord(
        Seq(record.letters()),
        id=record.name,
        name=record.name,
        description=record.description,
        features=features,
        annotations=dict(annotations),
    )


def write_genbank(sequences: Iterable[Annotated], handle: TextIO) -> None:
    from Bio import BiopythonWarning, SeqIO

    with warnings.catch_warnings():
        # It warns of names over 16 characters, which GenBank has allowed since release 229.
        warnings.simplefilter("ignore", BiopythonWarning)
        SeqIO.write(map(to_seqrecord, sequences), handle, "genbank")


def write_feature_table(sequences: Iterable[Annotated], handle: TextIO) -> None:
    """Write the five-column table that table2asn takes."""
    for sequence in sequences:
        handle.write(f">Feature {sequence.record.name}\n")
        for key, spans, strand, qualifiers in _entries(sequence, for_submission=True):
            first, *rest = (_table_span(span, strand) for span in spans)
            handle.write(f"{first}\t{key}\n")
            handle.writelines(f"{span}\n" for span in rest)
            handle.writelines(f"\t\t\t{name}\t{value}\n" for name, value in qualifiers.items())


def _entries(sequence: Annotated, for_submission: bool) -> Iterator[_Entry]:
    for item in sequence.in_order():
        if isinstance(item, Locus):
            for entry in _gene_entries(item, sequence, for_submission):
                one_line = {key: " ".join(text.split()) for key, text in entry.qualifiers.items()}
                yield entry._replace(qualifiers=one_line)
        else:
            yield _Entry("misc_feature", [Span(item.start, item.end)], "+", {"note": "CpG island"})


def _gene_entries(locus: Locus, sequence: Annotated, for_submission: bool) -> Iterator[_Entry]:
    gene, record = locus.gene, sequence.record
    spans, tag = locus.spans(record.length), {"locus_tag": locus.tag}
    shared = {"product": locus.product}
    if for_submission:
        shared["protein_id"] = f"{_DATABASE}|{locus.protein}"
        shared |= {"transcript_id": f"{_DATABASE}|{locus.transcript}"} if locus.has_mrna else {}
    else:
        shared = tag | shared
    coding = shared | {"codon_start": str(gene.phase + 1), "transl_table": str(locus.table)}
    if not for_submission:
        coding["protein_id"] = locus.protein
        coding["translation"] = protein(gene, coding_letters(gene, record), locus.table).decode()
    if locus.extent:
        whole = locus.spans(record.length, whole=True)
        yield _Entry("gene", _open_ended(whole) if locus.has_mrna else whole, gene.strand, tag)
    if locus.has_mrna:
        yield _Entry("mRNA", _open_ended(spans), gene.strand, shared)
    yield _Entry("CDS", spans, gene.strand, coding)


def _open_ended(spans: list[Span]) -> list[Span]:
    """Mark both ends as partial: a transcript runs on into UTRs that we do not know."""
    first, last = min(spans), max(spans)
    return [s._replace(open_left=s == first, open_right=s == last) for s in spans]


def _location(entry: _Entry) -> "Location":
    from Bio.SeqFeature import AfterPosition, BeforePosition, CompoundLocation, SimpleLocation

    parts = [
        SimpleLocation(
            BeforePosition(span.start) if span.open_left else span.start,
            AfterPosition(span.end) if span.open_right else span.end,
            -1 if entry.strand == "-" else 1,
        )
        for span in entry.spans
    ]
    return CompoundLocation(parts) if len(parts) > 1 else parts[0]


def _table_span(span: Span, strand: str) -> str:
    """The table runs 5' to 3', with `<` for an open 5' end on either strand."""
    ends = [(span.start + 1, span.open_left), (span.end, span.open_right)]
    (five, open_five), (three, open_three) = ends[::-1] if strand == "-" else ends
    return f"{'<' * open_five}{five}\t{'>' * open_three}{three}"
