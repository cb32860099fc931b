"""Rebuild the bundled background of `hmmgenome compare` from every genome in the data folder."""

import argparse
from pathlib import Path

from hmmgenome import compare
from hmmgenome.compare.background import BACKGROUND_FILE, build_background
from hmmgenome.core.archive import pack
from hmmgenome.formats.sequences import read_genome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the benchmark data folder")
    paths = sorted(parser.parse_args().data.glob("*karyotes/*/genome.fna.xz"))
    models = [model.to_data() for model in build_background(map(read_genome, paths))]
    Path(compare.__file__).with_name(BACKGROUND_FILE).write_bytes(pack({"models": models}))


if __name__ == "__main__":
    main()
