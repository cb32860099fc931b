"""Rows, coding sequences and proteins of either kind of gene."""

from types import SimpleNamespace

import pytest
from Bio.Seq import Seq

from hmmgenome.core.errors import DataError
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.products import coding_letters, protein
from hmmgenome.genes.rows import gene_features, partial_ends
from hmmgenome.sequence.genetic_code import TABLES, genetic_code

SPLICED = SimpleNamespace(kind="eukaryote", table=1)


@pytest.mark.parametrize("table", [table for table in TABLES if table not in (27, 28, 31)])
def test_translation_agrees_with_biopython(random_dna, table):
    letters = random_dna(3000)
    assert genetic_code(table).translate(letters) == bytes(Seq(letters).translate(table))


def test_ambiguous_codons_are_resolved_where_they_can_be():
    assert genetic_code(11).translate(b"gcnNNNTARAAYRAYAT") == b"AX*NX"


def test_an_unknown_table_is_named():
    with pytest.raises(DataError, match="no NCBI translation table 7"):
        genetic_code(7)


@pytest.mark.parametrize(
    ("strand", "phase", "phases"), [("+", 0, [0, 2, 0]), ("-", 0, [1, 0, 0]), ("+", 1, [1, 0, 1])]
)
def test_spliced_rows_have_phases_and_posteriors(strand, phase, phases):
    parts, scores = ((0, 10), (50, 55), (100, 109)), (0.9, 0.8, 0.7)
    gene = Gene("c", strand, parts, phase=phase, probability=0.6, part_probabilities=scores)
    rows = gene_features(SPLICED, [gene])
    coding = [row for row in rows if row.type == "CDS"]
    assert [(row.type, row.score) for row in rows[:2]] == [("gene", 0.6), ("mRNA", 0.6)]
    assert [(row.phase, row.score) for row in coding] == list(zip(phases, scores, strict=True))
    assert len({row.attributes["ID"] for row in rows}) == 2 + 3 + 1


def test_partial_marks_name_the_left_end_first():
    genes = [Gene("c", strand, ((0, 90),), has_start=False) for strand in "+-"]
    assert [*map(partial_ends, genes), partial_ends(Gene("c", "+", ((0, 90),)))] == ["10", "01", ""]


@pytest.mark.parametrize(
    ("gene", "coding", "residues"),
    [
        (Gene("s0", "+", ((3, 7), (10, 15))), b"GTGAAATAA", b"MK"),
        (Gene("s0", "+", ((2, 7), (10, 12)), False, False, 1), b"GTGAAA", b"VK"),
        (Gene("s0", "-", ((12, 21),), False, False), b"GGGGGGTTA", b"GGL"),
        (Gene("s0", "+", ((15, 24),), False, False), b"CCCCCCGTG", b"PPV"),
    ],
)
def test_products(genome_of, gene, coding, residues):
    (record,) = genome_of(b"CCCgtgAGGGAATAACCC", circular=True)
    assert coding_letters(gene, record) == coding
    assert protein(gene, coding, 11) == residues
