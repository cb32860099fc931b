"""Rebuild the bundled prokaryotic model: python -m scripts.prokaryote_model DATA_FOLDER"""

import argparse
from dataclasses import asdict
from pathlib import Path

from hmmgenome.core.archive import pack
from hmmgenome.genes.prokaryote import model
from scripts.prokaryote_model.build import build_generic
from scripts.prokaryote_model.references import read_references

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="a folder with prokaryotes/NAME/genome.fna.xz")
generic = build_generic(read_references(parser.parse_args().data))
Path(model.__file__).with_name(model.GENERIC_FILE).write_bytes(pack(asdict(generic)))
