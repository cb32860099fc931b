"""Training and decoding genes, by whichever grammar suits the genome."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any, get_args

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.model import GeneModel, Kind
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genetic_code import genetic_code
from hmmgenome.sequence.genome import Genome, Record

_SPLICED_SHARE = 0.02  # a prokaryote's annotation has fewer genes than this in several parts


def train(
    genome: Genome,
    *,
    kind: Kind | None = None,
    table: int | None = None,
    metagenome: bool | None = None,
    annotation: Sequence[Gene] | None = None,
    hints: Sequence[Feature] = (),
    adapt: GeneModel | None = None,
    threads: int | None = None,
) -> tuple[GeneModel, Data]:
    """Return a model of the genome's genes, and a report of what was decided and why.

    `kind`, `table` and `metagenome` are detected where they are `None`.
    """
    if table is not None:
        genetic_code(table)
    if kind is None:
        kind, reason = _choose_kind(genome, table, metagenome, annotation, hints, adapt)
    elif kind in get_args(Kind):
        reason = "given"
    else:
        raise DataError(f"the kind must be 'prokaryote' or 'eukaryote', not {kind!r}")
    if adapt and adapt.kind != kind:
        raise DataError(f"a model of a {adapt.kind} cannot be adapted to a {kind}")
    options: dict[str, Any] = {"annotation": annotation, "hints": hints, "threads": threads}
    if kind == "prokaryote":
        options["metagenome"] = metagenome
    elif metagenome:
        raise DataError("a metagenome is read with the prokaryotic grammar, not the eukaryotic one")
    grammar, report = _grammar(kind).train(
        genome, table=table, adapt=adapt and adapt.grammar, **options
    )
    decisions = {"kind": kind, "kind_reason": reason, "table": grammar.table}
    return GeneModel(kind, grammar), decisions | report


def decode(
    model: GeneModel,
    records: Iterable[Record],
    *,
    hints: Sequence[Feature] = (),
    threads: int | None = None,
) -> Iterator[tuple[Record, list[Gene]]]:
    """Yield each record with its genes, from left to right."""
    return _grammar(model.kind).decode(model.grammar, records, hints=hints, threads=threads)


def _grammar(kind: Kind) -> Any:
    return import_module(f"hmmgenome.genes.{kind}")


def _choose_kind(
    genome: Genome,
    table: int | None,
    metagenome: bool | None,
    annotation: Sequence[Gene] | None,
    hints: Sequence[Feature],
    adapt: GeneModel | None,
) -> tuple[Kind, str]:
    if metagenome:
        return "prokaryote", "the input was called a metagenome"
    if adapt:
        return adapt.kind, "that of the adapted model"
    spliced = sum(len(gene.parts) > 1 for gene in annotation or ())
    if annotation and spliced > _SPLICED_SHARE * len(annotation):
        return "eukaryote", f"{spliced:,} of {len(annotation):,} annotated genes have introns"
    if any(hint.type == "intron" and "implied" not in hint.attributes for hint in hints):
        return "eukaryote", "the hints hold introns"
    from hmmgenome.genes.kind import detect_kind

    return detect_kind(genome, table)
