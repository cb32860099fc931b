"""Readers of GFF3, GTF, GenBank, BED, hints and bedGraph."""

import gzip

import numpy as np
import pytest

from hmmgenome import DataError
from hmmgenome.formats import bedgraph, gff3
from hmmgenome.formats.gff import read_features
from hmmgenome.formats.hints import read_hints
from hmmgenome.formats.islands import read_islands
from hmmgenome.formats.known_genes import read_genes
from hmmgenome.sequence.features import Feature, feature_id
from hmmgenome.sequence.genome import Entry, Genome

# A spliced gene at 4..10 and 21..28, and on the other strand a plain one at 32..43.
LETTERS = b"CCCATGAAACGTAAGTTTAGCCGGGTAACCCTTAGGGTTTCATCCC"
GENOME = Genome.of([Entry("c", LETTERS)])
GENES = [("+", ((3, 10), (20, 28))), ("-", ((31, 43),))]


def table(text):
    """Rows are written here with spaces between the first nine columns."""
    lines = [line.strip() for line in text.strip().splitlines()]
    return "".join((x if x[0] in "#>" else "\t".join(x.split(None, 8))) + "\n" for x in lines)


DIALECTS = {
    "refseq gff3": """
        ##gff-version 3
        #!processor NCBI annotwriter
        c RefSeq region 1 46 . + . ID=c:1..46;Dbxref=taxon:1
        c RefSeq gene 1 30 . + . ID=gene-A;gene_biotype=protein_coding
        c RefSeq mRNA 1 30 . + . ID=rna-A;Parent=gene-A;product=kinase%2C putative
        c RefSeq exon 1 10 . + . ID=exon-A-1;Parent=rna-A
        c RefSeq CDS 4 10 . + 0 ID=cds-A;Parent=rna-A
        c RefSeq CDS 21 28 . + 2 ID=cds-A;Parent=rna-A
        c RefSeq gene 32 43 . - . ID=gene-B
        c RefSeq CDS 32 43 . - 0 ID=cds-B;Parent=gene-B
        ###""",
    "ensembl gtf": """
        #!genome-build X
        c ensembl gene 1 30 . + . gene_id "A"; gene_name "a; b=c"; gene_biotype "protein_coding";
        c ensembl CDS 4 10 . + 0 gene_id "A"; transcript_id "A1"; exon_number "1";
        c ensembl start_codon 4 6 . + 0 gene_id "A"; transcript_id "A1";
        c ensembl CDS 21 25 . + 2 gene_id "A"; transcript_id "A1"; exon_number 2;
        c ensembl stop_codon 26 28 . + 0 gene_id "A"; transcript_id "A1";
        c ensembl CDS 35 43 . - 0 gene_id "B"; transcript_id "";
        c ensembl stop_codon 32 34 . - 0 gene_id "B"; transcript_id "";""",
    "augustus gtf": """
        # start gene g1
        c AUGUSTUS gene 4 28 0.9 + . g1
        c AUGUSTUS transcript 4 28 0.9 + . g1.t1
        c AUGUSTUS CDS 4 10 1 + 0 transcript_id "g1.t1"; gene_id "g1";
        c AUGUSTUS intron 11 20 1 + . transcript_id "g1.t1"; gene_id "g1";
        c AUGUSTUS CDS 21 28 1 + 2 transcript_id "g1.t1"; gene_id "g1";
        c AUGUSTUS stop_codon 26 28 . + 0 transcript_id "g1.t1"; gene_id "g1";
        # protein sequence = [MKPG]
        c AUGUSTUS CDS 32 43 1 - 0 transcript_id "g2.t1"; gene_id "g2";""",
    "ncbi gtf of a prokaryote": """
        c RefSeq CDS 4 10 . + 0 gene_id "A"; transcript_id "unknown_transcript_1";
        c RefSeq CDS 21 25 . + 2 gene_id "A"; transcript_id "unknown_transcript_1";
        c RefSeq CDS 35 43 . - 0 gene_id "B"; transcript_id "unknown_transcript_1";""",
    "jgi gff": """
        c JGI CDS 4 10 . + 0 name "gm1.1_g"; proteinId 1; exonNumber 1
        c JGI CDS 21 28 . + 2 name "gm1.1_g"; proteinId 1; exonNumber 2
        c JGI CDS 32 43 . - 0 name "gm1.2_g"; proteinId 2; exonNumber 1""",
    "gff2": """
        c genewise CDS 4 10 . + 0 first
        c genewise CDS 21 28 . + 2 first
        c genewise CDS 32 43 . - 0 second""",
    "no stops, an ID per row, children first, embedded FASTA": """
        c . CDS 21 25 . + 2 ID=x2;Parent=t1,t2
        c . CDS 4 10 . + 0 ID=x1;Parent=t1,t2
        c . mRNA 4 25 . + . ID=t1;Parent=g
        c . mRNA 4 25 . + . ID=t2;Parent=g
        c . CDS 35 43 . - 0 .
        ##FASTA
        >c
        ACGT""",
}


