import shutil

import pandas as pd
import pytest

from hmmgenome import compare_sequences


@pytest.fixture
def compare(cli, models, model_folder, examples, tmp_path):
    def run(*words, queries=examples / "queries.fa", given=(model_folder,), code=0):
        output = tmp_path / "hits.tsv"
        result = cli("compare", queries, "--models", *given, "-o", output, *words, code=code)
        assert output.exists() == (code == 0)
        return result.output if code else pd.read_table(output)

    return run


def test_the_example_queries(compare, models, examples):
    table = compare()
    assert list(table)[:6] == ["query", "length", "best_model", "posterior", "bits", "call"]
    assert table.call.tolist() == ["ecoli", "human", "unknown"]
    in_python = compare_sequences(examples / "queries.fa", models)
    pd.testing.assert_frame_equal(table, in_python, check_dtype=False, atol=0.01)


def test_files_folders_and_results_folders_are_the_same(compare, model_folder):
    files = model_folder / "human.model", model_folder / "ecoli.model"
    for given in (files, [model_folder.parent], [model_folder, files[0]]):
        assert compare(given=given).equals(compare())


def test_fastq_gives_what_fasta_does(compare, messy):
    assert compare(queries=messy / "reads.fq").equals(compare(queries=messy / "clean.fa"))


def test_windows_as_gff3_and_bed(compare, validate_gff3, tmp_path):
    compare("--windows", tmp_path / "w.gff3")
    validate_gff3(tmp_path / "w.gff3")
    compare("--windows", tmp_path / "w.bed", "--window", 1000)
    rows = [line.split("\t")[:4] for line in (tmp_path / "w.bed").read_text().splitlines()]
    assert (rows[0], rows[-1]) == (
        ["query1", "0", "3000", "ecoli"],
        ["query3", "0", "3000", "unknown"],
    )


def test_names_stay_text_in_a_spreadsheet(compare, unseen, tmp_path):
    path = tmp_path / "q.fa"
    path.write_bytes(
        b"".join(b">%s\n%s\n" % (n, unseen["ecoli"][:99]) for n in (b"=1+1", b'"banana'))
    )
    assert compare(queries=path)["query"].tolist() == ["'=1+1", '"banana']


def test_a_model_of_another_kind_is_named(compare, cli, messy, tmp_path):
    cli("train", "cpg", messy / "clean.fa", "-o", tmp_path / "islands.model")
    assert "cpg --model" in compare(given=[tmp_path / "islands.model"], code=1)


def test_a_truncated_model_is_named(compare, model_folder, tmp_path):
    (tmp_path / "cut.model").write_bytes((model_folder / "ecoli.model").read_bytes()[:9000])
    assert "cut.model" in compare(given=[tmp_path / "cut.model"], code=1)


@pytest.mark.parametrize(("stem", "message"), [("human", "two models"), ("unknown", "may not be")])
def test_clashing_names_are_refused(compare, model_folder, tmp_path, stem, message):
    copy = shutil.copy(model_folder / "ecoli.model", tmp_path / f"{stem}.model")
    assert message in compare(given=[model_folder, copy], code=1)


def test_a_folder_without_models_is_refused(compare, tmp_path):
    assert "train genome" in compare(given=[tmp_path], code=1)


def test_training_is_the_same_on_any_threads(cli, examples, tmp_path):
    for threads in (1, 3):
        words = "-o", tmp_path / f"{threads}.model", "--threads", threads
        cli("train", "genome", examples / "human_chr20_part.fna.gz", *words)
    assert (tmp_path / "1.model").read_bytes() == (tmp_path / "3.model").read_bytes()


def test_a_genome_of_ns_trains_and_claims_nothing(compare, cli, messy, tmp_path):
    cli("train", "genome", messy / "alln.fa", "-o", tmp_path / "n.model")
    assert (compare(given=[tmp_path / "n.model"]).call == "unknown").all()
