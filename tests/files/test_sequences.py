"""The sequence reader, on files as people really save them."""

import bz2
import gzip
import io
import lzma
import pickle

import pytest
from Bio import SeqIO
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmgenome import DataError, read_genome
from hmmgenome.formats import fasta, sequences
from hmmgenome.formats.names import genome_name, name_genomes
from hmmgenome.formats.sequences import read_entries
from hmmgenome.sequence.genome import Entry, Genome
from hmmgenome.sequence.sampling import spread_sample

SAME = """crlf.fa crlf_nodesc.fa cr.fa bom.fa blank_in.fa blank_lead.fa text_before.fa
semi_before.fa semi_mid.fa lower.fa rna.fa digits.fa oneline.fa nofinalnl.fa latin1.fa g.gbk z.fa.gz
z.fa.bz2 z.fa.xz b.fa.gz gz_named.fa emptyrec_first.fa emptyrec_mid.fa reads.fq"""
TWO = [("a", b"ACGTACGTACGT"), ("b", b"GGCC")]


def content(path):
    found = [(record.name, record.letters().upper()) for record in read_genome(path)]
    assert found == [(entry.name, entry.letters.upper()) for entry in read_entries(path)]
    return found


@pytest.fixture
def saved(tmp_path):
    def save(data, name="genome.fa"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("block", [97, fasta.BLOCK])
@pytest.mark.parametrize("name", SAME.split())
def test_forms_of_one_genome_agree(messy, monkeypatch, name, block):
    monkeypatch.setattr(fasta, "BLOCK", block)
    with open(messy / "clean.fa") as handle:
        clean = [(record.id, bytes(record.seq)) for record in SeqIO.parse(handle, "fasta")]
    assert content(messy / name) == clean


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gaps.fa", "record 'c1': '-' at position 1,001 is an alignment gap"),
        ("star.fa", r"record 'c1': '\*' at position 1,001"),
        ("noheader.fa", "record 1 has no header"),
        ("noid.fa", "record 1 has no name"),
        ("glued.fa", "record 'c1': '>' at position 22,001 .* header must start its own line"),
        ("utf16.fa", "UTF-16"),
        ("empty.fa", "empty"),
        ("protein.fa", "record 'c1'.* protein"),
        ("dup.fa", "duplicate name: records 1 and 2 are both 'c1'"),
        ("trunc.fa.gz", "truncated"),
    ],
)
def test_refusals_name_the_file_and_cause(messy, name, message):
    with pytest.raises(DataError, match=f"{name}: .*{message}"):
        read_genome(messy / name)


