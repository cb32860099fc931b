"""Exports, read back by Biopython and gffread; and the files made for browsers."""

import gzip
import subprocess

import pytest
from Bio import SeqIO

from hmmgenome import read_genome
from hmmgenome.formats.known_genes import read_genes

# `ring` holds a gene across its origin. `gi|1|a;b` holds a spliced gene on each strand, the second
# with its stop codon split, and a gene that runs in from the left end.
FASTA = """>ring a plasmid
GGGTAACCCGTGAAA
>gi|1|a;b
CAAATGACCATGAAACGTAAGTTTAGCCGGGTAACCCTCTGGGGGGACTATTTCATCCC
"""
GFF3 = """##gff-version 3
##sequence-region ring 1 15
ring x region 1 15 . . . ID=r;Is_circular=true
ring x gene 10 21 0.5 + . ID=g1
ring x CDS 10 21 0.5 + 0 ID=c1;Parent=g1;transl_table=11
##sequence-region gi|1|a%3Bb 1 59
gi|1|a%3Bb x gene 1 7 1 + . ID=g2
gi|1|a%3Bb x CDS 1 7 1 + 1 ID=c2;Parent=g2;partial=10;transl_table=11
gi|1|a%3Bb x gene 10 34 0.9 + . ID=g3
gi|1|a%3Bb x mRNA 10 34 0.9 + . ID=m3;Parent=g3
gi|1|a%3Bb x CDS 10 16 1 + 0 ID=c3;Parent=m3
gi|1|a%3Bb x CDS 27 34 1 + 2 ID=c3;Parent=m3
gi|1|a%3Bb x gene 38 56 0.8 - . ID=g4
gi|1|a%3Bb x mRNA 38 56 0.8 - . ID=m4;Parent=g4
gi|1|a%3Bb x CDS 38 38 1 - 1 ID=c4;Parent=m4
gi|1|a%3Bb x CDS 49 56 1 - 0 ID=c4;Parent=m4
"""
ISLANDS = "##gff-version 3\ngi|1|a%3Bb x CpG_island 20 40 0.7 . . ID=i1\n"
PROTEINS = ["MKG", "K", "MKPG", "MK"]


@pytest.fixture
def folder(tmp_path, cli):
    (tmp_path / "genome.fa").write_text(FASTA)
    for name, text in (("genes.gff3", GFF3), ("islands.gff3", ISLANDS)):
        rows = [row if row[0] == "#" else row.replace(" ", "\t") for row in text.splitlines(True)]
        (tmp_path / name).write_text("".join(rows))
    cli("merge", tmp_path / "genes.gff3", tmp_path / "islands.gff3", "-o", tmp_path / "all.gff3")
    return tmp_path


@pytest.fixture
def export(folder, cli):
    def run(name, *options):
        cli("export", folder / "genome.fa", folder / "all.gff3", "-o", folder / name, *options)
        return folder / name

    return run


def structures(path, folder):
    genes, skipped = read_genes(path, read_genome(folder / "genome.fa", circular=True))
    assert not skipped
    return [(g.sequence, g.strand, g.parts, g.phase, g.has_start, g.has_stop) for g in genes]


def test_biopython_reads_genbank_back(export):
    records = list(SeqIO.parse(export("out.gbk", "--locus-tag", "AB1"), "genbank"))
    assert [(r.id, r.annotations["topology"]) for r in records] == [
        ("ring", "circular"),
        ("gi|1|a;b", "linear"),
    ]
    coding = [(r, f) for r in records for f in r.features if f.type == "CDS"]
    assert [f.qualifiers["translation"][0] for _, f in coding] == PROTEINS
    assert [f.translate(r.seq, cds=False)[1:] for r, f in coding] == [f"{p[1:]}*" for p in PROTEINS]
    assert [f.qualifiers["locus_tag"][0] for _, f in coding] == [f"AB1_0000{n}" for n in "1234"]
    assert str(coding[1][1].location) == "[<0:7](+)"
    assert [f.type for f in records[1].features].count("misc_feature") == 1


@pytest.mark.parametrize("name", ["out.gbk", "out.gtf"])
def test_write_then_read_is_the_identity(folder, export, name):
    assert structures(export(name), folder) == structures(folder / "genes.gff3", folder)


