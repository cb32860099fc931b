"""The workflow's own costs: compiling, a whole run, and batches of small genomes."""

import os
from pathlib import Path

from benchmarks.common import HMMGENOME, parser, print_table, run, scratch
from hmmgenome import read_genome

EXAMPLES = Path(__file__).parents[1] / "examples" / "data"
PLASMID_LENGTH = 20_000


def whole_run(folder: Path, cores: int) -> None:
    genomes, queries = sorted(EXAMPLES.glob("*.fna.gz")), EXAMPLES / "queries.fa"
    job = [*HMMGENOME, "run", *genomes, "--queries", queries, "--cores", cores, "-o"]
    runs = {"first run, compiling": "cold", "a later run": "warm", "nothing to do": "warm"}
    rows = [(title, *run(*job, folder / name)) for title, name in runs.items()]
    print_table(f"The examples on {cores} cores", ["Run", "Seconds", "CPU seconds", "MB"], rows)


def small_genomes(folder: Path, cores: int, count: int) -> None:
    [record] = read_genome(EXAMPLES / "ecoli.fna.gz")
    (folder / "small").mkdir()
    for number in range(count):
        start = number * PLASMID_LENGTH % (record.length - PLASMID_LENGTH)
        letters = record.letters(start, start + PLASMID_LENGTH)
        (folder / "small" / f"{number}.fa").write_bytes(b">plasmid\n%s\n" % letters)
    job = [*HMMGENOME, "run", folder / "small", "--cores", cores, "-o"]
    rows = [
        ("in batches", *run(*job, folder / "batched")),
        ("one job per step", *run(*job, folder / "single", "--config", f"batch_size={count}")),
    ]
    title = f"{count} genomes of {PLASMID_LENGTH:,} bases on {cores} cores"
    print_table(title, ["Run", "Seconds", "CPU seconds", "MB"], rows)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--cores", type=int, default=2)
    options.add_argument("--genomes", type=int, default=12, help="how many small genomes")
    arguments = options.parse_args()
    with scratch() as folder:
        os.environ["NUMBA_CACHE_DIR"] = str(folder / "kernels")
        whole_run(folder, arguments.cores)
        small_genomes(folder, arguments.cores, arguments.genomes)


if __name__ == "__main__":
    main()
