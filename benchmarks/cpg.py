"""CpG islands: accuracy, genomes without islands, labels, adaptation, and speed against EMBOSS."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.common import HMMGENOME, data_folder, print_table, run, score, scratch, unpacked
from hmmgenome import find_islands, read_genome
from hmmgenome.cpg import IslandModel
from hmmgenome.cpg.model import vertebrate_prior
from hmmgenome.cpg.observations import observe
from hmmgenome.cpg.training import train_from_nothing

Span = tuple[int, int]

HUMAN, MOUSE = "eukaryotes/hsapiens/genome.fna.xz", "cpg/mmusculus/genome.fna.xz"
UCSC, H3K4ME3 = "cpg/hsapiens/ucsc_cpg.bed", "cpg/hsapiens/h3k4me3_h1.bed"
HEADER = ["Caller", "Islands", "F1, H3K4me3", "F1, UCSC", "Base F1, UCSC"]


def write_bed(path: Path, name: str, spans: Iterable[Span]) -> Path:
    path.write_text("".join(f"{name}\t{start}\t{end}\n" for start, end in spans))
    return path


def read_bed(path: Path) -> list[Span]:
    return [(int(row[1]), int(row[2])) for row in map(str.split, path.read_text().splitlines())]


def spans_of(letters: bytes, offset: int = 0, **options: object) -> list[Span]:
    islands = find_islands({"chr20": letters}, **options)
    return [(island.start + offset, island.end + offset) for island in islands]


def human_row(data: Path, caller: str, spans: list[Span]) -> tuple[object, ...]:
    with scratch() as folder:
        found = write_bed(folder / "found.bed", "chr20", spans)
        marks, ucsc = (score(data, "islands", found, data / truth) for truth in (H3K4ME3, UCSC))
    return caller, len(spans), marks["island_f1"], ucsc["island_f1"], ucsc["base_f1"]


def human_rows(data: Path) -> list[tuple[object, ...]]:
    letters, known = read_genome(data / HUMAN).records[0].letters(), read_bed(data / UCSC)
    size = len(letters) // 5 + 1
    unseen, labelled = [], []
    for start in range(0, len(letters), size):
        fifth = letters[start : start + size]
        rest = letters[:start] + b"N" * len(fifth) + letters[start + size :]
        unseen += spans_of(fifth, start, adapt=IslandModel(train_from_nothing(observe([rest]))))
        with scratch() as folder:
            elsewhere = [span for span in known if not start <= span[0] < start + size]
            annotation = write_bed(folder / "known.bed", "chr20", elsewhere)
            model = find_islands({"chr20": rest}, annotation=annotation).model
        labelled += spans_of(fifth, start, model=model)
    return [
        human_row(data, "hmmgenome", spans_of(letters)),
        human_row(data, "hmmgenome, each fifth alone, with a prior from the rest", unseen),
        human_row(data, "hmmgenome, each fifth with `--annotation` on the rest", labelled),
        human_row(data, "UCSC track", known),
    ]


def other_genomes(data: Path) -> None:
    mouse = find_islands(data / MOUSE)
    with scratch() as folder:
        mouse.write(folder / "found.gff3")
        scores = score(data, "islands", folder / "found.gff3", data / "cpg/mmusculus/ucsc_cpg.bed")
    row = len(mouse), scores["island_f1"], scores["base_f1"]
    print_table("Mouse, 178 kb", ["Islands", "F1, UCSC", "Base F1, UCSC"], [row])

    paths = [path for path in data.glob("*karyotes/*/genome.fna.xz") if path != data / HUMAN]
    row = len(paths), sum(len(find_islands(path)) for path in paths)
    print_table(
        "Prokaryotes, phages, fungi, invertebrates and a plant", ["Genomes", "Islands"], [row]
    )

    random, rows = np.random.default_rng(0), []
    for path in sorted(data.glob("prokaryotes/*/genome.fna.xz")):
        record, shares = read_genome(path).longest_first[0], []
        for length in (2000, 5000, 10_000):
            lefts = random.integers(record.length - length, size=100).tolist()
            shares.append(sum(bool(spans_of(record.letters(at, at + length))) for at in lefts))
        rows.append((path.parent.name, *shares))
    title = "Excerpts with an island, of 100 pasted alone"
    print_table(title, ["Genome", "2 kb", "5 kb", "10 kb"], rows)

    letters = read_genome(data / HUMAN).records[0].letters()
    known = np.array(read_bed(data / UCSC))
    starts = [start for start, _ in read_bed(data / "cpg/hsapiens/tss.bed")]
    starts = [s for s in starts if ((known[:, 0] <= s) & (s < known[:, 1])).any()]
    found = [bool(spans_of(letters[start - 1000 : start + 1000])) for start in starts]
    title = "2 kb around transcription starts in UCSC islands, each pasted alone"
    print_table(title, ["Promoters", "With an island, %"], [(len(found), 100 * np.mean(found))])


def adaptation(data: Path) -> None:
    letters = read_genome(data / MOUSE).records[0].letters()
    little, rest = letters[:50_000], observe([letters[50_000:]]).symbols.values
    models = {
        "Generic (human)": vertebrate_prior().hmm,
        "From nothing": train_from_nothing(observe([little])),
        "Adapted": find_islands(little).model.hmm,
    }
    nats = {name: hmm.log_likelihood(rest) for name, hmm in models.items()}
    rows = [(name, (value - nats["Generic (human)"]) / np.log(2)) for name, value in nats.items()]
    print_table(
        "Trained on 50 kb of mouse, and scored on the other 128 kb", ["Model", "Bits gained"], rows
    )


def main() -> None:
    data = data_folder(__doc__)
    with scratch() as folder:
        genome, report = unpacked(data / HUMAN, folder / "chr20.fa"), folder / "emboss.txt"
        ours = run(*HMMGENOME, "cpg", genome, "-o", folder, "--threads", 1, repeats=3)
        emboss = run("newcpgreport", "-sequence", genome, "-outfile", report, "-auto")
        places = re.findall(r"CpG island +(\d+)\.\.(\d+)", report.read_text())
    peer = human_row(data, "newcpgreport", [(int(start) - 1, int(end)) for start, end in places])
    print_table("Human chromosome 20", HEADER, [*human_rows(data), peer])
    other_genomes(data)
    adaptation(data)
    print_table(
        "The whole command on chromosome 20, one core",
        ["Caller", "Seconds", "MB", "Times as fast"],
        [
            (caller, cost.seconds, cost.megabytes, emboss.seconds / cost.seconds)
            for caller, cost in (("hmmgenome", ours), ("newcpgreport", emboss))
        ],
        decimals=2,
    )


if __name__ == "__main__":
    main()
