from pathlib import Path

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.options import INPUT_FOLDER


@command("hmmgenome view results", "hmmgenome view results/human --port 8000")
@click.argument("folder", type=INPUT_FOLDER, metavar="DIR")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on; by default, a free one.",
)
def view(folder: Path, port: int) -> None:
    """Serve the full genome browser for a genome of any size.

    DIR is a results folder, or one genome's folder in it. Only this machine can connect, and only
    files inside DIR are served. Ctrl-C stops it.
    """
    from hmmgenome.core.errors import DataError
    from hmmgenome.report.server import LOOPBACK, listen, serve

    if not any((folder / page).is_file() for page in ("index.html", "report.html")):
        raise DataError(f"{folder}: no index.html or report.html here; `hmmgenome run` writes them")
    with listen(port) as listener:
        click.echo(f"Open http://{LOOPBACK}:{listener.getsockname()[1]}/ (Ctrl-C stops the server)")
        serve(folder, listener)