def as_spreadsheet(text):
    def cell(value):
        return '"' + value.replace('"', '""') + '"' if '"' in value or "," in value else value

    return "".join("\t".join(map(cell, x.split("\t"))) + "\t\t\r\n" for x in text.splitlines())


FORMS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "mac": lambda text: text.replace("\n", "\r").encode(),
    "spaces": lambda text: text.replace("\t", "  ").encode(),
    "padded": lambda text: text.replace("\t", " \t").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "headings": lambda text: f"My data\ntrack name=x\nseq\tfrom\tto\ta\tb\n\n{text}\n\n".encode(),
    "spreadsheet": lambda text: as_spreadsheet(text).encode(),
}


@pytest.fixture(params=FORMS)
def in_every_form(request, tmp_path):
    def save(text):
        (tmp_path / "file").write_bytes(FORMS[request.param](text))
        return tmp_path / "file"

    return save


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file").write_text(text, "utf-8")
        return tmp_path / "file"

    return save


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_give_the_same_genes(in_every_form, dialect):
    genes, skipped = read_genes(in_every_form(table(DIALECTS[dialect])), GENOME)
    assert [(gene.strand, gene.parts) for gene in genes] == GENES
    assert all(gene.has_start and gene.has_stop for gene in genes)
    assert skipped == {}


def test_bed12_genes_are_their_thick_blocks(in_every_form):
    rows = ["c 0 30 A 0 + 3 28 0 2 10,10, 0,20,", "c 31 43 A 0 - 31 43 0 1 12 0"]
    rows.append("c 0 30 noncoding 0 + 30 30 0 1 30 0")
    genes, _ = read_genes(in_every_form("\n".join(rows).replace(" ", "\t")), GENOME)
    assert [(gene.strand, gene.parts) for gene in genes] == GENES


def test_genbank_genes(saved):
    path = saved(
        "LOCUS       c                         46 bp    DNA     linear   UNK 01-JAN-1980\n"
        "FEATURES             Location/Qualifiers\n"
        "     CDS             join(4..10,21..28)\n"
        "     CDS             complement(32..43)\n"
        "     CDS             complement(32..>41)\n"
        "                     /codon_start=2\n"
        "     CDS             4..12\n"
        "                     /pseudo\n"
        f"ORIGIN\n        1 {LETTERS.decode()}\n//\n"
    )
    (*whole, partial), skipped = read_genes(path, GENOME)
    assert [(gene.strand, gene.parts) for gene in whole] == GENES
    assert (partial.phase, partial.has_start, partial.has_stop) == (1, False, True)
    assert skipped == {"pseudogene": 1}


def test_unusable_genes_are_counted(saved, caplog):
    bad = """
        c . CDS 23 34 . + 0 ID=stop
        c . CDS 40 90 . + 0 ID=long
        d . CDS 4 12 . + 0 ID=elsewhere
        c . pseudogene 4 12 . + . ID=dead
        c . CDS 4 12 . + 0 Parent=dead
        c . CDS 4 9 . + 0 ID=slip
        c . CDS 9 14 . + 0 ID=slip
        c . CDS 4 12 . . 0 ID=unstranded"""
    genes, skipped = read_genes(saved(table(DIALECTS["refseq gff3"] + bad)), GENOME)
    assert len(genes) == 2
    assert skipped == {
        "stop codon inside": 1,
        "beyond the end of its sequence": 1,
        "sequence not in the genome": 1,
        "pseudogene": 1,
        "frameshift": 1,
        "no strand": 1,
    }
    assert "skipping 6" in caplog.text


