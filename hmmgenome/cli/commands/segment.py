from pathlib import Path

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.options import INPUT_FILE, file_option
from hmmgenome.cli.outputs import output_text


@command(
    "hmmgenome segment copy_number.bedGraph -o segments.gff3",
    "hmmgenome segment coverage.bedGraph.gz --states 3 -o segments.gff3",
)
@click.argument("track", type=INPUT_FILE)
@file_option("OUT.gff3", "The segments; to a .bedGraph or .bed file, only their means.")
@click.option(
    "--states",
    type=click.IntRange(1, 32),
    metavar="N",
    help="The number of levels; by default, as many as the track bears out.",
)
def segment(track: Path, output: Path, states: int | None, threads: int) -> None:
    """Split a bedGraph of copy number, coverage or GC into levels."""
    from hmmgenome.formats.bedgraph import format_means, read_bedgraph
    from hmmgenome.formats.names import ending
    from hmmgenome.formats.regions import region_writer
    from hmmgenome.formats.text import naming
    from hmmgenome.segment import segmentation

    tracks = read_bedgraph(track)
    with naming(track):
        found = segmentation.segment(tracks, states, threads)
    with output_text(output) as handle:
        if ending(output) in (".bed", ".bedgraph", ".bdg", ".bg"):
            handle.writelines(map(format_means, found.segments))
        else:
            write = region_writer(handle, output)
            for segments in found.segments:
                write(segments)
    logger.info(
        "Found %s at %s (%s), with noise of %.3g. Wrote %s",
        counted(sum(map(len, found.segments)), "segment"),
        counted(len(found.levels), "level"),
        ", ".join(f"{level:.3g}" for level in found.levels),
        found.noise,
        output,
    )
