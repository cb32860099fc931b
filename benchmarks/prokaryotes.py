"""Prokaryotic genes beside Pyrodigal and Orphos: accuracy, calibration, small inputs and speed.

Each genome is scored with generic parameters that were rebuilt without it.
"""

import logging
import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import orphos
import pyrodigal

from benchmarks.common import (
    HMMGENOME,
    best_seconds,
    parser,
    print_table,
    run,
    score,
    scratch,
    unpacked,
)
from hmmgenome import find_genes
from hmmgenome.formats.gff3 import format_feature
from hmmgenome.formats.sequences import read_genome
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.kind import detect_kind
from hmmgenome.genes.prokaryote import ProkaryoteModel, decode, train
from hmmgenome.genes.prokaryote.fitting import sample_gc
from hmmgenome.genes.prokaryote.model import bundled_generic
from hmmgenome.genes.prokaryote.orfs import SHORT_GENE
from hmmgenome.genes.prokaryote.parameters import Generic
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Entry, Genome
from scripts.prokaryote_model.build import build_generic
from scripts.prokaryote_model.references import Reference, read_references
from scripts.prokaryote_model.tables import untaught

OUTSIDE_CORE = (
    "carsonella_pv",
    "ccrescentus_cb15",
    "draft_lkirschneri",
    "phage_lambda",
    "phage_t7",
    "saureus_502a",
)
CONTIG = 3_000
CONTIGS_PER_GENOME = 100
SHORTEST_IN_CONTIG = 60
LITTLE = 50_000
Generics = dict[Reference, Generic]
Calls = dict[Reference, list[Gene]]


def left_out(references: list[Reference], folds: int) -> Generics:
    generics: Generics = {}
    for fold in range(folds):
        held = references[fold::folds]
        generics |= dict.fromkeys(held, build_generic([r for r in references if r not in held]))
    return {reference: generics[reference] for reference in references}


def trained(generic: Generic, genome: Genome, **options: object) -> ProkaryoteModel:
    """Train with `generic` for the bundled one: a model with no species lends only that."""
    untrained = ProkaryoteModel(11, True, False, (), generic)
    return train(genome, **{"adapt": untrained} | options)[0]


def decoded(model: ProkaryoteModel, genome: Genome) -> list[Gene]:
    return [gene for _, genes in decode(model, genome) for gene in genes]


def peer_genes(genome: Genome, table: int | None, training: Genome | None = None) -> list[Gene]:
    """Pyrodigal is told the table. Without one, or with little sequence, it uses its meta mode."""
    meta = table is None or genome.length < 100_000
    finder = pyrodigal.GeneFinder(meta=meta)
    if not meta:
        finder.train(*(record.letters() for record in training or genome), translation_table=table)
    return [
        Gene(record.name, "+" if gene.strand > 0 else "-", ((gene.begin - 1, gene.end),))
        for record in genome
        for gene in finder.find_genes(record.letters())
    ]


def stop(gene: Gene) -> tuple[str, str, int]:
    return gene.sequence, gene.strand, gene.end if gene.strand == "+" else gene.start


def f1(found: set, known: set) -> float:
    return 200 * len(found & known) / (len(found) + len(known))


def figures(data: Path, reference: Reference, genes: list[Gene]) -> list[float]:
    """Return stop F1, exact F1, right verified starts, and right and false short genes."""
    folder = data / "prokaryotes" / reference.name
    with scratch() as temporary:
        rows = (
            Feature(g.sequence, "CDS", g.start, g.end, g.strand, attributes={"ID": f"g{i}"})
            for i, g in enumerate(genes)
        )
        (path := temporary / "genes.gff3").write_text("".join(map(format_feature, rows)))
        truths = [folder / "genes.gff3.xz", *folder.glob("verified_starts.gff3.xz")]
        scores = score(data, "prokaryote", path, *truths)
    found, known = set(map(stop, genes)), set(map(stop, reference.genes))
    return [
        scores["stop_f1"],
        scores["exact_f1"],
        scores.get("verified_right", 0),
        sum(stop(gene) in found for gene in reference.genes if gene.coding_length < SHORT_GENE),
        sum(stop(gene) not in known for gene in genes if gene.coding_length < SHORT_GENE),
    ]


def accuracy(data: Path, calls: Calls) -> None:
    seen = {r: decoded(trained(bundled_generic(), r.genome), r.genome) for r in calls}
    peer = {r: peer_genes(r.genome, r.table) for r in calls}
    ours, bundled, theirs = (
        np.array([figures(data, reference, genes) for reference, genes in side.items()])
        for side in (calls, seen, peer)
    )

    def cells(*sides: np.ndarray) -> list[str]:
        """Average the F1s and add up the counts."""
        texts = [
            [
                *(f"{v:.2f}" for v in side.mean(axis=0)[:2]),
                *(f"{v:,.0f}" for v in side.sum(axis=0)[2:]),
            ]
            for side in sides
        ]
        return [" / ".join(pair) for pair in zip(*texts, strict=True)]

    core = np.array([reference.name not in OUTSIDE_CORE for reference in calls])
    rows = [[r.name, *cells(ours[[i]], theirs[[i]])] for i, r in enumerate(calls)]
    rows.append(["**core twelve**", *cells(ours[core], theirs[core])])
    rows.append(["**other six**", *cells(ours[~core], theirs[~core])])
    rows.append(["core twelve, not left out", *cells(bundled[core], theirs[core])])
    header = ["Genome", "Stop F1", "Exact F1", "Verified starts", "Short found", "Short false"]
    print_table("Genomes: hmmgenome / Pyrodigal", header, rows)


