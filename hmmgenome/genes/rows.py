"""Genes as the rows of an annotation."""

from collections.abc import Iterable, Iterator

from hmmgenome.genes.gene import Gene
from hmmgenome.genes.model import GeneModel
from hmmgenome.sequence.features import Feature, feature_id

Attributes = dict[str, str | int | float]


def cds_id(gene: Gene, rank: int) -> str:
    """Return the name of a gene's CDS and protein. Ranks count from 1 in each sequence."""
    return feature_id(gene.sequence, f"cds{rank}")


def partial_ends(gene: Gene) -> str:
    """Return `10` if the gene is open at its left end, `01` at its right, `11` or nothing."""
    if gene.has_start and gene.has_stop:
        return ""
    ends = f"{not gene.has_start:d}{not gene.has_stop:d}"
    return ends if gene.strand == "+" else ends[::-1]


def product_title(gene: Gene, rank: int) -> str:
    """Return the FASTA title of a gene's CDS and protein."""
    title = f"{cds_id(gene, rank)} {gene.sequence}:{gene.start + 1}-{gene.end}({gene.strand})"
    return f"{title} partial={ends}" if (ends := partial_ends(gene)) else title


def gene_features(model: GeneModel, genes: Iterable[Gene]) -> list[Feature]:
    """Return the rows of one sequence's genes, each parent before its children."""
    rows = _spliced_rows if model.kind == "eukaryote" else _unspliced_rows
    return [row for rank, gene in enumerate(genes, 1) for row in rows(gene, rank, model.table)]


def _marks(gene: Gene) -> Attributes:
    return {"partial": ends} if (ends := partial_ends(gene)) else {}


def _unspliced_rows(gene: Gene, rank: int, table: int) -> Iterable[Feature]:
    name, marks = feature_id(gene.sequence, f"gene{rank}"), _marks(gene)
    place = *gene.parts[0], gene.strand, gene.probability
    coding: Attributes = {"ID": cds_id(gene, rank), "Parent": name, **marks, "transl_table": table}
    return (
        Feature(gene.sequence, "gene", *place, None, {"ID": name, **marks}),
        Feature(gene.sequence, "CDS", *place, gene.phase, {**coding, **gene.attributes}),
    )


def _spliced_rows(gene: Gene, rank: int, table: int) -> Iterator[Feature]:
    sequence, strand, marks = gene.sequence, gene.strand, _marks(gene)
    name, transcript = feature_id(sequence, f"gene{rank}"), feature_id(sequence, f"mrna{rank}")
    place = gene.start, gene.end, strand, gene.probability, None
    yield Feature(sequence, "gene", *place, {"ID": name, **marks})
    yield Feature(
        sequence, "mRNA", *place, {"ID": transcript, "Parent": name, **marks, **gene.attributes}
    )
    coding: Attributes = {
        "ID": cds_id(gene, rank),
        "Parent": transcript,
        **marks,
        "transl_table": table,
    }
    count, total, before = len(gene.parts), gene.coding_length, 0
    scores = gene.part_probabilities or (None,) * count
    for index, ((start, end), score) in enumerate(zip(gene.parts, scores, strict=True)):
        if strand == "+":
            number, upstream = index + 1, before
        else:
            number, upstream = count - index, total - before - (end - start)
        exon = {"ID": feature_id(sequence, f"exon{rank}.{number}"), "Parent": transcript}
        yield Feature(sequence, "exon", start, end, strand, score, None, exon)
        yield Feature(
            sequence, "CDS", start, end, strand, score, (gene.phase - upstream) % 3, coding
        )
        before += end - start
