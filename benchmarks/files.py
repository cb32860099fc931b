"""Reading files, beside Biopython and pandas, and the time that --help takes."""

import argparse
import gzip
import sys
from pathlib import Path

import numpy as np

from benchmarks.common import HMMGENOME, parser, print_table, run, scratch

OURS = "import sys, hmmgenome; hmmgenome.read_genome(sys.argv[1])"
BIOPYTHON = """
import gzip, sys
from Bio.SeqIO.FastaIO import SimpleFastaParser
for _ in SimpleFastaParser((gzip.open if sys.argv[1].endswith("gz") else open)(sys.argv[1], "rt")):
    pass
"""
OUR_TRACKS = "import sys; from hmmgenome.formats.bedgraph import *; read_bedgraph(sys.argv[1])"
PANDAS = "import sys, pandas; pandas.read_table(sys.argv[1], header=None)"
WIDTH = 60


def write_fasta(path: Path, records: int, length: int) -> None:
    """Write random records whose length is a multiple of the line width."""
    lines = np.random.default_rng(0).choice(np.frombuffer(b"ACGT", np.uint8), (50_000, WIDTH + 1))
    lines[:, -1] = ord("\n")
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as handle:
        for number in range(records):
            handle.write(b">contig%d\n" % number)
            for done in range(0, length // WIDTH, len(lines)):
                handle.write(lines[: length // WIDTH - done].tobytes())


def write_bedgraph(path: Path, rows: int) -> None:
    values = np.random.default_rng(0).normal(size=100_000).round(4)
    block = "".join(f"@\t{i * 1000}\t{i * 1000 + 1000}\t{x}\n" for i, x in enumerate(values))
    with path.open("w") as handle:
        handle.writelines(block.replace("@", f"chr{n}") for n in range(rows // len(values)))


def compare(label: str, path: Path, ours: str, peer: str) -> list[object]:
    us, them = (run(sys.executable, "-c", code, path, repeats=2) for code in (ours, peer))
    path.unlink()
    ratio = them.seconds / us.seconds
    return [label, us.seconds, them.seconds, ratio, round(us.megabytes), round(them.megabytes)]


def main(arguments: argparse.Namespace) -> None:
    scale, rows = arguments.scale, []
    with scratch() as folder:
        for name, records, length in [
            ("bacterium.fa", 1, 4_800_000),
            ("chromosome.fa", 1, int(1_020_000_000 * scale)),
            ("contigs.fa", int(1_000_000 * scale), 600),
            ("genome.fa.gz", 4, int(60_000_000 * scale)),
        ]:
            write_fasta(folder / name, records, length)
            rows.append(
                compare(f"{name}, {records:,} x {length:,}", folder / name, OURS, BIOPYTHON)
            )
        count = int(10_000_000 * scale)
        write_bedgraph(folder / "track", count)
        rows.append(compare(f"bedGraph, {count:,} rows", folder / "track", OUR_TRACKS, PANDAS))
    header = ["Input", "Ours, s", "Peer, s", "Speed ratio", "Ours, MB", "Peer, MB"]
    print_table("Reading and checking, beside Biopython or pandas only parsing", header, rows, 2)
    times = [[flag, run(*HMMGENOME, flag, repeats=3).seconds] for flag in ("--help", "--version")]
    print_table("Start-up", ["Option", "Seconds"], times, 2)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--scale", type=float, default=1, help="shrink the large inputs")
    main(options.parse_args())
