"""Spliced genes beside AUGUSTUS and SNAP: accuracy, errors, hard inputs and speed.

Each species is scored with its own bundled model left out.
"""

import logging
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.common import HMMGENOME, parser, print_table, run, score, scratch, unpacked
from hmmgenome.formats.fasta import format_entry
from hmmgenome.formats.gff3 import format_feature
from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.sequences import read_genome
from hmmgenome.genes.eukaryote import EukaryoteModel, decode, train
from hmmgenome.genes.eukaryote.priors import Library, Trial, bundled_library, choose_prior
from hmmgenome.genes.eukaryote.repeats import frequent_words
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Entry, Genome
from scripts.build_eukaryote_species import blank_model, species_model

AUGUSTUS_SPECIES = {
    "spombe": "schizosaccharomyces_pombe",
    "scerevisiae": "saccharomyces_cerevisiae_S288C",
    "cneoformans": "cryptococcus",
    "umaydis": "ustilago_maydis",
    "pfalciparum": "pfalciparum",
    "athaliana": "arabidopsis",
    "dmelanogaster": "fly",
    "celegans": "caenorhabditis",
    "hsapiens": "human",
}
FUNGI, HUMAN = ("spombe", "scerevisiae", "cneoformans", "umaydis"), "hsapiens"
SNAP_MODEL = "/usr/share/snap/HMM/A.thaliana.hmm"
ERRORS = ("right", "wrong start", "wrong stop", "wrong splice", "fused", "split", "false", "missed")
POSTERIORS = (0, 0.3, 0.5, 0.7, 0.9, 1.001)
CONTIG, LITTLE, TIMED = 20_000, 50_000, 10_000_000


