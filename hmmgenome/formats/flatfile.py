"""Reading GenBank and EMBL flat files, which hold both sequence and annotation."""

import re
import warnings
from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, TextIO

from hmmgenome.core.errors import DataError
from hmmgenome.formats.text import first_text
from hmmgenome.sequence.features import Feature

if TYPE_CHECKING:
    from Bio.SeqRecord import SeqRecord

_FIRST_RECORD = re.compile(r"^(?:(?P<genbank>LOCUS {7})|(?P<embl>ID {3}\S*;)|>)", re.MULTILINE)
# Biopython only warns of these, and carries on with part of the sequence.
_LOSS = re.compile("Premature end|Expected sequence length|Invalid indentation")


def flat_format(handle: TextIO) -> str | None:
    """Return 'genbank' or 'embl' if an unread file is one."""
    match = _FIRST_RECORD.search(first_text(handle))
    return match.lastgroup if match else None


def parse(handle: TextIO, format: str, *, features: bool) -> Iterator["SeqRecord"]:
    from Bio.GenBank.Scanner import EmblScanner, GenBankScanner

    scanner = GenBankScanner() if format == "genbank" else EmblScanner()
    records = scanner.parse_records(handle, do_features=features)
    for number in count(1):
        with warnings.catch_warnings(record=True) as doubts:
            warnings.simplefilter("always")
            try:
                record = next(records, None)
            except (AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
                reason = " ".join(str(error).split())[:200]
                raise DataError(f"record {number} is malformed or cut short ({reason})") from None
        for doubt in doubts:
            if _LOSS.match(str(doubt.message)):
                raise DataError(f"record {number} is malformed or cut short ({doubt.message})")
        if record is None:
            return
        yield record


def record_name(record: "SeqRecord") -> str:
    """Return the accession, or the LOCUS name where editors have left a placeholder."""
    placeholder = record.id in (None, "", ".", "unknown", "XXX", "<unknown id>", "<unknown")
    return record.name if placeholder else str(record.id)


def is_circular(record: "SeqRecord") -> bool:
    return record.annotations.get("topology") == "circular"


def coding_features(record: "SeqRecord") -> Iterator[Feature]:
    """Yield a record's CDS as the rows that RefSeq's GFF3 would have."""
    from Bio.SeqFeature import AfterPosition, BeforePosition

    name = record_name(record)
    for number, feature in enumerate(record.features):
        if feature.type != "CDS" or feature.location is None:
            continue
        qualifiers = {key: values[0] for key, values in feature.qualifiers.items()}
        attributes = {"ID": f"{name}:{number}"}
        attributes |= {k: qualifiers[k] for k in ("product", "transl_table") if k in qualifiers}
        if gene := qualifiers.get("locus_tag") or qualifiers.get("gene"):
            attributes["gene_id"] = gene
        if qualifiers.keys() & {"pseudo", "pseudogene"}:
            attributes["pseudo"] = "true"
        phase = {"2": 1, "3": 2}.get(qualifiers.get("codon_start", ""), 0)
        for part in feature.location.parts:
            if not (isinstance(part.start, int) and isinstance(part.end, int)):
                continue
            start, end = int(part.start), int(part.end)
            ranges = {"start_range": "."} if isinstance(part.start, BeforePosition) else {}
            ranges |= {"end_range": "."} if isinstance(part.end, AfterPosition) else {}
            strand = "-" if part.strand == -1 else "+"
            sequence = part.ref or name
            yield Feature(sequence, "CDS", start, end, strand, None, phase, attributes | ranges)
            phase = (phase - (end - start)) % 3
