"""Floors on real genomes. The bundled model has seen them: benchmarks/ leaves each one out."""

from dataclasses import replace

import numpy as np
import pytest

from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.sequences import read_genome
from hmmgenome.genes import finder
from hmmgenome.genes.products import coding_letters, protein
from hmmgenome.sequence.alphabet import reverse_complement_letters
from hmmgenome.sequence.features import Feature


@pytest.fixture(scope="module")
def found(model, ecoli, genes_of):
    return genes_of(model, ecoli)


def reference(data, name):
    genome = read_genome(data / "prokaryotes" / name / "genome.fna.xz")
    return genome, read_genes(data / "prokaryotes" / name / "genes.gff3.xz", genome).genes


def exact_f1(found, known):
    shared = {(g.strand, g.parts) for g in found} & {(g.strand, g.parts) for g in known}
    return 200 * len(shared) / (len(found) + len(known))


def test_the_example_meets_its_floors(model, found, known, stop_f1):
    assert (model.kind, model.table) == ("prokaryote", 11)
    assert stop_f1(found, known) > 95.5
    assert exact_f1(found, known) > 76  # the example's annotation has many outdated starts


def test_posteriors_mean_what_they_say(found, known):
    stops = {(g.strand, g.end if g.strand == "+" else g.start) for g in known}
    right = np.array([(g.strand, g.end if g.strand == "+" else g.start) in stops for g in found])
    chances = np.array([gene.probability for gene in found])
    for chosen in (chances < 0.9, chances >= 0.9):
        assert right[chosen].mean() == pytest.approx(chances[chosen].mean(), abs=0.12)
    assert all(g.attributes["start_probability"] <= g.probability + 1e-4 for g in found)
    assert {gene.attributes["gene_class"] for gene in found} == {"typical", "atypical"}


@pytest.mark.parametrize("length", [6_000, 50_000])
def test_little_sequence_is_enough(letters, known, genome_of, genes_of, stop_f1, length):
    scores = []
    for low in range(0, 100_000, length):
        genome = genome_of(letters[low : low + length])
        found = genes_of(finder.train(genome, kind="prokaryote")[0], genome)
        whole = [
            replace(gene, parts=((low + gene.start, low + gene.end),))
            for gene in found
            if gene.has_start and gene.has_stop
        ]
        scores.append(stop_f1(whole, [g for g in known if low <= g.start < g.end <= low + length]))
    assert np.mean(scores) > 90


def test_300_bases_of_a_gene_give_a_partial_gene(letters, genome_of, genes_of):
    genome = genome_of(letters[1000:1300])
    (gene,) = genes_of(finder.train(genome)[0], genome)
    assert (gene.strand, gene.has_start, gene.has_stop) == ("+", False, False)
    assert (1000 + gene.start - 336) % 3 == 0


def test_training_follows_a_known_annotation(ecoli, known, letters):
    chosen = [g for g in known if g.strand == "+" and letters[g.start : g.start + 3] == b"ATG"]
    shortened = []
    for gene in chosen:
        places = range(gene.start, min(gene.start + 90, gene.end - 90), 3)
        if inner := [at for at in places if letters[at : at + 3] == b"TTG"]:
            shortened.append(replace(gene, parts=((inner[0], gene.end),)))
    shares = [
        finder.train(ecoli, annotation=a)[1]["start_codons"]["TTG"] for a in (known, shortened)
    ]
    assert shares[0] < 0.03 < 0.06 < shares[1]


def test_a_hint_moves_a_start(model, letters, genome_of, genes_of):
    genome = genome_of(letters[:20_000])
    gene = next(g for g in genes_of(model, genome) if g.start == 336)
    later = next(
        at for at in range(339, gene.end, 3) if letters[at : at + 3] in (b"ATG", b"GTG", b"TTG")
    )
    hint = Feature("s0", "start", later, later + 3, "+", attributes={"mult": 1000})
    assert ((later, gene.end),) in [g.parts for g in genes_of(model, genome, hints=[hint])]


def test_adapting_keeps_what_the_given_model_knows(model, letters, genome_of):
    little = genome_of(letters[:20_000])
    own, adapted = (finder.train(little, adapt=a)[0].grammar.species[0] for a in (None, model))
    truth = model.grammar.species[0].coding
    assert np.abs(adapted.coding - truth).sum() < 0.7 * np.abs(own.coding - truth).sum()


