"""What holds for every command: the input table, usage errors, shards, threads and messages."""

import gzip
import json
import logging
import lzma
import os
import pty
import random
import subprocess
import sys
import termios

import pytest

from hmmgenome import __version__, read_genome
from hmmgenome.cli import hmmgenome as program
from hmmgenome.core import progress
from hmmgenome.formats import fasta

SAME = """crlf.fa crlf_nodesc.fa cr.fa bom.fa blank_in.fa blank_lead.fa text_before.fa
semi_before.fa semi_mid.fa lower.fa rna.fa digits.fa oneline.fa nofinalnl.fa latin1.fa g.gbk z.fa.gz
z.fa.bz2 z.fa.xz b.fa.gz gz_named.fa emptyrec_first.fa emptyrec_mid.fa reads.fq"""
REFUSED = """utf16.fa glued.fa gaps.fa star.fa noheader.fa noid.fa empty.fa protein.fa dup.fa
trunc.fa.gz"""
ORDINARY = "iupac.fa ids.fa nonascii.fa short.fa alln.fa"


def results(folder):
    """Return every file's content, with the timings left out of reports."""
    found = {path.name: path.read_bytes() for path in folder.glob("*")}
    for name in [name for name in found if name.endswith(".json")]:
        found[name] = json.loads(found[name]) | {"timings": None}
    return found


@pytest.fixture(scope="module")
def run_on(cli, messy, examples, tmp_path_factory):
    """Return a function that runs a command on a file, giving its messages and its folder."""
    models = tmp_path_factory.mktemp("models")
    cli("train", "genome", messy / "clean.fa", "-o", models / "genome.model")
    own = ["--model", examples.parent / "gc_content.yaml"]

    def run(command, path, code=0):
        folder = tmp_path_factory.mktemp("out")
        options = {
            "compare": ["--models", models, "-o", folder / "hits.tsv"],
            "train custom": [*own, "--iterations", 2, "-o", folder / "custom.model"],
            "decode": [*own, "-o", folder / "runs.gff3"],
            "align": [*own, "--path", "at_rich gc_rich", "-o", folder / "runs.gff3"],
        }.get(command, ["-o", folder / "one.model" if "train" in command else folder])
        return cli(*command.split(), path, *options, code=code).stderr, folder

    return run


every_reader = pytest.mark.parametrize(
    "command",
    ["cpg", "genes", "compare", "decode", "align", "train cpg", "train genome", "train custom"],
)


@every_reader
def test_every_form_gives_the_results_of_the_clean_file(run_on, messy, command):
    def outcome(name):
        messages, folder = run_on(command, messy / name)
        assert ("record 'e0' is empty" in messages) == name.startswith("emptyrec")
        return {name: text for name, text in results(folder).items() if ".json" not in name}

    clean = outcome("clean.fa")
    assert clean
    assert [name for name in SAME.split() if outcome(name) != clean] == []


@every_reader
@pytest.mark.parametrize("name", REFUSED.split())
def test_a_refusal_is_one_line_and_leaves_no_file(run_on, messy, command, name):
    messages, folder = run_on(command, messy / name, code=1)
    assert messages.startswith(f"Error: {messy / name}: ")
    assert messages.count("\n") == 1
    assert not list(folder.iterdir())


@pytest.mark.parametrize("name", ORDINARY.split())
def test_odd_but_valid_files_are_annotated(run_on, messy, cli, validate_gff3, name):
    (messages, genes), (_, islands) = run_on("genes", messy / name), run_on("cpg", messy / name)
    cli("merge", genes / "genes.gff3", islands / "cpg_islands.gff3", "-o", genes / "all.gff3")
    validate_gff3(genes / "all.gff3")
    assert ("\tCDS\t" in (genes / "all.gff3").read_text()) == (name != "alln.fa")
    assert ("Warning" in messages and "every base is N" in messages) == (name == "alln.fa")
    assert (run_on("compare", messy / name)[1] / "hits.tsv").read_text().count("\n") > 1
    for command in "decode", "align":
        validate_gff3(run_on(command, messy / name)[1] / "runs.gff3")


