"""What must hold for any sequence: edges, gaps, circles, repeats and threads."""

import re
from dataclasses import replace

import numpy as np
import pytest
from Bio.SeqUtils.ProtParamData import kd

from hmmgenome.core.archive import pack, unpack
from hmmgenome.genes import finder
from hmmgenome.genes.model import GeneModel
from hmmgenome.genes.products import coding_letters, protein
from hmmgenome.genes.prokaryote import decoding
from hmmgenome.genes.prokaryote.evidence import Evidence
from hmmgenome.genes.prokaryote.pieces import Piece
from hmmgenome.genes.prokaryote.scorer import Scorer
from hmmgenome.sequence.alphabet import reverse_complement_letters
from hmmgenome.sequence.genetic_code import CODONS, TABLES, genetic_code

THR_A = (336, 2799)


@pytest.fixture
def proteins(genes_of):
    def translate(model, genome):
        (record,) = genome
        genes = genes_of(model, genome)
        return sorted(protein(g, coding_letters(g, record), model.table) for g in genes)

    return translate


def test_candidates_score_as_a_plain_sum_over_their_codons(model, letters):
    scorer = Scorer(model.grammar.generic, model.grammar.species[0], False)
    piece = letters[:15_000]
    evidence = Evidence([Piece("s", 0, piece)], scorer)
    candidates, lattice = evidence.candidates, evidence.lattice
    low, scores = candidates.strands.pieces[0, 0], candidates.coding_scores(scorer.pairs)
    assert len(scores) > 50
    for index, score in enumerate(scores):
        gene = piece[lattice.left[index] - low : lattice.right[index] - low]
        gene = reverse_complement_letters(gene) if lattice.reverse[index] else gene
        codons = re.findall("...", gene.decode())
        assert codons[0] in ("ATG", "GTG", "TTG") or not evidence.has_start[index]
        sense = [CODONS.index(codon) for codon in codons if codon not in ("TAA", "TAG", "TGA")]
        assert len(sense) >= len(codons) - 1
        assert score == pytest.approx(scorer.pairs[0][sense[:-1], sense[1:]].sum(), abs=0.01)


def test_a_frames_patterns_and_flanks_are_plain_sums(model, letters):
    scorer = Scorer(model.grammar.generic, model.grammar.species[0], False)
    evidence = Evidence([Piece("s", 0, letters[:15_000])], scorer)
    (inputs, _), candidates = evidence.inputs(scorer), evidence.candidates
    triplets, residues = candidates.strands.triplets, genetic_code(11).amino_acids.decode()
    assert inputs["cxxc"].any()
    for index, frame in enumerate(candidates.frames):
        chain = [residues[c] for c in triplets[frame["best"] + 3 : frame["stop"] : 3]][:150]
        profile = np.array([kd[residue] for residue in chain])
        centred, after = profile - profile.mean(), triplets[frame["stop"] + 3 :: 3][:29]
        pairs = scorer.screen.coding[frame["level"]][after[:-1], after[1:]]
        expected = {
            "membrane_helix": np.convolve(profile, np.ones(17), "valid").max(),
            "cxxc": min(len(re.findall("(?=C..C)", "".join(chain))), 2),
            "period_3": centred[3:] @ centred[:-3] / len(chain) ** 0.5,
            "coding_after": np.arcsinh(np.maximum(pairs, -3).sum() / 4),
        }
        assert {name: inputs[name][index] for name in expected} == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("length", [4_000, 60_000])
@pytest.mark.parametrize("turn", [1, 338, 1500, 2798])
def test_a_circle_gives_the_same_proteins_from_any_origin_and_strand(
    model, letters, genome_of, proteins, length, turn
):
    circle = letters[:length]
    turned = circle[turn:] + circle[:turn]
    expected = proteins(model, genome_of(circle, circular=True))
    assert any(found.startswith(b"MRVLKFGG") for found in expected)
    for other in (turned, reverse_complement_letters(turned)):
        assert proteins(model, genome_of(other, circular=True)) == expected


def test_a_gene_across_the_origin_ends_beyond_the_sequence(model, letters, genome_of, genes_of):
    turned = letters[1000:20_000] + letters[:1000]
    genes = genes_of(model, genome_of(turned, circular=True))
    assert [g.parts for g in genes if g.end > 20_000] == [((19_336, 21_799),)]
    assert all(gene.has_start and gene.has_stop for gene in genes)
    first, *_, last = genes_of(model, genome_of(turned))
    assert (first.has_start, first.end, last.has_stop, last.start) == (False, 1799, False, 19_336)