def test_a_mycoplasma_is_not_in_fragments(benchmark_data, genes_of, stop_f1):
    genome, genes = reference(benchmark_data, "mgenitalium")
    model, _ = finder.train(genome)
    assert model.table == 4
    assert stop_f1(genes_of(model, genome), genes) > 94


def recode(letters, genes, codons, replacement):
    """Give a stop codon the meaning of `codons` in a third of their places."""
    letters, random = bytearray(letters), np.random.default_rng(0)
    for gene in genes:
        flip = reverse_complement_letters if gene.strand == "-" else bytes
        coding = flip(bytes(letters[gene.start : gene.end]))
        triplets = [coding[at : at + 3] for at in range(0, len(coding), 3)]
        inner = [
            replacement if t in codons and random.random() < 1 / 3 else t for t in triplets[:-1]
        ]
        last = b"TAA" if triplets[-1] == replacement else triplets[-1]
        letters[gene.start : gene.end] = flip(b"".join(inner) + last)
    return bytes(letters)


@pytest.mark.parametrize("name", ["phage_lambda", "phage_t7"])
@pytest.mark.parametrize(
    ("table", "codons", "stop"),
    [
        (15, (b"CAA", b"CAG"), b"TAG"),
        (4, (b"TGG",), b"TGA"),
        (25, (b"GGA", b"GGC", b"GGG", b"GGT"), b"TGA"),
    ],
)
def test_a_recoded_phage_has_its_code_detected(
    benchmark_data, genome_of, genes_of, stop_f1, name, table, codons, stop
):
    genome, genes = reference(benchmark_data, name)
    assert finder.train(genome)[0].table == 11
    genome = genome_of(recode(genome.records[0].letters(), genes, codons, stop))
    model, _ = finder.train(genome)
    found = genes_of(model, genome)
    assert (model.kind, model.table) == ("prokaryote", table)
    assert stop_f1(found, genes) > 85
    assert not any(b"*" in protein(g, coding_letters(g, genome.records[0]), 11) for g in found)


def test_a_phage_is_expected_to_have_more_short_genes(benchmark_data, model):
    phage, _ = finder.train(reference(benchmark_data, "phage_t7")[0])
    shares = [m.grammar.species[0].lengths[0] for m in (model, phage)]
    assert 0.07 < shares[0] < 0.13 and shares[1] > 0.25


def test_a_mixture_is_recognised_and_each_contig_gets_its_code(benchmark_data, genome_of, genes_of):
    names = ("mgenitalium", "ecoli_k12", "mtb_h37rv")
    sources = [reference(benchmark_data, name)[0].records[0] for name in names]
    contigs = [s.letters(at, at + 5000) for at in range(0, 200_000, 5000) for s in sources]
    genome = genome_of(*contigs, sources[0].letters())
    model, report = finder.train(genome)
    assert report["metagenome"]
    tables = {gene.sequence: gene.attributes["transl_table"] for gene in genes_of(model, genome)}
    assert np.mean([tables.get(f"s{i}") == (11 if i % 3 else 4) for i in range(121)]) > 0.9
    assert tables["s120"] == 4
    assert genes_of(model, genome, threads=1) == genes_of(model, genome, threads=2)
    alone = genes_of(model, genome.records[7:9])
    assert alone and alone == [g for g in genes_of(model, genome) if g.sequence in ("s7", "s8")]


def test_a_long_contig_of_a_metagenome_can_have_table_25(letters, known, genome_of, genes_of):
    inside = [gene for gene in known if gene.end < 210_000]
    recoded = recode(letters[:210_000], inside, (b"GGA", b"GGC", b"GGG", b"GGT"), b"TGA")
    genome = genome_of(recoded, letters[300_000:320_000])
    genes = genes_of(finder.train(genome, metagenome=True)[0], genome)
    assert {(g.sequence, g.attributes["transl_table"]) for g in genes} == {("s0", 25), ("s1", 11)}


def test_a_draft_is_not_taken_for_a_mixture(letters, genome_of):
    draft = genome_of(*(letters[at : at + 2000] for at in range(0, 1_000_000, 2000)))
    assert not finder.train(draft)[1]["metagenome"]
