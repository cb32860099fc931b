from pathlib import Path

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.options import INPUT_FILE, file_option
from hmmgenome.cli.outputs import output_path, output_text
from hmmgenome.core.errors import DataError

_PICTURES = (".svg", ".png", ".pdf")
_MOST_ARROWS = 500  # Graphviz can take minutes to lay out more.


@command("hmmgenome draw gc_content.yaml -o states.svg", "hmmgenome draw cpg.model -o states.dot")
@click.argument("model", type=INPUT_FILE)
@file_option("OUT.svg", "The picture: .svg, .png or .pdf, which need Graphviz, or .dot.")
def draw(model: Path, output: Path) -> None:
    """Draw the states of a CpG model, a genome model or your own."""
    ending = output.suffix.lower()
    if ending not in (*_PICTURES, ".dot") and str(output) != "-":
        raise click.UsageError("the output must end in .svg, .png, .pdf or .dot")

    import graphviz

    from hmmgenome import hmm
    from hmmgenome.api.labelling import as_labelled
    from hmmgenome.custom.model import CustomModel

    given = as_labelled(model)
    states = given.labelled().hmm
    arrows = len(states.graph.weights)
    if ending in _PICTURES and arrows > _MOST_ARROWS:
        raise DataError(
            f"{model}: {arrows:,} transitions are too many for a picture, which takes at most "
            f"{_MOST_ARROWS}; write a .dot file"
        )
    graph = hmm.draw(states, given.describe_states() if isinstance(given, CustomModel) else None)
    if ending in _PICTURES:
        try:
            picture = graph.pipe(ending[1:])
        except graphviz.ExecutableNotFound:
            raise DataError("a picture needs Graphviz: install it, or write a .dot file") from None
        with output_path(output) as staged:
            staged.write_bytes(picture)
    else:
        with output_text(output) as handle:
            handle.write(graph.source)
    logger.info("Drew %s. Wrote %s", counted(states.n_states, "state"), output)
