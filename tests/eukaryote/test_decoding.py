import subprocess
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement, translate

from hmmgenome.genes.eukaryote import decoding
from hmmgenome.genes.eukaryote.parses import STEP, Parse, join, read_genes
from hmmgenome.genes.eukaryote.priors import bundled_library
from hmmgenome.genes.eukaryote.repeats import frequent_words
from hmmgenome.genes.products import coding_letters
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Entry, Genome
from hmmgenome.sequence.sampling import Window


def structures(genes):
    return [(gene.strand, gene.parts) for gene in genes]


def test_the_other_strand_gives_the_same_genes(model, invented, call):
    text = invented.text[:100_000]
    mirrored = [
        (
            "+-"[gene.strand == "+"],
            tuple((len(text) - e, len(text) - s) for s, e in gene.parts[::-1]),
        )
        for gene in call(model, invented.genome(reverse_complement(text)))[::-1]
    ]
    assert len(mirrored) > 30
    assert mirrored == structures(call(model, invented.genome(text)))


def test_windows_join_without_a_seam(model, invented, call, monkeypatch):
    monkeypatch.setattr(decoding, "_WINDOW_IN_OVERLAPS", 1000)
    whole = call(model, invented.genome())
    monkeypatch.setattr(decoding, "_WINDOW_IN_OVERLAPS", 2)
    joined = call(model, invented.genome(), threads=2)
    assert structures(joined) == structures(whole)
    for ours, theirs in zip(joined, whole, strict=True):
        assert ours.probability == pytest.approx(theirs.probability, abs=1e-3)
        assert ours.probability <= min(ours.part_probabilities) + 1e-4


def test_windows_that_never_agree_lose_only_the_genes_at_the_seam():
    def parse(start, end, *genes):
        rows = [(start - 9, 5, False, -1, False, 0, 1, 1)]
        for left, right in genes:
            rows += [
                (left, 1, False, 2, True, left % 3, 1, 1),
                (right, 3, False, -1, False, 0, 1, 1),
            ]
        rows += [(end + 9, 6, False, -1, False, 0, 1, 1)]
        return Parse(Window(None, start, end), np.array(rows, STEP))

    left = parse(0, 2000, (100, 400), (901, 1999))
    right = parse(1000, 3000, (1001, 2102), (2400, 2700))
    genes = read_genes("x", join([left, right]), 0.5)
    assert [gene.parts for gene in genes] == [((100, 403),), ((2400, 2703),)]


