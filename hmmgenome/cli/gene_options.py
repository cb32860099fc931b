"""The options that `genes` and `train genes` share."""

from collections.abc import Callable

import click

from hmmgenome.cli.options import INPUT_FILE, adapt_option, annotation_option


def _check_table(ctx: click.Context, param: click.Parameter, text: str) -> str:
    if text != "auto":
        from hmmgenome.sequence.genetic_code import TABLES

        if text not in map(str, TABLES):
            raise click.BadParameter(f"expected auto or one of {', '.join(map(str, TABLES))}")
    return text


_OPTIONS = (
    click.option(
        "--kind",
        type=click.Choice(["auto", "prokaryote", "eukaryote"]),
        default="auto",
        help="The grammar; phages and plasmids count as prokaryotes. By default it is detected.",
    ),
    click.option(
        "--table",
        default="auto",
        callback=_check_table,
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
        "--hints",
        type=INPUT_FILE,
        metavar="GFF3",
        help="Evidence: AUGUSTUS's hints, or aligned transcripts or proteins.",
    ),
    annotation_option,
    adapt_option,
)


def gene_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function
