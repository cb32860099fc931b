from pathlib import Path

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import logger
from hmmgenome.cli.options import INPUT_FOLDER, folder_option
from hmmgenome.cli.outputs import inputs, output_folder


@command(
    "hmmgenome genes genome.fa --model genes.model --shard 1/2 -o part1",
    "hmmgenome genes genome.fa --model genes.model --shard 2/2 -o part2",
    "hmmgenome gather part1 part2 -o out",
)
@click.argument("folders", nargs=-1, required=True, type=INPUT_FOLDER, metavar="SHARD_DIR...")
@folder_option
def gather(folders: tuple[Path, ...], output: Path) -> None:
    """Join the results of --shard runs into those of a single run."""
    from hmmgenome.formats import shards

    inputs().extend(file for folder in folders for file in folder.iterdir())
    with output_folder(output) as outputs:
        shards.gather(folders, outputs)
    logger.info("Wrote to %s: %s", output, ", ".join(outputs.names))
