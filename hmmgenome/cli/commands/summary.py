from pathlib import Path

import click

from hmmgenome.cli.framework import SeveralValues, command
from hmmgenome.cli.messages import logger
from hmmgenome.cli.options import INPUT_FILE, INPUT_FOLDER, folder_option
from hmmgenome.cli.outputs import output_folder


@command("hmmgenome summary results/ecoli results/yeast -o results")
@click.argument("folders", nargs=-1, type=INPUT_FOLDER, metavar="GENOME_DIR...")
@folder_option
@click.option("--comparison", type=INPUT_FILE, metavar="HITS.tsv", help="A table from `compare`.")
@click.option(
    "--link", cls=SeveralValues, type=INPUT_FILE, metavar="FILE...", help="Other files to link."
)
@click.option("--unfinished", cls=SeveralValues, metavar="NAME...", help="Genomes that failed.")
def summary(
    folders: tuple[Path, ...],
    output: Path,
    comparison: Path | None,
    link: tuple[Path, ...],
    unfinished: tuple[str, ...],
) -> None:
    """Write summary.tsv and index.html over the genomes' reports."""
    from hmmgenome.report.pages import index_page
    from hmmgenome.report.summary import Summary

    gathered = Summary.read(output, folders, comparison, link, unfinished)
    with output_folder(output) as outputs:
        outputs.open("summary.tsv").writelines(gathered.table())
        outputs.open("index.html").write(index_page(gathered))
    for line in gathered.headlines():
        logger.info("%s", line)
    logger.info("Open %s", (output / "index.html").absolute())
