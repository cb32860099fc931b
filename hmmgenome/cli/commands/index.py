from pathlib import Path

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.options import genome_argument, indexed_file_option
from hmmgenome.cli.outputs import output_folder


@command("hmmgenome index genome.gbk.gz -o out/genome.fa")
@genome_argument
@indexed_file_option("OUT.fa")
def index(genome: Path, output: Path) -> None:
    """Write a genome as indexed FASTA, for a genome browser."""
    from hmmgenome.formats.browser import write_indexed_fasta
    from hmmgenome.formats.sequences import read_genome

    records = read_genome(genome)
    with output_folder(output.parent) as outputs:
        write_indexed_fasta(records, outputs, output.name)
    logger.info("Wrote %s to %s, with its .fai", counted(len(records), "sequence"), output)
