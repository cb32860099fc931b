"""Every feature through every interface, on small and large inputs, beside its peer."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import hmmgenome
from benchmarks.common import HMMGENOME, best_seconds, parser, print_table, run, scratch, unpacked
from benchmarks.segment import write_track
from hmmgenome.api.segments import segment_track
from hmmgenome.custom import training
from hmmgenome.formats.own_models import read_own_model

OWN_MODEL = Path(__file__).parents[1] / "examples" / "gc_content.yaml"
SNAP_MODELS = Path("/usr/share/snap/HMM")  # Where Debian puts them.
PATTERN = "(at_rich gc_rich){3}"


class Size(NamedTuple):
    vertebrate: str
    prokaryote: str
    eukaryote: str
    snap_model: str
    reads: int
    rows: int


SIZES = {
    "small": Size("cpg/mmusculus", "phage_t7", "celegans", "C.elegans", 100, 2000),
    "large": Size(
        "eukaryotes/hsapiens", "saureus_502a", "athaliana", "A.thaliana", 200_000, 2_000_000
    ),
}


class Case(NamedTuple):
    """One job, three ways. The workflow runs on `genome` with `config`, as far as `rule`."""

    feature: str
    size: str
    python: Callable[[], object]
    command: tuple[object, ...]
    genome: Path
    rule: str
    config: dict[str, object] | None = None
    peer: tuple[object, ...] = ()


def cases(data: Path, size: Size, folder: Path) -> Iterator[Case]:
    def fetch(name: str) -> tuple[Path, str]:
        path = unpacked(data / name / "genome.fna.xz", folder / f"{Path(name).name}.fa")
        return path, f"{Path(name).name}, {hmmgenome.read_genome(path).length / 1e6:.2g} Mb"

    path, label = fetch(size.vertebrate)
    yield Case(
        "CpG islands",
        label,
        lambda: hmmgenome.find_islands(path, threads=1),
        ("cpg", path),
        path,
        "decode_cpg",
        peer=("newcpgreport", "-sequence", path, "-outfile", folder / "peer", "-auto"),
    )
    path, label = fetch(f"eukaryotes/{size.eukaryote}")
    yield Case(
        "Eukaryotic genes",
        label,
        lambda: hmmgenome.find_genes(path, threads=1),
        ("genes", path),
        path,
        "decode_genes",
        peer=("snap-hmm", "-quiet", SNAP_MODELS / f"{size.snap_model}.hmm", path),
    )
    path, label = fetch(f"prokaryotes/{size.prokaryote}")
    yield Case(
        "Prokaryotic genes",
        label,
        lambda: hmmgenome.find_genes(path, threads=1),
        ("genes", path),
        path,
        "decode_genes",
        peer=(sys.executable, "-m", "pyrodigal", "-i", path, "-o", folder / "peer"),
    )
    yield from gene_file_cases(
        path, label, data / "prokaryotes" / size.prokaryote / "genes.gff3.xz", folder
    )
    yield from comparison_cases(path, label, size.reads, folder)
    yield from own_model_cases(path, label)
    track = write_track(folder / "track.bedGraph", size.rows)
    yield Case(
        "Segment",
        f"{size.rows:,} rows",
        lambda: segment_track(track, threads=1),
        ("segment", track),
        path,
        "segment",
        {"tracks": str(track)},
    )


def gene_file_cases(genome: Path, label: str, reference: Path, folder: Path) -> Iterator[Case]:
    genes, found = hmmgenome.find_genes(genome), folder / "found.gff3"
    genes.write(found)
    yield Case(
        "Export to GenBank",
        label,
        lambda: genes.write(folder / "found.gbk"),
        ("export", genome, found, "--format", "genbank"),
        genome,
        "export_annotation",
        {"export": {"format": ["genbank"]}},
    )
    yield Case(
        "Evaluate",
        label,
        lambda: hmmgenome.evaluate(found, reference),
        ("evaluate", found, reference),
        genome,
        "evaluate_annotation",
        {"evaluate": {"reference": str(reference)}},
    )


def comparison_cases(genome: Path, label: str, reads: int, folder: Path) -> Iterator[Case]:
    yield Case(
        "Train a genome model",
        label,
        lambda: hmmgenome.train_genome(genome, threads=1),
        ("train", "genome", genome),
        genome,
        "train_genome",
    )
    models, queries = folder / "models", folder / "reads.fa"
    hmmgenome.train_genome(genome, models / "0.model")
    for copy in range(1, 20):
        shutil.copy(models / "0.model", models / f"{copy}.model")
    letters = hmmgenome.read_genome(genome).records[0].letters()
    starts = (i * 151 % (len(letters) - 150) for i in range(reads))
    queries.write_bytes(
        b"".join(b">%d\n%s\n" % (i, letters[s : s + 150]) for i, s in enumerate(starts))
    )
    yield Case(
        "Compare",
        f"{reads:,} reads, 20 models",
        lambda: hmmgenome.compare_sequences(queries, models, threads=1),
        ("compare", queries, "--models", models),
        genome,
        "compare",
        {"queries": str(queries), "models": str(models)},
    )


def own_model_cases(genome: Path, label: str) -> Iterator[Case]:
    model, read = read_own_model(OWN_MODEL), hmmgenome.read_genome
    yield Case(
        "Train an own model",
        label,
        lambda: training.train(model, read(genome), threads=1),
        ("train", "custom", genome, "--model", OWN_MODEL),
        genome,
        "train_custom",
        {"custom": {"own": {"model": str(OWN_MODEL), "train": True}}},
    )
    yield Case(
        "Decode with it",
        label,
        lambda: hmmgenome.decode_sequences(genome, model, threads=1),
        ("decode", genome, "--model", OWN_MODEL),
        genome,
        "decode_custom",
        {"custom": {"own": {"model": str(OWN_MODEL)}}},
    )
    yield Case(
        "Align",
        label,
        lambda: hmmgenome.align_sequences(genome, model, PATTERN, threads=1),
        ("align", genome, "--model", OWN_MODEL, "--path", PATTERN),
        genome,
        "align",
        {"align": {"own": {"sequences": str(genome), "model": str(OWN_MODEL), "path": PATTERN}}},
    )


def measure(case: Case) -> tuple[object, ...]:
    """The call in Python comes first, and leaves the kernels compiled for the others."""
    python = best_seconds(case.python, repeats=2)
    with scratch() as folder:
        command = run(*HMMGENOME, *case.command, "-o", folder / "command", "--threads", 1)
        (folder / "config.json").write_text(json.dumps(case.config or {}))
        workflow = run(
            *(*HMMGENOME, "run", case.genome, "-o", folder / "workflow", "--cores", 1),
            *("--configfile", folder / "config.json", "--snakemake", f"--until {case.rule}"),
        )
    peer = None
    if case.peer:
        name = case.peer[2] if case.peer[0] == sys.executable else case.peer[0]
        peer = f"{run(*case.peer).seconds:.2f} ({name})"
    return case.feature, case.size, python, command.seconds, workflow.seconds, peer


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--size", choices=SIZES, help="only this size of input")
    arguments = options.parse_args()
    rows = []
    for name in [arguments.size] if arguments.size else SIZES:
        with scratch() as folder:
            rows += map(measure, cases(arguments.data, SIZES[name], folder))
    print_table(
        "Seconds on one core. The workflow's time includes the rules that a feature depends on",
        ["Feature", "Input", "Python, warm", "Command", "Workflow", "Peer"],
        sorted(rows, key=lambda row: [r[0] for r in rows].index(row[0])),
        decimals=2,
    )


if __name__ == "__main__":
    main()
