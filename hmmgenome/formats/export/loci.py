"""An annotation arranged as every export needs it: by sequence, with a tag for each gene."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hmmgenome.core.errors import DataError
from hmmgenome.formats.annotations import check_names
from hmmgenome.formats.transcripts import STARTS, assemble, unwrap
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.products import coding_letters
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genetic_code import TABLES, genetic_code
from hmmgenome.sequence.genome import Genome, Record

_STANDARD, _BACTERIAL = 1, 11


class Span(NamedTuple):
    """A stretch within a sequence, whose feature may run on past either end."""

    start: int
    end: int
    open_left: bool = False
    open_right: bool = False


@dataclass(frozen=True)
class Locus:
    """One CDS. `tag` names its gene, whose `extent` only the first of its isoforms carries."""

    gene: Gene
    extent: tuple[int, int] | None
    tag: str
    transcript: str
    protein: str
    has_mrna: bool
    table: int

    @property
    def product(self) -> str:
        return str(self.gene.attributes.get("product") or "hypothetical protein")

    @property
    def score(self) -> float | None:
        score = self.gene.attributes.get("score")
        return score if isinstance(score, float) and math.isfinite(score) else None

    def spans(self, length: int, *, whole: bool = False) -> list[Span]:
        """Return the CDS, or the `whole` gene, from 5' to 3', cut in two at the origin."""
        gene, spans = self.gene, []
        for start, end in [self.extent] if whole and self.extent else gene.parts:
            if start < length:
                spans.append(Span(start, min(end, length)))
            if end > length:
                spans.append(Span(max(start - length, 0), end - length))
        direction = -1 if gene.strand == "-" else 1
        left, right = (gene.has_start, gene.has_stop)[::direction]
        spans[0] = spans[0]._replace(open_left=not left)
        spans[-1] = spans[-1]._replace(open_right=not right)
        return spans[::direction]


@dataclass
class Annotated:
    """One sequence with its genes and islands."""

    record: Record
    loci: list[Locus] = field(default_factory=list)
    islands: list[Feature] = field(default_factory=list)

    def in_order(self) -> list[Locus | Feature]:
        items: list[Locus | Feature] = [*self.loci, *self.islands]
        return sorted(items, key=lambda i: (i.gene if isinstance(i, Locus) else i).start)


def arrange(
    genome: Genome, features: Iterable[Feature], locus_tag: str | None = None
) -> list[Annotated]:
    """Group features by sequence. A `locus_tag` prefix numbers the genes along the genome."""
    features = list(features)
    circles = {f.sequence for f in features if f.attributes.get("Is_circular") == "true"}
    sequences = {
        r.name: Annotated(replace(r, circular=True) if r.name in circles else r) for r in genome
    }
    check_names(dict.fromkeys(feature.sequence for feature in features), sequences)
    for island in (feature for feature in features if feature.type == "CpG_island"):
        _place(island, sequences).islands.append(island)
    isoforms = defaultdict(list)
    for gene in assemble(features):
        record = _place(gene, sequences).record
        if "flaw" not in gene.attributes:
            parts = unwrap(gene, record.length) if record.circular else gene.parts
            gene = _with_true_ends(replace(gene, parts=parts), record, _table(gene))
            isoforms[gene.sequence, gene.attributes["gene"]].append(gene)
    groups = [sorted(genes, key=lambda gene: gene.parts) for genes in isoforms.values()]
    rank = {name: index for index, name in enumerate(sequences)}
    groups.sort(key=lambda genes: (rank[genes[0].sequence], genes[0].parts))
    for number, genes in enumerate(groups, 1):
        tag = locus_tag and f"{locus_tag}_{number:05}"
        sequences[genes[0].sequence].loci += _to_loci(genes, tag)
    return list(sequences.values())


def _place(item: Gene | Feature, sequences: dict[str, Annotated]) -> Annotated:
    if item.sequence not in sequences:
        raise DataError(f"the sequence '{item.sequence}' is not in the genome")
    record = sequences[item.sequence].record
    if item.start >= record.length or item.end > record.length + record.circular * item.start:
        raise DataError(
            f"the feature at {item.start + 1}..{item.end} lies beyond the end of "
            f"'{record.name}', which has {record.length:,} bases in the genome"
        )
    return sequences[item.sequence]


def _to_loci(isoforms: list[Gene], tag: str | None) -> Iterator[Locus]:
    for number, gene in enumerate(isoforms, 1):
        extent = (gene.start, max(other.end for other in isoforms)) if number == 1 else None
        name, transcript = str(gene.attributes["gene"]), str(gene.attributes["transcript"])
        has_mrna = name != transcript
        protein = str(gene.attributes.get("ID", transcript))
        if tag:
            name, transcript = tag, f"{tag}.t{number}"
            protein = tag if number == 1 else f"{tag}.p{number}"
        elif not has_mrna:
            transcript = protein
        yield Locus(gene, extent, name, transcript, protein, has_mrna, _table(gene))


def _with_true_ends(gene: Gene, record: Record, table: int) -> Gene:
    """Open any end that the sequence does not bear out, as not every file marks them."""
    letters, code = coding_letters(gene, record), genetic_code(table)
    has_start = gene.has_start and letters[:3] in STARTS
    has_stop = gene.has_stop and not len(letters) % 3 and code.translate(letters[-3:]) == b"*"
    return replace(gene, has_start=has_start, has_stop=has_stop)


def _table(gene: Gene) -> int:
    has_mrna = gene.attributes["gene"] != gene.attributes["transcript"]
    table = str(gene.attributes.get("transl_table", _STANDARD if has_mrna else _BACTERIAL))
    if table not in map(str, TABLES):
        raise DataError(f"the transl_table {table[:40]!r} is not one of NCBI's")
    return int(table)
