from pathlib import Path

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.options import INPUT_FILE, file_option, output_text


@command(
    "hmmgenome segment copy_number.bedGraph -o segments.gff3",
    "hmmgenome segment coverage.bedGraph.gz --states 3 -o segments.gff3",
)
@click.argument("track", type=INPUT_FILE)
@file_option("OUT.gff3")
@click.option(
    "--states",
    type=click.IntRange(1, 32),
    metavar="N",
    help="The number of levels; by default, as many as the track bears out.",
)
def segment(track: Path, output: Path, states: int | None, threads: int) -> None:
    """Split a bedGraph of copy number, coverage or GC content into levels."""
    from hmmgenome.formats import gff3
    from hmmgenome.formats.bedgraph import read_bedgraph
    from hmmgenome.formats.text import naming
    from hmmgenome.formats.tiling import format_tiling
    from hmmgenome.segment import segmentation

    tracks = read_bedgraph(track)
    with naming(track):
        found = segmentation.segment(tracks, states, threads)
    with output_text(output) as handle:
        handle.write(gff3.HEADER)
        handle.writelines(map(format_tiling, filter(None, found.segments)))
    logger.info(
        "Found %s at %s (%s), with noise of %.3g. Wrote %s",
        counted(sum(map(len, found.segments)), "segment"),
        counted(len(found.levels), "level"),
        ", ".join(f"{level:.3g}" for level in found.levels),
        found.noise,
        output,
    )
