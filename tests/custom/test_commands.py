"""decode, align, draw and train custom, as users call them."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hmmgenome.custom import training
from hmmgenome.formats.gff import read_features
from hmmgenome.formats.own_models import read_own_model

GC_CONTENT = Path(__file__).parents[2] / "examples" / "gc_content.yaml"
STORED = Path(__file__).with_name("custom_v1.model")
PLAIN = "AT" * 150 + "GC" * 100 + "TA" * 250


@pytest.fixture
def write(tmp_path):
    def file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return file


@pytest.fixture
def rows(cli, tmp_path):
    def run(command, sequences, *options, model=GC_CONTENT):
        cli(command, sequences, "--model", model, *options, "-o", tmp_path / "out.gff3")
        return list(read_features(tmp_path / "out.gff3"))

    return run


@pytest.fixture
def patchy(write):
    """Stretches of 2,000 bases with 30% and 70% GC in turn, and a BED file of the latter."""
    random = np.random.default_rng(0)
    shares = [[0.35, 0.15, 0.15, 0.35], [0.15, 0.35, 0.35, 0.15]] * 15
    letters = "".join("".join(random.choice(list("ACGT"), 2000, p=p)) for p in shares)
    bed = "".join(f"s\t{at}\t{at + 2000}\tgc_rich\n" for at in range(2000, 60_000, 4000))
    return write("patchy.fa", f">s\n{letters}\n"), write("patchy.bed", bed)


def spans(features):
    return [(f.attributes["Name"], f.start, f.end) for f in features]


def gc_shares(path):
    return read_own_model(path).emissions.probabilities[:, 0, 1:3].sum(axis=1)


@pytest.mark.parametrize("method", ["viterbi", "posterior"])
def test_decoding_gives_a_feature_per_run(rows, write, method, validate_gff3, tmp_path):
    gapped = "ry" + "gc" * 49 + "N" * 10 + "GC" * 50
    fasta = write("in.fa", f">a;1\n{PLAIN}\n>b\n{gapped}\n>c\n{'N' * 50}\n>d\nA\n")
    found = rows("decode", fasta, "--method", method)
    assert [f.sequence for f in found] == ["a;1"] * 3 + ["b", "b", "d"]
    assert_allclose([f.end for f in found], [300, 500, 1000, 100, 210, 1], atol=method != "viterbi")
    assert [f.attributes["Name"][:2] for f in found] == ["at", "gc", "at", "gc", "gc", "at"]
    assert found[4].start == 110
    assert found[5].score == pytest.approx(0.3 / 0.52, abs=1e-4)
    validate_gff3(tmp_path / "out.gff3")


def test_best_paths_are_ranked(rows, write, validate_gff3, tmp_path):
    found = rows("decode", write("in.fa", f">a\n{PLAIN}\n"), "--paths", 3)
    assert [f.attributes["path"] for f in found] == [*"111222333"]
    scores = [float(f.attributes["log_probability"]) for f in found[::3]]
    assert scores[0] > scores[1] >= scores[2]
    assert len({tuple(spans(found[at : at + 3])) for at in (0, 3, 6)}) == 3
    validate_gff3(tmp_path / "out.gff3")


def test_records_and_threads_do_not_affect_each_other(rows, write, patchy):
    letters = patchy[0].read_text().split()[1]
    records = [f">r{n}\n{letters[n * 100 :]}\n" for n in range(12)]
    together = rows("decode", write("all.fa", "".join(records)), "--threads", 3)
    alone = rows("decode", write("one.fa", records[7]), "--threads", 1)
    assert alone == [f for f in together if f.sequence == "r7"]


def test_alignment_says_which_branch_won(rows, write, validate_gff3, tmp_path):
    pattern = "at_rich (gc_rich at_rich|gc_rich)"
    found = rows("align", write("in.fa", f">a\n{PLAIN}\n>b\n{PLAIN[:500]}\n"), "--path", pattern)
    assert spans(found[:3]) == [("at_rich", 0, 300), ("gc_rich", 300, 500), ("at_rich", 500, 1000)]
    branches = [f.attributes.get("branch") for f in found]
    assert branches == [None, "gc_rich at_rich", "gc_rich at_rich", None, "gc_rich"]
    validate_gff3(tmp_path / "out.gff3")


def test_a_label_that_only_the_pattern_wants_scores_low(rows, write):
    found = rows("align", write("in.fa", f">a\n{'AT' * 500}\n"), "--path", "at_rich gc_rich")
    assert [round(f.score, 2) for f in found] == [1, 0]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("at_rich island", "unknown label 'island'"),
        ("at_rich (", "the pattern is wrong at its end"),
        ("(at_rich gc_rich){3}", "in.fa: sequence 'b': the pattern cannot fit"),
    ],
)
def test_a_bad_alignment_writes_nothing(cli, write, tmp_path, pattern, message):
    fasta, out = write("in.fa", f">a\n{PLAIN}\n>b\nACGT\n"), tmp_path / "out.gff3"
    result = cli("align", fasta, "--model", GC_CONTENT, "--path", pattern, "-o", out, code=1)
    assert message in result.output
    assert not out.exists()


def test_alignment_with_a_cpg_model(cli, rows, write, examples, tmp_path, validate_gff3):
    from hmmgenome import read_genome

    genome = examples / "human_chr20_part.fna.gz"
    cli("cpg", genome, "-o", tmp_path)
    islands = list(read_features(tmp_path / "cpg_islands.gff3"))
    island = next(
        b
        for a, b, c in zip(islands, islands[1:], islands[2:], strict=False)
        if b.end - b.start > 1000 and min(b.start - a.end, c.start - b.end) > 5000
    )
    letters = read_genome(genome).records[0].letters(island.start - 3000, island.end + 3000)
    fasta, model = write("in.fa", f">p\n{letters.decode()}\n"), tmp_path / "cpg.model"
    found = rows("align", fasta, "--path", "background island background", model=model)
    assert [f.type for f in found] == ["biological_region", "CpG_island", "biological_region"]
    assert_allclose([f.end for f in found], [3000, len(letters) - 3000, len(letters)], atol=150)
    validate_gff3(tmp_path / "out.gff3")
    forced = rows(
        "align", write("in.fa", ">p\nCGCGCG\n"), "--path", "(island background){3}", model=model
    )
    assert [(f.start, f.end) for f in forced] == list(pairwise(range(7)))


def test_alignment_with_a_genome_model(cli, rows, write, examples, tmp_path):
    from hmmgenome import read_genome

    letters = read_genome(examples / "ecoli.fna.gz").records[0].letters(0, 300_000).decode()
    model = tmp_path / "ecoli.model"
    cli("train", "genome", write("ecoli.fa", f">e\n{letters}\n"), "-o", model)
    thr_a = letters[:2799]  # The gene covers bases 337 to 2,799 of the forward strand.
    mirrored = thr_a[::-1].translate(str.maketrans("ACGT", "TGCA"))
    fasta = write("in.fa", f">a\n{thr_a}\n>b\n{mirrored}\n")
    found = rows("align", fasta, "--path", "noncoding? (forward|reverse) noncoding?", model=model)
    genes = [f for f in found if "branch" in f.attributes]
    assert [gene.attributes["branch"] for gene in genes] == ["forward", "reverse"]
    assert abs(genes[0].start - 336) < 60


@pytest.mark.parametrize("options", [[], ["--method", "viterbi"], ["--annotation"]])
@pytest.mark.parametrize("name", ["m.model", "m.yaml"])
def test_training_finds_the_composition(cli, rows, patchy, tmp_path, options, name):
    options = [*options, patchy[1]] if options == ["--annotation"] else options
    cli("train", "custom", patchy[0], "--model", GC_CONTENT, *options, "-o", tmp_path / name)
    assert_allclose(gc_shares(tmp_path / name), [0.3, 0.7], atol=0.01)
    ends = [f.end for f in rows("decode", patchy[0], model=tmp_path / name)]
    assert_allclose(ends, range(2000, 60_001, 2000), atol=60)


@pytest.mark.parametrize("sample", [10**6, 30_000])
def test_an_annotation_overrules_the_start(cli, patchy, write, tmp_path, monkeypatch, sample):
    monkeypatch.setattr(training, "SAMPLE_BASES", sample)
    monkeypatch.setattr(training, "_WINDOW", 3000)
    swapped = write("swapped.bed", patchy[1].read_text().replace("gc_rich", "at_rich"))
    options = "--model", GC_CONTENT, "--annotation", swapped, "--elsewhere", "gc_rich"
    cli("train", "custom", patchy[0], *options, "-o", tmp_path / "m.model")
    assert_allclose(gc_shares(tmp_path / "m.model"), [0.7, 0.3], atol=0.015)


def test_an_annotation_without_the_labels_is_refused(cli, patchy, write, tmp_path):
    options = "--model", GC_CONTENT, "--annotation", write("x.bed", "s\t0\t9\tpeak\n")
    result = cli("train", "custom", patchy[0], *options, "-o", tmp_path / "m.model", code=1)
    assert "the labels are at_rich, gc_rich" in result.output


def test_adaptation_stops_between_the_model_and_the_data(cli, patchy, tmp_path):
    out = tmp_path / "m.model"
    cli("train", "custom", patchy[0], "--adapt", GC_CONTENT, "--strength", 30_000, "-o", out)
    assert_allclose(gc_shares(out), [0.35, 0.63], atol=0.01)


def test_an_impossible_sequence_is_named(cli, write, tmp_path):
    model = write("m.yaml", "states: [a]\ntransitions: {a: {a: 1}}\nemissions: {a: {A: 1}}\n")
    fasta = write("in.fa", ">fine\nAAAA\n>odd\nAACA\n")
    for command in ["decode"], ["decode", "--paths", 2], ["train", "custom"]:
        result = cli(*command, fasta, "--model", model, "-o", tmp_path / "out", code=1)
        assert "cannot produce the sequence 'odd'" in result.output


def test_drawing(cli, need, tmp_path):
    assert "0 -> 1 [label=0.0005]" in cli("draw", GC_CONTENT, "-o", "-").output
    need("dot")
    cli("draw", GC_CONTENT, "-o", tmp_path / "states.svg")
    assert ">gc_rich<" in (tmp_path / "states.svg").read_text()


def test_a_stored_model_of_format_1_gives_its_recorded_results(rows, write):
    found = rows("decode", write("in.fa", f">a\n{PLAIN}\n"), model=STORED)
    assert [(f.type, f.end, f.score) for f in found] == [
        ("biological_region", 300, 0.9959),
        ("GC_rich_promoter_region", 500, 0.9928),
        ("biological_region", 1000, 0.9976),
    ]