def calibration(calls: Calls) -> None:
    stops, starts = [], []
    for reference, genes in calls.items():
        known = set(map(stop, reference.genes))
        verified = {stop(gene): gene.parts for gene in reference.verified}
        for gene in genes if reference.name not in OUTSIDE_CORE else ():
            stops.append((gene.probability, stop(gene) in known))
            if stop(gene) in verified:
                chance = float(gene.attributes["start_probability"])
                starts.append((chance, verified[stop(gene)] == gene.parts))
    edges, rows = [0, 0.5, 0.7, 0.9, 0.99, 1], []
    for index in range(len(edges) - 1):
        row: list[object] = [f"{edges[index]} to {edges[index + 1]}"]
        for pairs in map(np.array, (stops, starts)):
            inside = pairs[np.digitize(pairs[:, 0], edges[1:-1]) == index]
            row += [len(inside), *(100 * inside.mean(axis=0)).tolist()]
        rows.append(row)
    header = ["Posterior", "Genes", "Mean %", "Annotated %", "Verified genes", "Mean %", "Right %"]
    print_table("Calibration of stops, and of starts", header, rows)


def cut(
    reference: Reference, starts: Iterable[int], length: int
) -> Iterator[tuple[Entry, list[Gene]]]:
    """Yield stretches of the longest sequence, each with the genes that reach into it."""
    record = max(reference.genome, key=lambda record: record.length)
    genes = [gene for gene in reference.genes if gene.sequence == record.name]
    for start in starts:
        name = f"{record.name}_{start}"
        yield (
            Entry(name, record.letters(start, start + length)),
            [
                Gene(name, g.strand, ((max(g.start - start, 0), min(g.end - start, length)),))
                for g in genes
                if min(g.end, start + length) - max(g.start, start) >= SHORTEST_IN_CONTIG
            ],
        )


def inner_stops(genes: Iterable[Gene], length: int) -> set[tuple[str, str, int]]:
    """Leave out ends at the edge of a contig, which tools round differently."""
    return {place for place in map(stop, genes) if 3 <= place[2] <= length - 3}


def longest(reference: Reference) -> int:
    return max(record.length for record in reference.genome)


