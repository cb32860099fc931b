import json
import subprocess

import pytest
from Bio import SeqIO

from hmmgenome.formats.fasta import format_entry

RESULTS = ("genes.gff3", "proteins.faa", "cds.fna", "genes.model")


@pytest.fixture
def draft(tmp_path, letters):
    path = tmp_path / "draft.fa"
    path.write_text(
        format_entry("a", letters[1000:41_000]) + format_entry("b", letters[50_000:60_000])
    )
    return path


def sequences(path):
    with open(path) as handle:
        return {record.id: str(record.seq) for record in SeqIO.parse(handle, "fasta")}


def test_the_files_agree_with_each_other(cli, draft, tmp_path, validate_gff3, need):
    cli("genes", draft, "-o", tmp_path)
    validate_gff3(tmp_path / "genes.gff3")
    report = json.loads((tmp_path / "genes.json").read_text())
    proteins, coding = sequences(tmp_path / "proteins.faa"), sequences(tmp_path / "cds.fna")
    assert (report["kind"], report["table"]) == ("prokaryote", 11)
    assert report["counts"]["genes"] == len(proteins) > 35
    assert report["counts"]["partial_genes"] >= 1
    assert report["training"]["history"] and report["signals"]["start"]["offset"] < 0
    extract = [need("gffread"), "-g", draft, "-x", tmp_path / "theirs.fna", tmp_path / "genes.gff3"]
    subprocess.run(extract, check=True, capture_output=True)
    assert sorted(sequences(tmp_path / "theirs.fna").values()) == sorted(coding.values())
    rows = (tmp_path / "genes.gff3").read_text()
    assert all(f"\tID={name};" in rows for name in proteins)
    alternative = [name for name in proteins if coding[name][:3] in ("GTG", "TTG")]
    assert alternative and proteins[alternative[-1]][0] == "M"


def test_a_circle_is_valid_gff3(cli, draft, tmp_path, validate_gff3, letters):
    draft.write_text(format_entry("a", letters[1000:20_000] + letters[:1000]))
    cli("genes", draft, "--circular", "-o", tmp_path)
    validate_gff3(tmp_path / "genes.gff3")
    rows = (tmp_path / "genes.gff3").read_text()
    assert "Is_circular=true" in rows and "\tCDS\t19337\t21799\t" in rows


@pytest.mark.parametrize("options", [(), ("--metagenome",), ("--table", "4")])
def test_two_steps_give_the_bytes_of_one(cli, draft, tmp_path, options):
    cli("genes", draft, "-o", tmp_path / "one", *options)
    cli("train", "genes", draft, "-o", tmp_path / "model", *options)
    cli("genes", draft, "-o", tmp_path / "two", "--model", tmp_path / "model", *options)
    for name in RESULTS:
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "two" / name).read_bytes()


def test_training_from_an_annotation_says_what_it_used(cli, examples, tmp_path):
    annotation = examples / "ecoli_genes.gff3.gz"
    cli("genes", examples / "ecoli.fna.gz", "--annotation", annotation, "-o", tmp_path)
    assert json.loads((tmp_path / "genes.json").read_text())["annotation"]["genes"] > 4000


@pytest.mark.parametrize(
    "options", [("--kind", "eukaryote"), ("--table", "4"), ("--metagenome",), ("--table", "7")]
)
def test_options_that_a_model_would_overrule_are_refused(cli, draft, tmp_path, options):
    cli("train", "genes", draft, "-o", tmp_path / "model")
    result = cli(
        "genes", draft, "-o", tmp_path / "out", "--model", tmp_path / "model", *options, code=2
    )
    assert options[0] in result.output


def test_only_ns_give_no_genes(cli, messy, tmp_path, validate_gff3):
    cli("genes", messy / "alln.fa", "-o", tmp_path)
    validate_gff3(tmp_path / "genes.gff3")
    report = json.loads((tmp_path / "genes.json").read_text())
    assert report["counts"]["genes"] == 0 and report["warnings"]