@pytest.mark.parametrize(
    "rows", ["c . CDS 10 21 . + 0 ID=a", "c . CDS 10 15 . + 0 ID=a\nc . CDS 1 6 . + 0 ID=a"]
)
def test_a_gene_across_the_origin(saved, rows):
    genome = Genome.of([Entry("c", b"GGGTAACCCATGAAA", circular=True)])
    (gene,), _ = read_genes(saved(table(rows)), genome)
    assert (gene.parts, gene.has_start, gene.has_stop) == (((9, 21),), True, True)


def test_a_reassigned_stop_is_not_a_flaw(benchmark_data):
    from hmmgenome import read_genome

    folder = benchmark_data / "prokaryotes" / "mgenitalium"
    genes, skipped = read_genes(folder / "genes.gff3.xz", read_genome(folder / "genome.fna.xz"))
    assert (len(genes), skipped) == (476, {})


def test_another_assemblys_annotation_is_refused(saved):
    letters = bytes(
        np.random.default_rng(0).choice(list(b"ACGT"), 9000, p=[0.1, 0.4, 0.4, 0.1]).tolist()
    )
    rows = "\n".join(
        f"c . CDS {start} {start + 149} . + 0 ID=g{start}" for start in range(1, 8000, 200)
    )
    with pytest.raises(DataError, match="this assembly's annotation"):
        read_genes(saved(table(rows)), Genome.of([Entry("c", letters)]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "chr1 . CDS 4 12 . + 0 ID=a",
            r"names \('chr1'\) match none of those in the genome \('c'\)",
        ),
        ("c . CDS 4 12 . + 0 ID=a\nc . CDS 4", "line 2: GFF3 or GTF has at least 8"),
        ("c . CDS 12 4 . + 0 ID=a", "line 1: the end 4 is before the start 12"),
        ("c . CDS 0 12 . + 0 ID=a", "line 1: the start 0 is below 1"),
        ("c . CDS 4 1,200 . + 0 ID=a", "line 1: .*'1,200'.* without commas"),
        ("c . CDS 4 1.200 . + 0 ID=a", "line 1: .*'1.200' is not a plain whole number"),
        ("c . CDS 4 12 . x 0 ID=a", "line 1: the strand 'x'"),
        ("c . CDS 4 12 . + 3 ID=a", "line 1: the phase '3'"),
        ("c . gene 4 12 . + . ID=a", "no CDS rows"),
        (">c\nACGT", "this is FASTA"),
        ("c,.,CDS,4,12,.,+,0,ID=a", "line 1: this is not GFF3.* tabs, not commas"),
    ],
)
def test_bad_annotations_name_the_place_and_cause(saved, text, message):
    with pytest.raises(DataError, match=f"file: .*{message}"):
        read_genes(saved(table(text)), GENOME)


@pytest.mark.parametrize(
    "text",
    [
        "c\t0\t10\nc\t20\t30\n",
        "c\t0\t10\tCpG: 32\t0\t+\nc\t2e+01\t30.0\tCpG: 9\t0\t-\n",
        "585\tc\t0\t10\tCpG: 32\t10\t2\t8\t40\t80\t1.2\n585\tc\t20\t30\tCpG: 9\t10\n",
        table(
            "c . CpG_island 1 10 . . . ID=a\nc . gene 1 9 . + . ID=g\nc . CpG_island 21 30 . . . ."
        ),
    ],
)
def test_islands(in_every_form, text):
    found = read_islands(in_every_form(text), GENOME)
    assert [(f.start, f.end) for f in found] == [(0, 10), (20, 30)]


def test_islands_off_the_genome_are_skipped_with_a_warning(saved, caplog):
    assert len(read_islands(saved("c\t0\t10\nc\t40\t50\nd\t0\t5\n"), GENOME)) == 1
    assert "skipped 2 of 3 rows" in caplog.text


