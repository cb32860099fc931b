from pathlib import Path

import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.options import INPUT_FILE, indexed_file_option
from hmmgenome.cli.outputs import output_folder


@command("hmmgenome merge out/genes.gff3 out/cpg_islands.gff3 -o out/annotation.gff3")
@click.argument("annotations", nargs=-1, required=True, type=INPUT_FILE, metavar="GFF3...")
@indexed_file_option("OUT.gff3")
def merge(annotations: tuple[Path, ...], output: Path) -> None:
    """Sort GFF3 files into one, indexed for a genome browser.

    Beside OUT.gff3 come OUT.gff3.gz and its tabix index: .tbi, or .csi where a sequence is too
    long for that.
    """
    from hmmgenome.formats.browser import write_merged

    with output_folder(output.parent) as outputs:
        rows = write_merged(annotations, outputs, output.name)
    logger.info("Wrote %s to %s: %s", counted(rows, "row"), output.parent, ", ".join(outputs.names))