def test_standard_input_may_be_compressed(cli, cli_process, messy, tmp_path):
    cli("genes", messy / "clean.fa", "-o", tmp_path / "file")
    piped = (messy / "z.fa.xz").read_bytes()
    cli_process("genes", "-", "-o", tmp_path / "pipe", input=piped, text=False)
    assert results(tmp_path / "pipe")["genes.gff3"] == results(tmp_path / "file")["genes.gff3"]


@pytest.fixture(scope="module", params=["genes", "cpg"])
def draft(request, examples, cli, tmp_path_factory):
    """A step, and a folder with contigs of uneven lengths and the step's result on them."""
    source = "ecoli.fna.gz" if request.param == "genes" else "human_chr20_part.fna.gz"
    record, chance = read_genome(examples / source).records[0], random.Random(0)
    edges = sorted(chance.sample(range(400_000), 12))
    folder = tmp_path_factory.mktemp("draft")
    contigs = [(f"c{n}", record.letters(*edges[n : n + 2])) for n in range(len(edges) - 1)]
    (folder / "draft.fa").write_text("".join(fasta.format_entry(*contig) for contig in contigs))
    cli(request.param, folder / "draft.fa", "-o", folder / "whole", "--threads", 1)
    return request.param, folder


def shards(cli, draft, folder, total):
    step, source = draft
    words = [step, source / "draft.fa", "--model", source / "whole" / f"{step}.model"]
    for number in range(1, total + 1):
        cli(*words, "--shard", f"{number}/{total}", "-o", folder / f"{number}of{total}")
    return [folder / f"{number}of{total}" for number in range(1, total + 1)]


@pytest.mark.parametrize("total", [1, 3, 14])
def test_shards_gather_into_the_unsharded_result(cli, draft, tmp_path, total):
    cli("gather", *reversed(shards(cli, draft, tmp_path, total)), "-o", tmp_path / "all")
    assert results(tmp_path / "all") == results(draft[1] / "whole")


def test_gather_refuses_an_incomplete_or_mixed_set(cli, draft, tmp_path):
    (first, second), (other,) = shards(cli, draft, tmp_path, 2), shards(cli, draft, tmp_path, 1)
    (second / f"{draft[0]}.model").write_text("another")
    for folders, message in [
        ([first], "each of its 2 shards once"),
        ([first, first], "each of its 2 shards once"),
        ([first, other], "differ in their genome or number"),
        ([first, second], "different models"),
        ([draft[1] / "whole"], "not the report of a run with --shard"),
    ]:
        assert message in cli("gather", *folders, "-o", tmp_path / "all", code=1).stderr
    assert not list((tmp_path / "all").iterdir())