def test_hints(in_every_form):
    text = """
        c b2h intron 11 20 0 + . mult=14;pri=4;src=E
        c ProtHint cdspart 4 10 2 + 0 grp=p1; source=P
        c b2h ep 4 10 0 . . src=W
        c rm nonexonpart 1 3 0 . . src=RM"""
    hints = read_hints(in_every_form(table(text)), GENOME)
    assert [(h.type, h.start, h.end, h.strand, *h.attributes.values()) for h in hints] == [
        ("intron", 10, 20, "+", 14),
        ("CDSpart", 3, 10, "+", 1),
        ("exonpart", 3, 10, ".", 1),
    ]


@pytest.mark.parametrize(
    "text",
    [
        """c StringTie exon 1 10 . + . gene_id "s"; transcript_id "s.1";
           c StringTie exon 31 40 . + . gene_id "s"; transcript_id "s.1";""",
        """c miniprot CDS 31 40 . + 2 Parent=MP1
           c miniprot CDS 4 10 . + 0 Parent=MP1
           c miniprot CDS 42 46 . + 0 Parent=MP1""",
        """c . exon 1 10 . + . Parent=t
           c . CDS 4 9 . + 0 Parent=t
           c . exon 31 40 . + . Parent=t""",
    ],
)
def test_aligned_transcripts_and_proteins_hint_at_their_introns(saved, text):
    hints = read_hints(saved(table(text)), GENOME)
    assert [(h.start, h.end, h.strand) for h in hints if h.type == "intron"] == [(10, 30, "+")]


def test_gff3_keeps_any_text_as_text(saved, validate_gff3):
    names = ["gi|1|a;b=c,d%e", "é>#", "a~3B", "a;", "%41"]
    genome = Genome.of(Entry(name, b"ACGTACGT", circular=True) for name in names)
    note = {"Note": "tab\t; new\nline=50%, & é"}
    features = {
        name: Feature(name, "gene", 6, 10, "-", 0.5, None, {"ID": feature_id(name, "g"), **note})
        for name in names
    }
    path = saved(gff3.HEADER + "".join(gff3.format_record(r, [features[r.name]]) for r in genome))
    assert [f for f in read_features(path) if f.type != "region"] == list(features.values())
    validate_gff3(path)


def test_a_genome_given_as_a_track_is_named(messy):
    with pytest.raises(DataError, match="this is FASTA, and bedGraph is needed"):
        bedgraph.read_bedgraph(messy / "clean.fa")


def rows_of(tracks):
    return [(t.name, *map(str, row)) for t in tracks for row in zip(*t[1:], strict=True)]


@pytest.mark.parametrize("block", [40, 60, 1000])
def test_bedgraph(in_every_form, monkeypatch, block):
    monkeypatch.setattr(bedgraph, "_BLOCK", block)
    text = "2\t10\t20\t-1.5\nNA\t0\t5\tNA\n2\t0\t10\t1e-3\n# note\n"
    text += "01\t5\t9\t-inf\n01\t9\t12\t\n2\t30\t40\t7\n"
    assert rows_of(bedgraph.read_bedgraph(in_every_form(text))) == [
        ("2", "0", "10", "0.001"),
        ("2", "10", "20", "-1.5"),
        ("2", "30", "40", "7.0"),
        ("NA", "0", "5", "nan"),
        ("01", "5", "9", "nan"),
        ("01", "9", "12", "nan"),
    ]


@pytest.mark.parametrize("block", [1, 1000])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c\t9\t5\t1", "line 2: the end 5 is before"),
        ("c\t-1\t5\t1", "line 2: the start -1"),
        ("c\t5\t9\t0,5", "line 2: the value '0,5'"),
        ("c\t5\t9\t1 234", "line 2: the value '1 234'"),
        ("c\t5\t9\tTrue", "line 2: the value 'True'"),
        ("c\t5\t1.23E+07\t1", "line 2: the position"),
        ("c\t5\t" + "9" * 30 + "\t1", "line 2: .*limit"),
        ("c\t5", "line 2: bedGraph has at least"),
        ("c\t0\t5\t2", "more than once"),
    ],
)
def test_bad_bedgraph(saved, monkeypatch, block, row, message):
    monkeypatch.setattr(bedgraph, "_BLOCK", block)
    with pytest.raises(DataError, match=message):
        bedgraph.read_bedgraph(saved(f"c\t0\t5\t1\n{row}\n"))
