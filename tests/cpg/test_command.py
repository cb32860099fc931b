import json

import pytest

from hmmgenome.formats.evaluation import evaluate

RESULTS = ("cpg_islands.gff3", "cpg_islands.bed", "cpg.model")


@pytest.fixture(scope="module")
def results(cli, human_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpg")
    cli("cpg", human_path, "-o", folder, "--threads", 1)
    return folder


def contents(folder):
    return [(folder / name).read_bytes() for name in RESULTS]


def test_the_files_are_valid_and_agree(results, validate_gff3):
    validate_gff3(results / "cpg_islands.gff3")
    scores = evaluate(results / "cpg_islands.gff3", results / "cpg_islands.bed")
    assert scores["base_f1"] == 100
    report = json.loads((results / "cpg.json").read_text())
    assert report["counts"]["islands"] == len(
        (results / "cpg_islands.bed").read_text().splitlines()
    )


def test_threads_and_a_separate_training_give_the_same_bytes(cli, results, human_path, tmp_path):
    cli("train", "cpg", human_path, "-o", tmp_path / "m.model", "--threads", 3)
    cli("cpg", human_path, "--model", tmp_path / "m.model", "-o", tmp_path, "--threads", 3)
    assert contents(tmp_path) == contents(results)


def test_training_on_a_bed_file_recovers_it(cli, results, human_path, tmp_path):
    known = results / "cpg_islands.bed"
    cli("cpg", human_path, "--annotation", known, "-o", tmp_path)
    assert evaluate(tmp_path / "cpg_islands.gff3", known)["base_f1"] > 90


def test_a_model_without_islands_warns_only_on_another_genome(cli, messy, human_path, tmp_path):
    model = tmp_path / "m.model"
    cli("train", "cpg", messy / "clean.fa", "-o", model)
    own = cli("cpg", messy / "clean.fa", "--model", model, "-o", tmp_path / "own").output
    assert "No islands" in own and "Warning" not in own
    assert "Warning" in cli("cpg", human_path, "--model", model, "-o", tmp_path / "other").output


def test_a_model_excludes_training_options(cli, results, human_path, tmp_path):
    model = results / "cpg.model"
    cli("cpg", human_path, "--model", model, "--adapt", model, "-o", tmp_path, code=2)


def test_align_finds_the_island_with_a_trained_model(cli, results, human, islands, tmp_path):
    alone = [
        b
        for a, b, c in zip(islands, islands[1:], islands[2:], strict=False)
        if min(b.start - a.end, c.start - b.end) > 5000
    ]
    island = max(alone, key=lambda island: island.attributes["cpg_count"])
    (tmp_path / "q.fa").write_bytes(b">q\n" + human[island.start - 1500 : island.end + 1500])
    words = "--model", results / "cpg.model", "--path", "background island background"
    cli("align", tmp_path / "q.fa", *words, "-o", tmp_path / "out.gff3")
    rows = [r.split("\t") for r in (tmp_path / "out.gff3").read_text().splitlines() if "\t" in r]
    assert len(rows) == 3
    assert (int(rows[1][3]) - 1, int(rows[1][4])) == (1500, 1500 + island.end - island.start)