class Species:
    def __init__(self, data: Path, name: str) -> None:
        self.data, self.name, self.folder = data, name, data / "eukaryotes" / name
        self.genome = read_genome(self.folder / "genome.fna.xz")
        self.known = read_genes(self.folder / "genes.gff3.xz", self.genome).genes
        self.library: Library = {k: v for k, v in bundled_library().items() if k != name}

    def train(self, genome: Genome | None = None, **options: object) -> EukaryoteModel:
        return train(genome or self.genome, **{"library": self.library} | options)[0]

    def find(self, genome: Genome | None = None, hints: Sequence[Feature] = ()) -> list[Gene]:
        return decoded(self.train(genome, hints=hints), genome or self.genome, hints)

    def fifths(self) -> Iterator[tuple[Genome, Genome, list[Gene]]]:
        """Yield each fifth of every sequence, with the rest of them and the rest's genes."""
        for fifth in range(5):
            held = {
                r.name: (r.length * fifth // 5, r.length * (fifth + 1) // 5) for r in self.genome
            }
            rest = Genome.of(
                Entry(r.name, r.letters(0, start) + b"N" * (end - start) + r.letters(end))
                for r, (start, end) in zip(self.genome, held.values(), strict=True)
            )
            genes = [
                g
                for g in self.known
                if g.end <= held[g.sequence][0] or g.start >= held[g.sequence][1]
            ]
            yield self.cut((name, *span) for name, span in held.items()), rest, genes

    def cut(self, spans: Iterable[tuple[str, int, int]]) -> Genome:
        """Return pieces whose names let `restored` put their genes back."""
        return Genome.of(Entry(f"{n}@{s}", self.genome[n].letters(s, e)) for n, s, e in spans)

    @cached_property
    def found(self) -> list[Gene]:
        """The genes with no options. Human is the only vertebrate, so its fifths take turns."""
        if self.name != HUMAN:
            return self.find()
        genes = []
        for held, rest, known in self.fifths():
            library = {**self.library, HUMAN: species_model(HUMAN, rest, known)}
            genes += restored(decoded(self.train(library=library), held))
        return genes

    def supervised(self) -> list[Gene]:
        genes = []
        for held, rest, known in self.fifths():
            if self.name == HUMAN:
                model = species_model(HUMAN, rest, known)
                model = replace(model, repeat_words=frequent_words(rest, None))
            else:
                model = self.train(rest, annotation=known)
            genes += restored(decoded(model, held))
        return genes

    def f1(self, genes: Iterable[Gene]) -> list[float]:
        rows = (
            Feature(gene.sequence, "CDS", *part, gene.strand, attributes={"ID": f"g{number}"})
            for number, gene in enumerate(genes)
            for part in gene.parts
        )
        return self.score("".join(map(format_feature, rows)))

    def score(self, gff3: str) -> list[float]:
        """Return exon F1 and gene F1."""
        with scratch() as folder:
            (path := folder / "genes.gff3").write_text(gff3)
            return list(score(self.data, "eukaryote", path, self.folder / "genes.gff3.xz").values())

    def augustus(self) -> list[float]:
        with scratch() as folder:
            genome = unpacked(self.folder / "genome.fna.xz", folder / "genome.fa")
            return self.score(subprocess.check_output(augustus(self.name, genome), text=True))


species = cache(Species)


def augustus(name: str, genome: Path) -> list[str]:
    masking = f"--softmasking={name == 'dmelanogaster':d}"
    options = "--sample=0", "--UTR=off", "--gff3=on", "--stopCodonExcludedFromCDS=false"
    return ["augustus", f"--species={AUGUSTUS_SPECIES[name]}", masking, *options, str(genome)]


def decoded(model: EukaryoteModel, genome: Genome, hints: Sequence[Feature] = ()) -> list[Gene]:
    return [gene for _, genes in decode(model, genome, hints=hints) for gene in genes]


def restored(genes: Iterable[Gene]) -> Iterator[Gene]:
    for gene in genes:
        name, offset = gene.sequence.rsplit("@", 1)
        parts = tuple((start + int(offset), end + int(offset)) for start, end in gene.parts)
        yield replace(gene, sequence=name, parts=parts)


def accuracy(data: Path) -> None:
    sets = [species(data, name) for name in AUGUSTUS_SPECIES]
    rows = [[one.name, *one.f1(one.found), *one.f1(one.supervised())] for one in sets]
    header = ["Set", "Exon F1", "Gene F1", "From the annotation: exon F1", "Gene F1"]
    print_table("With no options, and trained on the other four fifths' genes", header, rows)


def peer(data: Path) -> None:
    """AUGUSTUS with its curated parameters, which takes most of an hour."""
    rows = [[name, *species(data, name).augustus()] for name in AUGUSTUS_SPECIES]
    print_table("AUGUSTUS", ["Set", "Exon F1", "Gene F1"], rows)


def error_kinds(found: Sequence[Gene], known: Sequence[Gene]) -> Counter[str]:
    """Class each call by the known genes whose coding bases it shares, and count those missed."""
    nearby = defaultdict(list)
    for gene in known:
        for block in range(gene.start // CONTIG, gene.end // CONTIG + 1):
            nearby[gene.sequence, gene.strand, block].append(gene)

    def locus(gene: Gene) -> object:
        return gene.attributes.get("gene", gene.parts)

    def touched(call: Gene) -> list[Gene]:
        return [
            gene
            for block in range(call.start // CONTIG, call.end // CONTIG + 1)
            for gene in nearby[call.sequence, call.strand, block]
            if any(s < end and start < e for s, e in gene.parts for start, end in call.parts)
        ]

    def ends(gene: Gene) -> list[int]:
        return [end for part in gene.parts for end in part][:: 1 if gene.strand == "+" else -1]

    matches = [touched(call) for call in found]
    calls = Counter(name for genes in matches for name in set(map(locus, genes)))
    kinds = Counter(missed=len(set(map(locus, known)) - calls.keys()))
    for call, genes in zip(found, matches, strict=True):
        ours, theirs = ends(call), list(map(ends, genes))
        if ours in theirs or not genes:
            kinds["right" if genes else "false"] += 1
        elif len(set(map(locus, genes))) > 1:
            kinds["fused"] += 1
        elif calls[locus(genes[0])] > 1:
            kinds["split"] += 1
        elif all(ours[0] != other[0] for other in theirs):
            kinds["wrong start"] += 1
        else:
            kinds["wrong splice" if any(ours[-1] == o[-1] for o in theirs) else "wrong stop"] += 1
    return kinds


def errors(data: Path) -> None:
    kinds, calibration = [], []
    for name in AUGUSTUS_SPECIES:
        one = species(data, name)
        counts = error_kinds(one.found, one.known)
        kinds.append([name, *(counts[kind] for kind in ERRORS)])
        known = {(g.sequence, g.strand, part) for g in one.known for part in g.parts}
        right = np.array([(g.sequence, g.strand, p) in known for g in one.found for p in g.parts])
        bins = np.digitize([p for g in one.found for p in g.part_probabilities], POSTERIORS[1:])
        calibration.append([name, *100 * np.bincount(bins, right) / np.bincount(bins).clip(1)])
    print_table("Genes by kind of error", ["Set", *ERRORS], kinds)
    spans = [f"{low:g} to {min(high, 1):g}" for low, high in pairwise(POSTERIORS)]
    print_table(
        "Percent of exons that are annotated, by posterior", ["Set", *spans], calibration, 0
    )


def contigs(data: Path) -> None:
    """No caller can get an exon right that is itself cut in two, so these are also left aside."""

    def uncut(genes: Iterable[Gene]) -> set[tuple[str, str, int, int]]:
        exons = ((gene.sequence, gene.strand, *part) for gene in genes for part in gene.parts)
        return {exon for exon in exons if (exon[2] - 1) // CONTIG == exon[3] // CONTIG}

    rows = []
    for name in FUNGI:
        one = species(data, name)
        spans = ((r.name, s, s + CONTIG) for r in one.genome for s in range(0, r.length, CONTIG))
        calls, known = (one.found, list(restored(one.find(one.cut(spans))))), uncut(one.known)
        fair = [200 * len(c & known) / (len(c) + len(known)) for c in map(uncut, calls)]
        rows.append([name, *(one.f1(genes)[0] for genes in calls), *fair])
    header = ["Set", "Whole", "Contigs", "Uncut exons: whole", "Uncut exons: contigs"]
    print_table("Exon F1 in 20 kb contigs", header, rows)


def masks_and_hints(data: Path) -> None:
    rows = []

    def add(one: Species, change: str, genes: Iterable[Gene]) -> None:
        rows.append([one.name, change, *one.f1(one.found), *one.f1(genes)])

    for name in ("dmelanogaster", "athaliana"):
        one = species(data, name)
        add(
            one,
            "unmasked",
            one.find(Genome.of(Entry(r.name, r.letters().upper()) for r in one.genome)),
        )
    for name in ("cneoformans", "athaliana", "dmelanogaster"):
        one = species(data, name)
        introns = {
            (gene.sequence, left[1], right[0], gene.strand)
            for gene in one.known
            for left, right in pairwise(gene.parts)
        }
        hints = [Feature(sequence, "intron", *place) for sequence, *place in sorted(introns)[::2]]
        add(one, "hints for half the introns", one.find(hints=hints))
    header = ["Set", "Change", "Exon F1 before", "Gene F1 before", "Exon F1", "Gene F1"]
    print_table("Changed inputs", header, rows)


def little_sequence(data: Path) -> None:
    """Train on one piece of each genome, and decode the whole."""
    rows = []
    for name in (*FUNGI, "pfalciparum", "athaliana", "dmelanogaster"):
        one = species(data, name)
        longest = max(one.genome, key=lambda record: record.length)
        start = longest.length // 4
        small, large = (one.cut([(longest.name, start, start + n)]) for n in (LITTLE, 10 * LITTLE))
        generic = choose_prior(Trial(small, None), None, one.library).model
        with np.errstate(invalid="ignore"):  # Flat tables have no signature to compare.
            blank = one.train(small, library={"blank": blank_model(vertebrate=False)})
        other = bundled_library()["athaliana" if name == "spombe" else "spombe"]
        models = [blank, generic, one.train(small), other, one.train(small, adapt=other)]
        rows.append(
            [name, *(one.f1(decoded(m, one.genome))[1] for m in [*models, one.train(large)])]
        )
    header = ["From nothing", "Bundled", "Adapted (default)", "A stranger's", "--adapt", "500 kb"]
    print_table("Gene F1 after training on 50 kb", ["Set", *header], rows)


def speed(data: Path) -> None:
    with scratch() as folder:

        def fasta(name: str, *sequences: bytes) -> Path:
            path = folder / f"{name}.fa"
            path.write_text("".join(format_entry(f"s{i}", s) for i, s in enumerate(sequences)))
            return path

        def ours(genome: Path, *options: object) -> tuple[float, float]:
            command = *HMMGENOME, "genes", genome, "-o", folder / genome.stem, "--threads", 1
            return run(*command, *options, repeats=2)[::2]

        plant = fasta("plant", species(data, "athaliana").genome.records[0].letters(0, TIMED))
        yeast = [record.letters() for record in species(data, "spombe").genome]
        human = species(data, HUMAN).genome.records[0].letters()
        middle = len(yeast[0]) // 2
        repeat = yeast[0][:middle] + b"AGGTGC" * (500_000 // 6) + yeast[0][middle:]
        rows = [["10 Mb of Arabidopsis, training and decoding", *ours(plant)]]
        model = (folder / "plant/genes.model").rename(folder / "plant.model")
        rows += [
            ["AUGUSTUS, decoding", *run(*augustus("athaliana", plant))[::2]],
            ["with --model", *ours(plant, "--model", model)],
            ["SNAP, decoding", *run("snap-hmm", "-quiet", SNAP_MODEL, plant)[::2]],
            ["S. pombe", *ours(fasta("yeast", *yeast))],
            ["with 0.5 Mb of stop-free repeat", *ours(fasta("repeat", repeat, *yeast[1:]))],
            ["a 70 Mb human chromosome", *ours(fasta("human", (2 * human)[:70_000_000]))],
        ]
    print_table("Whole commands on one core", ["Job", "Seconds", "MB"], rows, 2)


def main() -> None:
    parts = {
        part.__name__: part
        for part in (accuracy, errors, contigs, masks_and_hints, little_sequence, speed, peer)
    }
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=parts, help="'peer' runs only if named")
    arguments = options.parse_args()
    logging.disable(logging.WARNING)
    for name in arguments.only or list(parts)[:-1]:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
