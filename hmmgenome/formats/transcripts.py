"""Putting the rows of an annotation together into coding transcripts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.features import Feature

STARTS = frozenset({b"ATG", b"GTG", b"TTG", b"CTG", b"ATT", b"ATC", b"ATA", b"TTA"})
"""The codons that start a gene in any genetic code."""

NOT_CODING = frozenset(
    {"exon", "intron", "five_prime_UTR", "three_prime_UTR", "five_prime_utr", "three_prime_utr"}
    | {"UTR", "start_codon", "match", "cDNA_match", "match_part", "biological_region"}
)
"""Common types of row that say nothing about a CDS, and so need not be parsed."""

_PLACEHOLDER = "unknown_transcript"
"""What NCBI's GTF calls every transcript that has no record, and so all of a prokaryote's."""


def assemble(features: Iterable[Feature]) -> list[Gene]:
    """Return each transcript's CDS as it is annotated, with any `stop_codon` rows joined on.

    A gene has the attributes of its first CDS row and these: `gene`, which isoforms share;
    `transcript`, which equals `gene` where there is no mRNA; any `score`; and any `flaw`.
    """
    groups: dict[tuple[str, str], list[Feature]] = defaultdict(list)
    owners: dict[tuple[str, str], Feature] = {}
    for number, feature in enumerate(features):
        if feature.type in ("CDS", "stop_codon"):
            for name in transcript_names(feature) or [f"row {number}"]:
                groups[feature.sequence, name].append(feature)
        elif "ID" in feature.attributes:
            owners[feature.sequence, str(feature.attributes["ID"])] = feature
    genes = []
    for (sequence, name), rows in groups.items():
        lineage = [owner] if (owner := owners.get((sequence, name))) else []
        parent = str(owner.attributes.get("Parent", "")) if owner else ""
        if (sequence, parent) in owners:
            lineage.append(owners[sequence, parent])
        gene = parent or str(rows[0].attributes.get("gene_id") or name)
        attributes: dict[str, str | float] = {"gene": gene, "transcript": name}
        if flaw := _flaw(rows, lineage):
            attributes["flaw"] = flaw
        if scores := [row.score for row in [*lineage, rows[0]] if row.score is not None]:
            attributes["score"] = scores[0]
        genes += [_to_gene(product, attributes) for product in _products(rows)]
    return genes


def unwrap(gene: Gene, length: int) -> tuple[tuple[int, int], ...]:
    """Return the parts, with a CDS written as two around the origin ending beyond `length`."""
    if len(gene.parts) == 2 and (gene.start, gene.end) == (0, length):
        return ((gene.parts[1][0], length + gene.parts[0][1]),)
    return gene.parts


def transcript_names(feature: Feature) -> list[str]:
    """Return the transcripts that a row belongs to. JGI's files give them as `name`."""
    attributes = feature.attributes
    if "Parent" in attributes:
        return str(attributes["Parent"]).split(",")
    names = (str(attributes.get(key, "")) for key in ("ID", "transcript_id", "gene_id", "name"))
    return [name for name in names if name and not name.startswith(_PLACEHOLDER)][:1]


def _flaw(rows: list[Feature], lineage: list[Feature]) -> str:
    for feature in [rows[0], *lineage]:
        get = feature.attributes.get
        kinds = (feature.type, get("biotype"), get("gene_biotype"), get("gene_type"))
        if get("pseudo") == "true" or any("pseudogen" in str(kind) for kind in kinds):
            return "pseudogene"
    if len({row.strand for row in rows}) > 1:
        return "trans-spliced"
    return "" if rows[0].strand in "+-" else "no strand"


def _products(rows: list[Feature]) -> Iterator[list[Feature]]:
    """Split rows by strand, and by ID where one parent has several CDS that overlap."""
    for strand in dict.fromkeys(row.strand for row in rows if row.type == "CDS"):
        stranded = [row for row in rows if row.strand == strand]
        coding = sorted((row for row in stranded if row.type == "CDS"), key=lambda row: row.start)
        by_id = defaultdict(list)
        for row in coding:
            by_id[row.attributes.get("ID")].append(row)
        if len(by_id) > 1 and any(left.end > right.start for left, right in pairwise(coding)):
            yield from by_id.values()
        else:
            yield stranded


def _to_gene(rows: list[Feature], attributes: dict[str, str | float]) -> Gene:
    coding = sorted((row for row in rows if row.type == "CDS"), key=lambda row: row.start)
    parts = sorted({(row.start, row.end) for row in coding})
    for stop in sorted((row for row in rows if row.type != "CDS"), key=lambda row: row.start):
        touching = [part for part in parts if part[0] <= stop.end and stop.start <= part[1]]
        edges = [stop.start, stop.end, *(edge for part in touching for edge in part)]
        parts = sorted(
            [*(part for part in parts if part not in touching), (min(edges), max(edges))]
        )
    left, right = coding[0], coding[-1]
    # RefSeq marks an open end with a range; Prodigal writes partial=10 for an open left end.
    closed_left = "start_range" not in left.attributes and _partial(left) not in ("10", "11")
    closed_right = "end_range" not in right.attributes and _partial(right) not in ("01", "11")
    if left.strand == "-":
        first, has_start, has_stop = right, closed_right, closed_left
    else:
        first, has_start, has_stop = left, closed_left, closed_right
    phase = first.phase or 0
    return Gene(
        sequence=first.sequence,
        strand=first.strand,
        parts=tuple(parts),
        has_start=has_start and not phase,
        has_stop=has_stop,
        phase=phase,
        attributes={**first.attributes, **attributes},
    )


def _partial(row: Feature) -> object:
    return row.attributes.get("partial")