def metagenome(generics: Generics) -> None:
    random, contigs = np.random.default_rng(1), {}
    for reference in generics:
        starts = random.permutation(longest(reference) // CONTIG)[:CONTIGS_PER_GENOME] * CONTIG
        contigs[reference] = list(cut(reference, starts.tolist(), CONTIG))
    entries = [entry for pairs in contigs.values() for entry, _ in pairs]
    mixture = Genome.of(entries[index] for index in random.permutation(len(entries)))
    known = inner_stops(
        (g for pairs in contigs.values() for _, some in pairs for g in some), CONTIG
    )
    rows = []
    for label, flag in (("hmmgenome --metagenome", True), ("hmmgenome", None)):
        models, found = {}, []
        for reference, generic in generics.items():
            if id(generic) not in models:
                models[id(generic)] = trained(generic, mixture, metagenome=flag)
            found += decoded(models[id(generic)], Genome.of(e for e, _ in contigs[reference]))
        rows.append([label, f1(inner_stops(found, CONTIG), known)])
    rows.append(["Pyrodigal, meta mode", f1(inner_stops(peer_genes(mixture, None), CONTIG), known)])
    print_table(f"{len(entries):,} shuffled contigs of 3 kb", ["Tool", "Stop F1"], rows, 2)


def adaptation(generics: Generics) -> None:
    """Train on 50 kb of a genome, and decode the next 400 kb, in up to three places."""
    results = []
    (ecoli,) = (reference for reference in generics if reference.name == "ecoli_k12")
    hosts = [r for r in generics if longest(r) > 10 * LITTLE and r is not ecoli and r.table == 11]
    for reference in hosts:
        generic = generics[reference]
        other = trained(generic, ecoli.genome)
        for start in range(0, longest(reference) - 9 * LITTLE, 9 * LITTLE)[:3]:
            ((entry, _),) = cut(reference, [start], LITTLE)
            ((following, genes),) = cut(reference, [start + LITTLE], 8 * LITTLE)
            little, rest = Genome.of([entry]), Genome.of([following])
            guess = generic.species(11, sample_gc(little))
            models = {
                "the generic model": replace(other, species=(guess,)),
                "the generic model, adapted (the default)": trained(generic, little),
                "E. coli's model": other,
                "E. coli's model, adapted": trained(generic, little, adapt=other),
                "from nothing": trained(untaught(), little, table=11),
            }
            calls = {label: decoded(model, rest) for label, model in models.items()}
            calls["from nothing, by Pyrodigal"] = peer_genes(rest, 11, little)
            results.append(
                [
                    [f1(set(map(key, found)), set(map(key, genes))) for key in (stop, whole)]
                    for found in calls.values()
                ]
            )
    means = np.mean(results, axis=0).tolist()
    rows = [[label, *row] for label, row in zip(calls, means, strict=True)]
    title = f"{len(results)} stretches of 50 kb, from {len(hosts)} genomes"
    print_table(title, ["Model", "Stop F1", "Exact F1"], rows, 2)


def whole(gene: Gene) -> object:
    return gene.sequence, gene.strand, gene.parts


def foreign_genes(generics: Generics) -> None:
    """Plant genes of each genome, with their flanks, in every other large one."""
    hosts = [reference for reference in generics if longest(reference) > 1_000_000]
    random, totals = np.random.default_rng(2), np.zeros(3, int)
    for host in hosts:
        letters = max(host.genome, key=lambda record: record.length).letters(0, 1_000_000)
        cassettes = []
        for donor in (other for other in hosts if other is not host):
            records = {record.name: record for record in donor.genome}
            usable = [g for g in donor.whole_genes if g.start >= 100 and g.coding_length < 1500]
            for gene in (usable[index] for index in random.choice(len(usable), 4)):
                cassettes.append(
                    (gene, records[gene.sequence].letters(gene.start - 100, gene.end + 100))
                )
        step, joined, planted = len(letters) // len(cassettes), b"", set()
        for index, (gene, cassette) in enumerate(cassettes):
            joined += letters[index * step : (index + 1) * step]
            left = len(joined) + 100
            planted.add(stop(Gene("host", gene.strand, ((left, left + gene.coding_length),))))
            joined += cassette
        genome = Genome.of([Entry("host", joined)])
        sides = decoded(trained(generics[host], genome), genome), peer_genes(genome, host.table)
        totals += [len(planted), *(len(planted & set(map(stop, genes))) for genes in sides)]
    print_table("Foreign genes found", ["Planted", "hmmgenome", "Pyrodigal"], [totals.tolist()])


def kinds(data: Path) -> None:
    """Detect the kind of 30 lone fragments of each genome and length."""
    random, lengths = np.random.default_rng(3), (1_000, 3_000, 10_000, 30_000)
    rows = []
    for kind in ("prokaryote", "eukaryote"):
        right: dict[int, list[bool]] = {length: [] for length in lengths}
        for path in sorted(data.glob(f"{kind}s/*/genome.fna.xz")):
            record = max(read_genome(path), key=lambda record: record.length)
            for length in lengths:
                for start in random.integers(record.length - length, size=30).tolist():
                    fragment = Genome.of([Entry("part", record.letters(start, start + length))])
                    right[length].append(detect_kind(fragment, None)[0] == kind)
        rows.append([kind, *(100 * float(np.mean(right[length])) for length in lengths)])
    print_table("Kind detected, %", ["Fragment of a", *(f"{n:,}" for n in lengths)], rows)


def speed(data: Path) -> None:
    rows = []
    with scratch() as folder:
        for name in ("ecoli_k12", "mtb_h37rv", "draft_lkirschneri", "mmaripaludis"):
            path = unpacked(data / "prokaryotes" / name / "genome.fna.xz", folder / "genome.fna")
            options = orphos.OrphosOptions(format="gff", num_threads=1)
            warm = best_seconds(lambda path=path: find_genes(path, threads=1))
            port = best_seconds(lambda p=path, o=options: orphos.analyze_file(str(p), o), 2)
            ours = run(*HMMGENOME, "genes", path, "-o", folder / "out", "--threads", 1, repeats=2)
            files = "-o", folder / "genes", "-a", folder / "proteins", "-d", folder / "cds"
            theirs = run(sys.executable, "-m", "pyrodigal", "-i", path, *files)
            rows.append(
                [
                    name,
                    *(warm, port, port / warm),
                    *(ours.seconds, theirs.seconds, theirs.seconds / ours.seconds),
                    f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}",
                ]
            )
    header = ["Genome", "Warm s", "Orphos s", "Ratio", "Command s", "Pyrodigal s", "Ratio", "MB"]
    print_table("Speed on one core", header, rows, 2)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--folds", type=int, default=6, help="each takes about 40 seconds")
    options = arguments.parse_args()
    logging.disable(logging.WARNING)
    warnings.filterwarnings("ignore", "sequence should be at least")
    generics = left_out(read_references(options.data), options.folds)
    calls = {r: decoded(trained(generic, r.genome), r.genome) for r, generic in generics.items()}
    accuracy(options.data, calls)
    calibration(calls)
    foreign_genes(generics)
    metagenome(generics)
    adaptation(generics)
    kinds(options.data)
    speed(options.data)


if __name__ == "__main__":
    main()
