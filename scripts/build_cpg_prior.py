"""Rebuild the bundled vertebrate prior of the island model from human chromosome 20.

It learns from the sequence alone: no island or repeat annotation is read.
"""

import argparse
from pathlib import Path

from hmmgenome import cpg
from hmmgenome.core.archive import pack
from hmmgenome.cpg.model import PRIOR_FILE
from hmmgenome.cpg.observations import observe
from hmmgenome.cpg.training import train_from_nothing
from hmmgenome.formats.sequences import read_genome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the benchmark data folder")
    genome = read_genome(parser.parse_args().data / "eukaryotes/hsapiens/genome.fna.xz")
    hmm = train_from_nothing(observe([record.letters() for record in genome]))
    Path(cpg.__file__).with_name(PRIOR_FILE).write_bytes(pack(cpg.IslandModel(hmm).to_data()))


if __name__ == "__main__":
    main()