def test_genes_cut_by_contig_ends_keep_their_frame(model, invented, call):
    rng = np.random.default_rng(0)
    cuts = np.sort(rng.choice(len(invented.text), 250, replace=False)).tolist()
    genome = Genome.of(Entry(str(s), invented.text[s:e].encode()) for s, e in pairwise(cuts))
    records = {record.name: record for record in genome}
    proteins = "\n".join(
        translate(coding_letters(gene, invented.genome().records[0]).decode())
        for gene in invented.genes
    )
    partial = [gene for gene in call(model, genome) if not (gene.has_start and gene.has_stop)]
    right = 0
    for gene in partial:
        assert 0 <= gene.start < gene.end <= records[gene.sequence].length
        letters = coding_letters(gene, records[gene.sequence]).decode()
        protein = translate(letters[: len(letters) // 3 * 3])
        assert "*" not in protein[: len(protein) - gene.has_stop]
        right += protein in proteins
    assert {(gene.strand, gene.phase) for gene in partial} == {
        (s, p) for s in "+-" for p in range(3)
    }
    assert right > 0.75 * len(partial) > 100


@pytest.mark.parametrize("zoned", [False, True])
def test_a_contig_gives_the_same_bits_whatever_lies_beside_it(model, invented, call, zoned):
    rng = np.random.default_rng(1)
    cuts = np.sort(rng.choice(100_000, 60, replace=False)).tolist()
    texts = [invented.text[s:e] for s, e in pairwise(cuts)]
    texts += ["A", texts[0].lower(), "N" * 20 + texts[1] + "NNN", *[texts[2] + texts[3]] * 12]
    genome = Genome.of(Entry(f"c{i}", text.encode()) for i, text in enumerate(texts))
    hints = [Feature(r.name, "CDSpart", r.length // 2, r.length, "+") for r in genome.records[::3]]
    model = bundled_library()["hsapiens"] if zoned else model
    model = replace(model, repeat_words=frequent_words(genome, 1))
    together = call(model, genome, hints=hints)
    assert len(together) > 20
    assert together == [gene for record in genome for gene in call(model, [record], hints=hints)]


def test_an_intron_may_cross_a_gap_but_no_exon_does(model, invented, call):
    spliced = [gene for gene in invented.genes if len(gene.parts) > 1]
    text, in_exons = list(invented.text), []
    for gene in spliced[:20]:
        start = gene.parts[0][1] + 8 if gene.strand == "+" else gene.parts[1][0] - 20
        text[start : start + 12] = "N" * 12
    for gene in spliced[20:40]:
        in_exons.append(sum(max(gene.parts, key=lambda part: part[1] - part[0])) // 2)
        text[in_exons[-1] : in_exons[-1] + 12] = "N" * 12
    for gene in spliced[40:60]:
        text[gene.start + 20] = "N"
    genes = call(model, invented.genome("".join(text)))
    assert invented._replace(genes=spliced[:20] + spliced[40:60]).found(genes) > 0.8
    exons = [part for gene in genes for part in gene.parts]
    assert not any(start < gap + 12 and gap < end for gap in in_exons for start, end in exons)


def test_masking_counts_against_coding_unless_all_is_lower_case(model, invented, call):
    plain, half = call(model, invented.genome()), len(invented.text) // 2
    assert call(model, invented.genome(invented.text.lower())) == plain
    masked = call(model, invented.genome(invented.text[:half].lower() + invented.text[half:]))
    assert sum(g.end < half for g in masked) < 0.9 * sum(g.end < half for g in plain)
    assert structures(masked)[-50:] == structures(plain)[-50:]


@pytest.mark.parametrize("kind", ["intron", "CDSpart"])
def test_hints_bring_out_genes_that_a_weak_model_misses(model, invented, call, kind):
    weak = replace(model, weights=model.weights._replace(per_intron=-20, per_coding_base=-0.03))
    hints = [
        Feature(
            "chr",
            kind,
            start,
            end,
            "." if kind == "intron" else gene.strand,
            None,
            None,
            {"mult": 30},
        )
        for gene in invented.genes
        for start, end in (
            gene.parts if kind == "CDSpart" else [(x[1], y[0]) for x, y in pairwise(gene.parts)]
        )
    ]
    without = invented.found(call(weak, invented.genome()))
    assert invented.found(call(weak, invented.genome(), hints=hints)) > without + 0.1


@pytest.mark.parametrize(
    "text", ["A", "ATG", "N" * 5000, "AGGTGC" * 20_000, "ATG" * 9000, "GT" * 9000]
)
def test_awkward_sequences_stay_within_bounds(model, invented, call, text):
    for gene in call(model, invented.genome(text)):
        assert 0 <= gene.start < gene.end <= len(text)
        assert 0 <= gene.probability <= 1
    assert [r.length for r, _ in decoding.decode(model, invented.genome(text))] == [len(text)]


def test_gffread_extracts_our_proteins(invented, cli, need, validate_gff3, tmp_path):
    genome = tmp_path / "genome.fa"
    starts = range(0, len(invented.text), 7000)
    genome.write_text("".join(f">c{s}\n{invented.text[s : s + 7000]}\n" for s in starts))
    cli("genes", genome, "--kind", "eukaryote", "-o", tmp_path / "out")
    validate_gff3(tmp_path / "out/genes.gff3")
    command = [
        need("gffread"),
        "-g",
        genome,
        "-y",
        tmp_path / "theirs.faa",
        tmp_path / "out/genes.gff3",
    ]
    subprocess.run(command, check=True, capture_output=True)
    ours = {r.id: str(r.seq) for r in SeqIO.parse(tmp_path / "out/proteins.faa", "fasta")}
    theirs = SeqIO.parse(tmp_path / "theirs.faa", "fasta")
    assert ours == {r.id.replace("mrna", "cds"): str(r.seq) for r in theirs}
    assert len(ours) > 200 and not any("*" in protein for protein in ours.values())
