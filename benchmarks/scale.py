"""Large inputs: ten times the sequence, two threads, 700 Mb of islands and a 3 Gb workflow.

The inputs are copies of human chromosome 20, cut to length.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import HMMGENOME, Cost, parser, print_table, run, scratch
from benchmarks.files import BIOPYTHON
from benchmarks.segment import write_track
from hmmgenome import read_genome, train_genome
from hmmgenome.formats.fasta import format_entry

CHROMOSOME, CONTIG = 70_000_000, 1000
PARTS = ("growth", "islands", "workflow")

Writer = Callable[[int, int], Path]
"""Writes a FASTA file of so many records of such a length."""


def command(folder: Path, *words: object, threads: int = 1) -> Cost:
    """Run a command with outputs of its own."""
    with scratch() as output:
        return run(*HMMGENOME, *words, "-o", output / "out", "--threads", threads, cwd=folder)


def growth(folder: Path, write: Writer, bases: int) -> None:
    small = write(1, bases // 10)
    for copy in range(10):
        train_genome(read_genome(small).records[0].letters(0, 300_000), folder / f"{copy}.model")
    jobs = {"cpg": ("cpg",), "genes": ("genes",), "train genome": ("train", "genome")}
    jobs["compare, 10 models"] = ("compare", "--models", folder, "--quiet")
    contigs = bases // CONTIG
    shapes = {
        "one record": (small, write(1, bases)),
        "1 kb contigs": (write(contigs // 10, CONTIG), write(contigs, CONTIG)),
    }
    runs = [(job, jobs[job], shape, *shapes[shape]) for job in jobs for shape in shapes]
    tracks = [write_track(folder / f"{rows}.bedGraph", rows) for rows in (bases // 70, bases // 7)]
    runs.append(("segment", ("segment",), f"{bases // 7:,} rows", *tracks))
    rows = []
    for job, words, shape, tenth, whole in runs:
        # The first run compiles whatever is not yet in the cache.
        little = min(command(folder, *words, tenth) for _ in range(2))
        one, two = (command(folder, *words, whole, threads=threads) for threads in (1, 2))
        ratios = one.seconds / little.seconds, one.seconds / two.seconds
        rows.append((job, shape, little.seconds, one.seconds, *ratios, max(one[2], two[2])))
    header = ["Command", "Input", "A tenth, s", "All, s", "Ratio", "Two threads gain", "MB"]
    print_table(f"{bases / 1e6:g} Mb, and a tenth of it", header, rows, decimals=2)


def islands(folder: Path, write: Writer, bases: int) -> None:
    command(folder, "cpg", write(1, bases // 100))
    genome = write(10, bases)
    reading = run(sys.executable, "-c", BIOPYTHON, genome, repeats=2)
    costs = {
        "Biopython, only reading": reading,
        "cpg, one thread": command(folder, "cpg", genome),
        "cpg, two threads": command(folder, "cpg", genome, threads=2),
        f"cpg, one thread, as {bases // 70:,} contigs": command(
            folder, "cpg", write(bases // 70, 700)
        ),
    }
    rows = [(n, c.seconds, c.seconds / reading.seconds, c.megabytes) for n, c in costs.items()]
    header = ["Run", "Seconds", "Times the reading", "MB"]
    print_table(f"{10 * bases / 1e6:g} Mb in ten records", header, rows, decimals=2)


def workflow(folder: Path, write: Writer, bases: int) -> None:
    cost = command(folder, "run", write(43, bases), threads=2)
    title = f"The whole workflow on {43 * bases / 1e9:.2g} Gb and two cores"
    print_table(title, ["Seconds", "CPU seconds", "MB, largest job"], [cost])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", choices=PARTS, help="run just this part")
    options.add_argument("--bases", type=int, default=CHROMOSOME, help="a chromosome's length")
    arguments = options.parse_args()
    (source,) = read_genome(arguments.data / "eukaryotes/hsapiens/genome.fna.xz")
    letters = source.letters().strip(b"N")

    def write(records: int, length: int) -> Path:
        path, circle = folder / f"{records}x{length}.fa", letters * (length // len(letters) + 2)
        with path.open("w") as handle:
            for number in range(records):
                start = number * length % len(letters)
                handle.write(format_entry(f"s{number}", circle[start : start + length]))
        return path

    for part in (growth, islands, workflow):
        if arguments.only in (None, part.__name__):
            with scratch() as folder:
                part(folder, write, arguments.bases)


if __name__ == "__main__":
    main()