def test_gtf_leaves_a_split_stop_out_of_the_cds(export):
    rows = [row.split("\t") for row in export("out.gtf").read_text().splitlines() if '"m4"' in row]
    assert [(row[2], row[3], row[4], row[7]) for row in rows[3:]] == [
        ("CDS", "51", "56", "0"),
        ("start_codon", "54", "56", "0"),
        ("stop_codon", "38", "38", "1"),
        ("stop_codon", "49", "50", "0"),
    ]


@pytest.mark.parametrize("name", ["out.gtf", "out.bed"])
def test_gffread_extracts_the_same_proteins(folder, export, need, name):
    rows = export(name).read_text().splitlines(True)
    (folder / name).write_text("".join(r for r in rows if any(i in r for i in ("c3", "c4", '"m'))))
    command = [need("gffread"), "-g", "genome.fa", "-y", "out.faa", name]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    assert [str(r.seq) for r in SeqIO.parse(folder / "out.faa", "fasta")] == PROTEINS[2:]


def test_bed12_stays_within_a_circle(export):
    assert export("out.bed").read_text().splitlines()[:2] == [
        "ring\t0\t6\tc1\t500\t+\t0\t6\t0\t1\t6\t0",
        "ring\t9\t15\tc1\t500\t+\t9\t15\t0\t1\t6\t0",
    ]


def test_feature_table(export):
    text = export("out.tbl", "--locus-tag", "AB1").read_text()
    assert text.startswith(">Feature ring\n10\t15\tgene\n1\t6\n\t\t\tlocus_tag\tAB1_00001\n")
    assert "<1\t7\tCDS\n" in text
    assert "\t\t\tcodon_start\t2\n" in text
    assert "<56\t49\tmRNA\n38\t>38\n" in text
    assert "56\t49\tCDS\n38\t38\n" in text


def test_export_refuses_another_genome(folder, cli, messy):
    result = cli("export", messy / "clean.fa", folder / "all.gff3", "-o", folder / "x.gtf", code=1)
    assert "match none" in result.stderr
    (folder / "short.fa").write_text(FASTA[:-20])
    result = cli("export", folder / "short.fa", folder / "all.gff3", "-o", folder / "x.gtf", code=1)
    assert "beyond the end" in result.stderr
    assert not (folder / "x.gtf").exists()


def tabix(need, path, region):
    rows = subprocess.check_output([need("tabix"), path, region], text=True).splitlines()
    return [row.split("\t")[2] for row in rows]


def test_merged_rows_are_sorted_valid_and_indexed(folder, need, validate_gff3):
    validate_gff3(folder / "all.gff3")
    assert (
        gzip.decompress((folder / "all.gff3.gz").read_bytes()) == (folder / "all.gff3").read_bytes()
    )
    found = tabix(need, folder / "all.gff3.gz", "gi|1|a%3Bb:15-30")
    assert found == ["gene", "mRNA", "CDS", "CpG_island", "CDS"]


def test_a_long_sequence_gets_csi_in_place_of_tbi(folder, cli, need):
    (folder / "long.gff3").write_text("c\t.\tgene\t900000000\t900000100\t.\t+\t.\tID=a\n")
    cli("merge", folder / "long.gff3", "-o", folder / "all.gff3")
    assert [path.name for path in folder.glob("all.gff3.gz.*")] == ["all.gff3.gz.csi"]
    assert tabix(need, folder / "all.gff3.gz", "c:900000050-900000060") == ["gene"]


def test_merge_refuses_an_id_used_twice(folder, cli):
    (folder / "more.gff3").write_text("ring\t.\tgene\t1\t9\t.\t+\t.\tID=g1\n")
    files = folder / "genes.gff3", folder / "more.gff3"
    assert "the ID 'g1'" in cli("merge", *files, "-o", folder / "x.gff3", code=1).stderr


@pytest.mark.parametrize("name", ["cr.fa", "nonascii.fa", "g.gbk"])
def test_the_fasta_index_is_htslibs(tmp_path, cli, messy, name):
    import pysam

    cli("index", messy / name, "-o", tmp_path / "genome.fa")
    ours = (tmp_path / "genome.fa.fai").read_bytes()
    pysam.faidx(str(tmp_path / "genome.fa"), "--fai-idx", str(tmp_path / "theirs"))
    assert ours == (tmp_path / "theirs").read_bytes()
    written, given = read_genome(tmp_path / "genome.fa"), read_genome(messy / name)
    assert [record.letters() for record in written] == [record.letters() for record in given]
