"""Known genes to train from: checked against the genome, with the unusable ones counted."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from logging import getLogger
from typing import NamedTuple

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.formats.annotations import check_names, read_annotation
from hmmgenome.formats.text import PathLike, display_name, naming
from hmmgenome.formats.transcripts import NOT_CODING, STARTS, assemble, unwrap
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.products import coding_letters
from hmmgenome.sequence.genome import Genome, Record

_STOPS = (b"TAA", b"TAG", b"TGA")
_SENSE_SHARE = 0.4
"""A stop inside more than this share of the genes is an amino acid in their genetic code."""
_LEAST_FIT = 0.2
"""Genes placed at random seldom end in a stop."""

logger = getLogger(__name__)


class KnownGenes(NamedTuple):
    """Usable genes, and how many transcripts were skipped for each reason."""

    genes: list[Gene]
    skipped: dict[str, int]


def read_genes(path: PathLike, genome: Genome) -> KnownGenes:
    """Read GFF3, GTF, BED12, GenBank or EMBL.

    Each gene lies on its sequence (or across the origin of a circular one), has no inner stop,
    and includes its stop codon if it has one. Isoforms share the attribute `gene`.
    """
    transcripts = assemble(read_annotation(path, NOT_CODING).features)
    records = {record.name: record for record in genome}
    skipped: Counter[str] = Counter()
    with naming(path):
        if not transcripts:
            raise DataError(
                "there are no CDS rows; genes come from GFF3, GTF, BED12, GenBank or EMBL"
            )
        check_names(dict.fromkeys(gene.sequence for gene in transcripts), records)
        placed: dict[object, Gene] = {}
        for gene in transcripts:
            record = records.get(gene.sequence)
            if record and record.circular:
                gene = replace(gene, parts=unwrap(gene, record.length))
            if flaw := _flaw(gene, record):
                skipped[flaw] += 1
            else:
                placed.setdefault((gene.sequence, gene.strand, gene.parts), gene)
        genes = _translatable(list(placed.values()), records)
        skipped += Counter({"stop codon inside": len(placed) - len(genes)})
        reasons = ", ".join(f"{reason}: {count}" for reason, count in skipped.most_common())
        if sum(gene.has_stop for gene in genes) <= _LEAST_FIT * len(placed):
            raise DataError(
                "hardly any CDS is an open reading frame that ends in a stop codon"
                f"{f' ({reasons})' * bool(reasons)}; is it this assembly's annotation?"
            )
    if skipped:
        logger.warning(
            "%s: using %d transcripts, and skipping %d (%s)",
            display_name(path),
            len(genes),
            skipped.total(),
            reasons,
        )
    return KnownGenes(genes, dict(skipped))


def _flaw(gene: Gene, record: Record | None) -> str:
    if record is None:
        return "sequence not in the genome"
    if "flaw" in gene.attributes:
        return str(gene.attributes["flaw"])
    limit = record.length + (gene.start if record.circular else 0)
    if gene.start >= record.length or max(end for _, end in gene.parts) > limit:
        return "beyond the end of its sequence"
    if any(left[1] + 2 >= right[0] for left, right in pairwise(gene.parts)):
        return "frameshift"
    return "shorter than two codons" if gene.coding_length - gene.phase < 6 else ""


def _translatable(genes: list[Gene], records: dict[str, Record]) -> list[Gene]:
    """Return the genes without inner stops, with their ends as the sequence shows them."""
    inner = []
    for gene in genes:
        codons = _codons(gene, records[gene.sequence])[:-1]
        inner.append({stop for stop in _STOPS if stop in codons})
    stops = {s for s in _STOPS if sum(s in found for found in inner) <= _SENSE_SHARE * len(genes)}
    return [
        _with_true_ends(gene, records[gene.sequence], stops)
        for gene, found in zip(genes, inner, strict=True)
        if stops and not found & stops
    ]


def _with_true_ends(gene: Gene, record: Record, stops: set[bytes]) -> Gene:
    codons = _codons(gene, record)
    gene = replace(gene, has_start=gene.has_start and codons[0] in STARTS)
    if (gene.coding_length - gene.phase) % 3:
        return replace(gene, has_stop=False)
    if codons[-1] in stops:
        return replace(gene, has_stop=True)
    # GTF and some GFF3 leave the stop codon out, without a row of its own.
    if gene.strand == "+":
        longer = replace(gene, parts=(*gene.parts[:-1], (gene.parts[-1][0], gene.end + 3)))
    else:
        longer = replace(gene, parts=((gene.start - 3, gene.parts[0][1]), *gene.parts[1:]))
    if longer.start >= 0 and not _flaw(longer, record) and _codons(longer, record)[-1] in stops:
        return replace(longer, has_stop=True)
    return replace(gene, has_stop=False)


def _codons(gene: Gene, record: Record) -> np.ndarray:
    letters = coding_letters(gene, record)
    return np.frombuffer(letters, "S3", len(letters) // 3)
