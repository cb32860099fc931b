"""`hmmgenome train`: one module per kind of model."""

import click

from hmmgenome.cli.framework import LazyGroup, format_examples


@click.group(
    cls=LazyGroup,
    package=__name__,
    epilog=format_examples(
        "hmmgenome train genes genome.fa -o genes.model",
        "hmmgenome train genome reference.fa -o models/reference.model",
    ),
)
def train() -> None:
    """Train a model and save it for later use."""