@pytest.mark.parametrize(
    "data",
    [
        b">  a first\nACGTACGTACGT\n>\tb\nGGCC",
        b"\xef\xbb\xbf>a\r\nACGTAC\r\nGTACGT\r\n\xef\xbb\xbf>b\r\nGGCC\r\n\x1a",
        b"  >a\nACGT\tACGT\xc2\xa0ACGT\n//\n>b\n# a note > here\nGGCC\n",
        b"##gff-version 3\na\t.\tCDS\t1\t9\t.\t+\t0\tID=x\n##FASTA\n>a\nACGTACGTACGT\n>b\nGGCC\n",
        b"\r\n@a\r\nACGTACGTACGT\r\n+\r\n>>>>IIIIIIII\r\n@b\r\nggcc\r\n+b\r\n@@@@\r\n\r\n",
        gzip.compress(b"\xef\xbb\xbf;note\r>a\r1 acguac guacgu\r") + gzip.compress(b">b\rggcc"),
        bz2.compress(b">a\nACGTACGTACGT\n>e\n\n>b\nGGCC\n>f"),
    ],
)
@pytest.mark.parametrize("name", ["genome.fa", "genome.fa.gz"])
def test_combinations_are_read_whatever_the_ending(saved, data, name):
    assert content(saved(data, name)) == TWO


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"ACGTACGTACGT\n>b\nGGCC\n", "line 1: record 1 has no header"),
        (b"a title\n\nacgtrykmacgtacgtnnacgtacgt\n>b\nGGCC\n", "line 3: record 1 has no header"),
        (b"ACGT\n>b\nGGCC\n", "line 1: record 1 has no header"),
        (b">a\n>b\n", "every record is empty"),
        (b">a\nACGT\n>\nACGT\n", "record 2 has no name"),
        (b">a\nAC?T\n", r"'\?' at position 3"),
        (b">a\nAC\xe9T\n", "position 3"),
        (b">a\x07\nACGT\n", "control character"),
        (b">" + b"a" * 1001 + b"\nACGT\n", "limit of 1,000"),
        (b">a " + b"x" * (3 << 20), "header or comment is longer"),
        (b"@a\nACGT\n+\nIIII\n@b\nACGT\n+\nII", "FASTQ record 2"),
        (b"name,length\na,4\n", "not FASTA"),
        (">a\nACGT\n".encode("utf-16-be"), "UTF-16"),
        (b"PK\x03\x04", "zip archive"),
        (b"{\\rtf1\\ansi\n>a\nACGT}", "rich text"),
        (lzma.compress(b">a\nACGT\n")[:-9], "truncated"),
        (bz2.compress(b">a\nACGT\n")[:-9], "truncated"),
        (b"\x28\xb5\x2f\xfd\xff\xff\xff\xff\xff", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_near_relatives_are_refused(saved, data, message):
    with pytest.raises(DataError, match=message):
        read_genome(saved(data))


@pytest.mark.parametrize("cut", [60, 200, 5000, -200])
def test_a_genbank_file_that_is_cut_short_is_refused(messy, saved, cut):
    with pytest.raises(DataError, match="cut short"):
        read_genome(saved((messy / "g.gbk").read_bytes()[:cut]))


@pytest.mark.parametrize("format", ["genbank", "embl"])
def test_flat_files_keep_their_topology(messy, saved, format):
    records, text = list(SeqIO.parse(messy / "g.gbk", "genbank")), io.StringIO()
    records[1].annotations["topology"] = "circular"
    SeqIO.write(records, text, format)
    path = saved("\ufeff\n" + text.getvalue().replace("\n", "\r\n"))
    assert content(path) == content(messy / "clean.fa")
    assert [record.circular for record in read_genome(path)] == [False, True]


@pytest.mark.parametrize(
    ("description", "circular"),
    [
        ("[topology=circular] [gcode=11]", True),
        ("length=5153 depth=1.00x circular=true", True),
        ("len=9 suggestCircular=yes", True),
        ("Agrobacterium fabrum chromosome circular, complete sequence", True),
        ("circular=false", False),
        ("suggestCircular=no", False),
        ("not circular", False),
        ("non-circular", False),
        ("circular chromosome contig 7, whole genome shotgun sequence", False),
        ("[topology=linear]", False),
    ],
)
def test_headers_that_say_circular(saved, description, circular):
    path = saved(f">a {description}\nACGT\n")
    assert read_genome(path).records[0].circular == circular
    assert read_genome(path, circular=True).records[0].circular


def test_a_genome_too_large_for_memory_reads_the_same(messy, monkeypatch):
    expected = content(messy / "clean.fa")
    monkeypatch.setattr("hmmgenome.core.spool._IN_MEMORY", 1000)
    monkeypatch.setattr("hmmgenome.core.spool._PAGE", 64)
    assert content(messy / "clean.fa") == expected
    second = read_genome(messy / "clean.fa").records[1]
    assert (
        second.letters(-5, 9) + second.letters(9, 10**9) + second.letters(10**9) == expected[1][1]
    )


def test_masking_is_kept(saved):
    assert read_genome(saved(">a\nACgtXxRy\n")).records[0].letters() == b"ACgtNnRy"


def test_warnings_name_empty_records_and_unknown_genomes(messy, caplog):
    read_genome(messy / "emptyrec_mid.fa")
    read_genome(messy / "alln.fa")
    assert "record 'e0' is empty" in caplog.messages[0]
    assert "every base is N" in caplog.messages[1]


def test_mates_may_share_a_name_only_as_queries(saved):
    path = saved("@r 1\nAC\n+\nII\n@r 2\nGT\n+\nII\n")
    assert [entry.letters for entry in read_entries(path)] == [b"AC", b"GT"]
    with pytest.raises(DataError, match="duplicate"):
        read_genome(path)


@pytest.mark.parametrize(("limit", "value"), [("MAX_LENGTH", 21_999), ("MAX_RECORDS", 1)])
def test_limits(messy, monkeypatch, limit, value):
    monkeypatch.setattr(sequences, limit, value + 1)
    assert len(read_genome(messy / "clean.fa")) == 2
    monkeypatch.setattr(sequences, limit, value)
    with pytest.raises(DataError, match=f"limit of {value:,}"):
        read_genome(messy / "clean.fa")


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(
        st.text("ab|;>%é.1", min_size=1, max_size=8), st.text("ACGTNRY", min_size=1), min_size=1
    ),
    st.integers(1, 70),
    st.integers(12, 200),
)
def test_write_then_read_is_the_identity(tmp_path_factory, records, width, block):
    path = tmp_path_factory.getbasetemp() / "identity.fa"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fasta, "WIDTH", width)
        patch.setattr(fasta, "BLOCK", block)
        path.write_text("".join(fasta.format_entry(*item) for item in records.items()), "utf-8")
        assert content(path) == [(name, text.encode()) for name, text in records.items()]


def test_genome_names(tmp_path):
    files = ["a.b.fna.gz", "c (1).FASTA", "d.gbff.xz", "e.v2", "f.gz", "..fa"]
    assert [genome_name(name) for name in files] == ["a.b", "c (1)", "d", "e.v2", "f", "..fa"]
    for name in ["x.fa", "x.fa.fai", "._x.fa", "notes.txt"]:
        (tmp_path / name).touch()
    assert name_genomes([tmp_path]) == {"x": tmp_path / "x.fa"}
    with pytest.raises(DataError, match=r"x\.fa and other/x\.gbk"):
        name_genomes([tmp_path, "other/x.gbk"])


def test_a_genome_kept_on_disk_can_go_to_another_process(monkeypatch, messy):
    monkeypatch.setattr("hmmgenome.core.spool._IN_MEMORY", 100)
    genome = read_genome(messy / "clean.fa")
    copy = pickle.loads(pickle.dumps(genome))
    assert [record.letters() for record in copy] == [record.letters() for record in genome]


def test_a_sample_is_spread_over_the_longest_records_first():
    genome = Genome.of(Entry(name, b"A" * n) for name, n in [("b", 10), ("c", 25), ("a", 10)])
    windows = [(w.record.name, w.start, w.end) for w in spread_sample(genome, 45, 10)]
    assert windows == [("c", 0, 10), ("c", 10, 20), ("c", 20, 25), ("a", 0, 10), ("b", 0, 10)]
    assert [(w.record.name, w.start) for w in spread_sample(genome, 18, 10)] == [
        ("c", 10),
        ("a", 0),
    ]
