"""The Python interface gives what the commands give, from every form of input."""

import ast
import io
import subprocess
import sys
from pathlib import Path

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import hmmgenome
from hmmgenome import DataError, find_genes, find_islands, read_genome
from hmmgenome.api.sources import as_entries, as_genome


@pytest.fixture(scope="module")
def genes(messy):
    return find_genes(read_genome(messy / "clean.fa"), threads=1)


@pytest.fixture(scope="module")
def human(examples):
    return read_genome(examples / "human_chr20_part.fna.gz").records[0].letters(0, 400_000).decode()


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("ACGU\nacgt", ["sequence1"]),
        (b"ACGTacgt", ["sequence1"]),
        (b">a\nACGTacgt", ["a"]),
        (Seq("ACGTacgt"), ["sequence1"]),
        (SeqRecord(Seq("ACGTacgt")), ["sequence1"]),
        ([SeqRecord(Seq("ACGTacgt"), "a"), "ACGTacgt"], ["a", "sequence2"]),
        ({"a": "ACGTacgt", 7: SeqRecord(Seq("ACGTacgt"), "x")}, ["a", "7"]),
        ("\n>a 1/2\r\nACGT\racgt", ["a"]),
        (as_genome({"a": "ACGTacgt"}), ["a"]),
        (as_genome({"a": "ACGTacgt"}).records, ["a"]),
    ],
)
def test_sources(source, names):
    expected = [(name, b"ACGTacgt") for name in names]
    assert [(record.name, record.letters()) for record in as_genome(source)] == expected
    assert [entry[:2] for entry in as_entries(source)] == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.fa", "missing.fa: No such file"),
        ("MKLVEEQ", "protein"),
        ("ACGT-ACGT", "alignment gap"),
        ("", "no sequence"),
        ([], "no sequence"),
        (["a.fa", "b.fa"], "one file at a time"),
        ([SeqRecord(Seq("AC"), "a")] * 2, "duplicate"),
        (SeqRecord(Seq(None, 9), "a"), "lists no sequence"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(DataError, match=message):
        as_genome(source)


def test_a_record_keeps_its_topology():
    record = SeqRecord(Seq("ACGT"), "a", annotations={"topology": "circular"})
    assert as_genome(record).records[0].circular


def test_genes_are_those_of_the_command(genes, cli, messy, tmp_path):
    cli("genes", messy / "clean.fa", "-o", tmp_path)
    genes.write(tmp_path / "ours.gff3")
    assert (tmp_path / "ours.gff3").read_bytes() == (tmp_path / "genes.gff3").read_bytes()
    proteins = {r.id: str(r.seq) for r in SeqIO.parse(tmp_path / "proteins.faa", "fasta")}
    assert len(proteins) == len(genes) > 15
    assert genes.to_dataframe().set_index("id")["protein"].to_dict() == proteins


def test_biopython_records_in_and_out(genes, messy):
    assert find_genes(SeqIO.parse(messy / "g.gbk", "genbank"), model=genes.model) == genes
    text = io.StringIO()
    SeqIO.write(genes.to_seqrecords(), text, "genbank")
    coding = [
        (record, feature)
        for record in SeqIO.parse(io.StringIO(text.getvalue()), "genbank")
        for feature in record.features
        if feature.type == "CDS"
    ]
    assert [f.qualifiers["translation"][0] for _, f in coding] == list(genes.proteins().values())
    for (record, feature), protein in zip(coding, genes.proteins().values(), strict=True):
        assert feature.translate(record.seq, cds=False).rstrip("*")[1:] == protein[1:]


def test_a_saved_model_gives_the_same_genes(genes, messy, tmp_path):
    genes.save_model(tmp_path / "genes.model")
    assert find_genes(messy / "clean.fa", model=tmp_path / "genes.model") == genes
    with pytest.raises(DataError, match="this is a gene model"):
        find_islands("ACGT", model=tmp_path / "genes.model")
    with pytest.raises(DataError, match="the model has table 11"):
        find_genes("ACGT", model=genes.model, table=4)


def test_islands_from_a_string(human):
    islands = find_islands(human, threads=1)
    table = islands.to_dataframe()
    assert len(table) == len(islands) > 0
    assert all(human[row.start : row.end].upper().count("CG") > 5 for row in table.itertuples())
    (record,) = islands.to_seqrecords()
    assert [int(feature.location.start) for feature in record.features[1:]] == list(table["start"])


def test_labels_are_those_of_the_commands(cli, messy, examples):
    genome, model, path = messy / "clean.fa", examples.parent / "gc_content.yaml", "at_rich gc_rich"
    for table, words in [
        (hmmgenome.decode_sequences(genome, model), ["decode"]),
        (hmmgenome.align_sequences(genome, model, path), ["align", "--path", path]),
    ]:
        rows = cli(*words, genome, "--model", model, "-o", "-").stdout.splitlines()
        expected = [(row.split("\t")[4], row.split("Name=")[1]) for row in rows if row[0] != "#"]
        assert list(zip(map(str, table["end"]), table["name"], strict=True)) == expected != []


def test_an_unknown_ending_is_not_written_as_gff3(genes, tmp_path):
    with pytest.raises(DataError, match="give the format"):
        genes.write(tmp_path / "proteins.faa")


def test_a_genome_is_indexed_by_name_or_place(genes):
    assert genes.genome["c2"] is genes.genome[1]
    assert repr(genes.genome) == "<Genome: 26,000 bases in 2 records>"


def test_an_empty_table_keeps_its_columns():
    assert "probability" in find_islands("N" * 100).to_dataframe().columns


def test_type_checkers_see_every_name_that_exists():
    tree = ast.parse(Path(hmmgenome.__file__).read_text())
    declared = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)} - {None}
    assert declared == set(hmmgenome.__all__)
    assert all(getattr(hmmgenome, name).__name__ == name for name in declared)


def test_help_imports_nothing_heavy():
    code = """if True:
        import sys, hmmgenome.cli
        for words in ["--help"], ["train", "--help"], ["genes", "--help"]:
            hmmgenome.cli.hmmgenome.main(words, standalone_mode=False)
        sys.exit(" ".join({"numpy", "Bio", "snakemake", "yaml"} & set(sys.modules)) or None)"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_example_in_the_docs_runs(messy, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    monkeypatch.chdir(tmp_path)
    Path("genome.fa.gz").write_bytes((messy / "z.fa.gz").read_bytes())
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert len(names["table"]) == Path("genes.gff3").read_text().count("\tCDS\t") > 0
