from pathlib import Path

import click

from hmmgenome.cli.framework import SeveralValues, command
from hmmgenome.cli.messages import logger
from hmmgenome.cli.options import INPUT_FOLDER
from hmmgenome.cli.outputs import output_folder
from hmmgenome.formats.names import STEPS


@command("hmmgenome report results/ecoli")
@click.argument("folder", type=INPUT_FOLDER, metavar="DIR")
@click.option(
    "--steps",
    cls=SeveralValues,
    type=click.Choice([*STEPS, "none"]),
    help="The steps to show; by default, those whose .json file is there.",
)
def report(folder: Path, steps: tuple[str, ...]) -> None:
    """Write report.html for a genome's results.

    DIR holds genome.fa (from `index`), annotation.gff3 (from `merge`) and the .json files of
    `genes` and `cpg`. The page opens with no network and no server.
    """
    import json

    from hmmgenome.report.pages import genome_page
    from hmmgenome.report.results import OVERVIEW, REPORT, Results

    shown = steps or [step for step in STEPS if (folder / f"{step}.json").exists()]
    results = Results.read(folder, [step for step in shown if step != "none"])
    overview = results.overview()
    with output_folder(folder) as outputs:
        outputs.open(REPORT).write(genome_page(results, overview))
        outputs.open(OVERVIEW).write(json.dumps(overview, indent=2) + "\n")
    logger.info("Wrote %s", folder / REPORT)