def test_stretches_leave_no_seam(model, letters, genome_of, genes_of, monkeypatch):
    giant = letters[336:2796] * 30
    genome = genome_of(letters[:336] + giant + letters[2796:200_000])
    whole = genes_of(model, genome)
    assert max(gene.coding_length for gene in whole) == len(giant) + 3
    monkeypatch.setattr(decoding, "BATCH", 17_001)
    assert [g.parts for g in genes_of(model, genome)] == [g.parts for g in whole]


@pytest.mark.parametrize("inserted", [b"N", b"R", b"N" * 9])
def test_ambiguous_bases_do_not_break_a_gene(model, letters, genome_of, genes_of, inserted):
    blurred = letters[:1500] + inserted + letters[1500 + len(inserted) : 6000]
    assert (THR_A,) in [gene.parts for gene in genes_of(model, genome_of(blurred))]


def test_a_stop_with_an_ambiguous_base_is_still_a_stop(model, letters, genome_of, genes_of):
    blurred = letters[:2796] + b"TRA" + letters[2799:6000]
    assert (THR_A,) in [gene.parts for gene in genes_of(model, genome_of(blurred))]


def test_no_gene_crosses_a_gap(model, letters, genome_of, genes_of):
    genes = genes_of(model, genome_of(letters[:1500] + b"N" * 10 + letters[1510:6000]))
    before, after = (gene for gene in genes if THR_A[0] < gene.end <= THR_A[1])
    assert (before.parts, before.has_stop) == (((336, 1500),), False)
    assert (after.parts, after.has_start) == (((1512, 2799),), False)


@pytest.mark.parametrize("circular", [False, True])
@pytest.mark.parametrize(
    "sequence",
    [b"A", b"ATG", b"N" * 500, b"ATG" * 50_000, b"A" * 30_000, b"GC" * 30_000, b"R" * 999],
)
def test_odd_sequences_give_sound_genes(genome_of, genes_of, sequence, circular):
    genome = genome_of(sequence, circular=circular)
    genes = genes_of(finder.train(genome, kind="prokaryote")[0], genome)
    assert len(genes) <= 2
    assert all(0 <= g.start < g.end <= len(sequence) * (1 + circular) for g in genes)
    assert all(0 <= gene.probability <= 1 for gene in genes)


@pytest.mark.parametrize("gc", [0.05, 0.3, 0.5, 0.7, 0.95])
def test_random_sequence_is_mostly_left_empty(genome_of, genes_of, random_dna, gc):
    genome = genome_of(random_dna(100_000, gc))
    genes = genes_of(finder.train(genome, kind="prokaryote")[0], genome)
    assert sum(gene.coding_length for gene in genes) < (10_000 if 0.1 < gc < 0.9 else 110_000)


@pytest.mark.parametrize("table", TABLES)
def test_every_table_can_be_named(letters, genome_of, genes_of, table):
    genome = genome_of(letters[:30_000])
    model, _ = finder.train(genome, kind="prokaryote", table=table)
    genes, code = genes_of(model, genome), genetic_code(table)
    assert genes and model.table == table
    for gene in genes:
        residues = code.translate(coding_letters(gene, genome.records[0]))
        assert residues.count(b"*") == gene.has_stop == residues.endswith(b"*")


def test_threads_and_record_order_change_nothing(letters, genome_of, genes_of):
    genome = genome_of(letters[:1_300_000], letters[1_300_000:2_200_000], letters[-5000:])
    one, two = (finder.train(genome, threads=threads)[0] for threads in (1, 2))
    backward = finder.train(replace(genome, records=genome.records[::-1]))[0]
    assert pack(one.to_data()) == pack(two.to_data()) == pack(backward.to_data())
    assert genes_of(one, genome, threads=1) == genes_of(one, genome, threads=2)


def test_a_stored_model_gives_the_same_genes(model, letters, genome_of, genes_of):
    genome, stored = genome_of(letters[:100_000]), pack(model.to_data())
    assert genes_of(GeneModel.from_data(unpack(stored)), genome) == genes_of(model, genome)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data["species"].clear(),
        lambda data: data["species"][0].update(coding=np.ones((64, 63))),
        lambda data: data["species"][0].update(gc=np.nan),
        lambda data: data["species"][0]["starts"].update(codons=np.zeros(3)),
        lambda data: data["generic"]["start_network"].update(bias=np.ones(2)),
        lambda data: data["generic"]["start_network"]["inputs"].__setitem__(0, "other"),
    ],
)
def test_damaged_parameters_are_refused(model, damage):
    data = unpack(pack(model.to_data()))
    damage(data["grammar"])
    with pytest.raises(ValueError):
        GeneModel.from_data(data)