def test_training_apart_gives_the_same_model(cli, draft, tmp_path):
    step, folder = draft
    cli("train", step, folder / "draft.fa", "-o", tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == (folder / "whole" / f"{step}.model").read_bytes()


def test_threads_and_line_width_change_nothing(cli, draft, tmp_path):
    step, folder = draft
    records = read_genome(folder / "draft.fa")
    (tmp_path / "draft.fa").write_text(
        "".join(f">{r.name}\n{r.letters().decode()}\n" for r in records)
    )
    cli(step, tmp_path / "draft.fa", "-o", tmp_path / "out", "--threads", 3)
    assert results(tmp_path / "out") == results(folder / "whole")


def test_record_order_changes_only_the_order(cli, draft, tmp_path):
    step, folder = draft
    records = reversed(read_genome(folder / "draft.fa").records)
    (tmp_path / "r.fa").write_text(
        "".join(fasta.format_entry(r.name, r.letters()) for r in records)
    )
    cli(step, tmp_path / "r.fa", "-o", tmp_path)
    ours, theirs = (next(f.glob("*.gff3")).read_text() for f in (tmp_path, folder / "whole"))
    assert ours.count("\t") > 0
    assert sorted(ours.splitlines()) == sorted(theirs.splitlines())


@pytest.mark.parametrize(
    "words",
    [
        "nothing",
        "cpg clean.fa",
        "cpg missing.fa -o OUT",
        "cpg clean.fa -o clean.fa",
        "cpg clean.fa -o OUT --threads 0",
        "cpg clean.fa -o OUT --shard 1/2",
        "cpg clean.fa -o OUT --model clean.fa --shard 3/2",
        "evaluate - -",
        "index clean.fa -o -",
        "cpg clean.fa -o -",
        "genes clean.fa -o OUT --metagenome --kind eukaryote",
        "export clean.fa clean.fa -o OUT",
        "export clean.fa clean.fa -o OUT --format gtf --locus-tag a_b",
    ],
)
def test_bad_usage_exits_with_2(cli, messy, monkeypatch, tmp_path, words):
    monkeypatch.chdir(messy)
    cli(*[tmp_path / "out" if word == "OUT" else word for word in words.split()], code=2)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("compression", [gzip, lzma])
def test_the_ending_of_an_output_says_what_it_holds(cli, messy, examples, tmp_path, compression):
    def written(name, *words):
        path = tmp_path / f"{name}.{'gz' if compression is gzip else 'xz'}"
        cli(*words, "-o", path)
        return compression.decompress(path.read_bytes()).decode()

    own = messy / "clean.fa", "--model", examples.parent / "gc_content.yaml"
    assert written("runs.gff3", "decode", *own).startswith("##gff-version 3")
    assert written("runs.BED", "decode", *own).startswith("c1\t0\t")
    assert written("runs.bed", "align", *own, "--path", "at_rich").startswith("c1\t0\t22000\tat_")
    assert written("own.yaml", "train", "custom", *own, "--iterations", 1).startswith("states")
    (tmp_path / "track").write_text("c\t0\t5\t2\nc\t5\t9\t2\n")
    assert written("means.bedGraph", "segment", tmp_path / "track") == "c\t0\t9\t2\n"
    (tmp_path / "gene").write_text("c1\t.\tCDS\t336\t2798\t.\t+\t0\tID=a\n")
    assert written("a.gbk", "export", messy / "clean.fa", tmp_path / "gene").startswith("LOCUS")


def test_a_trailing_slash_names_a_folder_of_models(cli, messy, tmp_path):
    cli("train", "genome", messy / "clean.fa", "-o", f"{tmp_path}/models/")
    assert (tmp_path / "models" / "clean.model").is_file()


def test_every_command_has_examples_and_the_common_options(cli):
    names = [[name] for name in program.list_commands(None) if name != "train"]
    names += [["train", name] for name in program.get_command(None, "train").list_commands(None)]
    for name in names:
        text = cli(*name, "--help").stdout
        assert all(part in text for part in ("Examples:", "--threads", "--quiet")), name
    assert "...\n" not in cli("--help").stdout.partition("Commands:")[2]
    assert cli("--version").stdout == f"hmmgenome {__version__}\n"


def test_a_run_ends_by_saying_what_is_where_unless_quiet(cli, messy, tmp_path):
    *_, found, where = cli("genes", messy / "clean.fa", "-o", tmp_path).stderr.splitlines()
    count = results(tmp_path)["genes.json"]["counts"]["genes"]
    assert found.startswith(f"clean: {count} genes")
    assert str(tmp_path) in where
    assert cli("genes", messy / "clean.fa", "-o", tmp_path, "--quiet").output == ""


def test_progress_in_a_log_is_plain_lines(monkeypatch, caplog):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level(logging.INFO):
        assert list(progress.track([500, 1500], "Decoding", 2000, size=int)) == [500, 1500]
    assert caplog.messages == ["Decoding: 500 of 2,000 bases", "Decoding: 2,000 of 2,000 bases"]


def test_progress_on_a_terminal_is_a_bar():
    code = """if True:
        import logging, time
        from hmmgenome.core.progress import track
        logging.basicConfig(level="INFO")
        for _ in track(range(2), "Decoding", 2):
            time.sleep(0.3)"""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([sys.executable, "-c", code], stderr=terminal, check=True)
    os.close(terminal)
    assert b"Decoding: 100%" in os.read(screen, 10_000)
    os.close(screen)
