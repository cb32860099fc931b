"""The options that `genes` and `train genes` share, and training as they direct it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hmmgenome.cli.options import INPUT_FILE, adapt_option, annotation_option

if TYPE_CHECKING:
    from hmmgenome.core.archive import Data
    from hmmgenome.genes.model import GeneModel, Kind
    from hmmgenome.sequence.features import Feature
    from hmmgenome.sequence.genome import Genome


def _parse_table(ctx: click.Context, param: click.Parameter, text: str) -> int | None:
    if text == "auto":
        return None
    from hmmgenome.sequence.genetic_code import TABLES

    if text not in map(str, TABLES):
        raise click.BadParameter(f"expected auto or one of {', '.join(map(str, TABLES))}")
    return int(text)


_OPTIONS = (
    click.option(
        "--kind",
        type=click.Choice(["auto", "prokaryote", "eukaryote"]),
        default="auto",
        callback=lambda ctx, param, kind: None if kind == "auto" else kind,
        help="The grammar; phages and plasmids count as prokaryotes. By default it is detected.",
    ),
    click.option(
        "--table",
        default="auto",
        callback=_parse_table,
        metavar="auto|N",
        help="NCBI's genetic code. By default it is detected.",
    ),
    click.option("--circular", is_flag=True, help="Every sequence is a circle."),
    click.option(
        "--metagenome",
        is_flag=True,
        callback=lambda ctx, param, given: given or None,
        help="The sequences come from many prokaryotes. By default this is detected.",
    ),
    click.option(
        "--hints", type=INPUT_FILE, metavar="GFF3", help="Evidence in AUGUSTUS's hints format."
    ),
    annotation_option,
    adapt_option,
)


def gene_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def load_hints(path: Path | None, genome: "Genome") -> "Sequence[Feature]":
    if path is None:
        return ()
    from hmmgenome.formats.hints import read_hints

    return read_hints(path, genome)


def load_model(path: Path) -> "tuple[GeneModel, Data]":
    from hmmgenome.formats.models import read_model
    from hmmgenome.genes.model import GeneModel

    return read_model(path, genes=GeneModel.from_data)


def train_model(
    genome: "Genome",
    *,
    kind: "Kind | None",
    metagenome: bool | None,
    annotation: Path | None,
    adapt: Path | None,
    **options: Any,
) -> "tuple[GeneModel, Data]":
    from hmmgenome.genes.finder import train

    if metagenome and kind == "eukaryote":
        raise click.UsageError("--metagenome is for prokaryotes, so not for --kind eukaryote")
    usage = {}
    if annotation:
        from hmmgenome.formats.known_genes import read_genes

        options["annotation"], skipped = read_genes(annotation, genome)
        usage["annotation"] = {"genes": len(options["annotation"]), "skipped": skipped}
    if adapt:
        options["adapt"], _ = load_model(adapt)
    model, report = train(genome, kind=kind, metagenome=metagenome, **options)
    return model, report | usage
