"""The workflow, run for real on small genomes."""

import csv
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
AWKWARD = "my genome's [v2] (final) $HOME"


def contents(folder):
    """Every result but those that hold timings."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {
        str(name): path.read_bytes()
        for path in files
        if (name := path.relative_to(folder)).parts[0] not in ("logs", ".snakemake")
        and path.suffix != ".json"
        and path.name != "report.html"
    }


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def table(path):
    with path.open() as handle:
        return list(csv.DictReader(handle, delimiter="\t"))


def test_lint_is_clean(snakemake):
    assert "good condition" in snakemake("--lint").stdout


def test_a_misspelt_key_stops_the_run(snakemake):
    assert "did you mean 'genome'?" in snakemake("--config", "genom=x.fa", code=1).stdout


def test_the_default_run(snakemake, tmp_path, validate_gff3, need):
    snakemake()
    results = tmp_path / "results"
    ecoli, human = table(results / "summary.tsv")
    assert (ecoli["kind"], ecoli["table"], ecoli["cpg_islands"]) == ("prokaryote", "11", "0")
    assert 4000 < int(ecoli["genes"]) < 4600
    assert human["kind"] == "eukaryote"
    assert int(human["cpg_islands"]) > 20
    calls = [row["call"] for row in table(results / "comparison.tsv")]
    assert calls == ["ecoli", "human_chr20_part", "unknown"]
    validate_gff3(results / "human_chr20_part" / "annotation.gff3")
    command = [need("tabix"), results / "ecoli" / "annotation.gff3.gz", "NC_000913.2:400-500"]
    assert "\tCDS\t337\t2799\t" in subprocess.check_output(command, text=True)

    assert snakemake().jobs == {}
    snakemake("--report", "report.zip")
    names = zipfile.ZipFile(tmp_path / "report.zip").namelist()
    assert sum("/data/raw/" in name and name.endswith("report.html") for name in names) == 2


def test_genomes_can_serve_the_comparison_alone(snakemake, tmp_path, write_genome):
    write_genome(tmp_path / "a.fa")
    (tmp_path / "config.yaml").write_text("genome: a.fa\nqueries: a.fa\nannotate: []\n")
    snakemake()
    [row] = table(tmp_path / "results" / "summary.tsv")
    assert (row["bases"], row["genes"], row["cpg_islands"]) == ("12000", "", "")
    assert table(tmp_path / "results" / "comparison.tsv")[0]["best_model"] == "a"


def test_a_change_reruns_only_what_it_affects(snakemake, tmp_path, write_genome):
    genome = write_genome(tmp_path / "in put" / f"{AWKWARD}.fa")
    write_genome(tmp_path / "queries.fa")
    config = ["--config", "genome=in put", "outdir=out [1]", "queries=queries.fa"]
    snakemake(*config)
    assert (tmp_path / "out [1]" / AWKWARD / "annotation.gff3").exists()
    assert not (tmp_path / "results").exists()
    assert snakemake(*config).jobs == {}

    after = {"merge_annotation", "report_genome", "summary"}
    assert set(snakemake("-n", *config, "genes={table: 4}").jobs) == {
        "train_genes",
        "decode_genes",
        *after,
    }
    assert set(snakemake("-n", *config, "compare={top: 2}").jobs) == {"compare", "summary"}
    write_genome(tmp_path / "in put" / "second.fa", 1)
    assert set(snakemake("-n", *config).jobs.values()) == {1}
    write_genome(genome, 2)
    assert snakemake("-n", *config).jobs["train_genome"] == 2


def test_a_bad_genome_shows_its_cause_and_costs_the_others_nothing(
    cli_process, tmp_path, write_genome
):
    good = write_genome(tmp_path / "good.fa").read_text()
    (tmp_path / "bad.fa").write_text(">x\nACGT\n>x\nACGT\n")
    result = cli_process("run", "bad.fa", "-", "-o", "out", "-q", cwd=tmp_path, input=good, code=1)
    assert "bad.fa" in result.stderr
    assert "'x'" in result.stderr
    assert (tmp_path / "out" / "stdin" / "report.html").exists()
    assert not (tmp_path / "out" / "bad" / "annotation.gff3").exists()
    assert [row["genome"] for row in table(tmp_path / "out" / "summary.tsv")] == ["stdin"]


@pytest.mark.parametrize("batch_size", [1, 10])
def test_the_summary_and_comparison_do_not_wait_for_a_bad_genome(
    snakemake, tmp_path, write_genome, batch_size
):
    def run(*settings, code=0):
        config = "genome=in", "queries=in/a.fa", "annotate=cpg", f"batch_size={batch_size}"
        snakemake("--keep-going", "--config", *config, *settings, code=code)
        [hit], rows = (table(tmp_path / "results" / f"{n}.tsv") for n in ("comparison", "summary"))
        return [row["genome"] for row in rows], hit

    write_genome(tmp_path / "in" / "a.fa")
    bad = write_genome(tmp_path / "in" / "b.fa", 1)
    assert run()[0] == ["a", "b"]
    bad.write_text(">b\nprotein\n")
    genomes, hit = run("compare={top: 1}", code=1)
    assert (genomes, hit["model_1"], hit["runner_up"]) == (["a"], "a", "")
    assert "failed:</b> b." in (tmp_path / "results" / "index.html").read_text()
    bad.unlink()
    assert "model_1" not in run()[1]
    assert "failed" not in (tmp_path / "results" / "index.html").read_text()


def test_shards_and_batches_give_the_same_bytes(snakemake, tmp_path, write_genome, examples):
    write_genome(tmp_path / "a.fa", records=5)
    (tmp_path / "known.gff3").write_text("c0\t.\tCDS\t337\t2799\t.\t+\t0\tID=thrA\n")
    (tmp_path / "samples.tsv").write_text("name\tgenome\treference\na\ta.fa\tknown.gff3\n")
    write_genome(tmp_path / "in" / "b.fa", 1)
    (tmp_path / "settings.yaml").write_text(
        f"genome: in\nqueries: {examples}/queries.fa\n"
        "export: {format: [genbank, gtf], locus_tag: ABC}\n"
        "samples: samples.tsv\n"
    )
    config = ["--configfile", "settings.yaml", "--config"]
    snakemake(*config, "outdir=plain")
    sharded = [*config, "outdir=shards", "shard_size=0.04"]
    assert snakemake(*sharded).jobs["decode_genes_shard"] == 2
    assert snakemake(*sharded).jobs == {}
    assert snakemake("-n", *sharded, "genes={circular: true}").jobs["gather_genes"] == 1
    assert set(snakemake(*config, "outdir=batches", "batch_size=1").jobs) == {
        "batch",
        "compare",
        "summary",
    }
    plain = contents(tmp_path / "plain")
    assert {"a/annotation.gbk", "a/annotation.gtf", "a/accuracy.tsv"} < set(plain)
    assert contents(tmp_path / "shards") == plain
    assert contents(tmp_path / "batches") == plain


def test_a_batch_redoes_only_what_changed(snakemake, tmp_path, write_genome):
    for piece, name in enumerate("abc"):
        write_genome(tmp_path / "in" / f"{name}.fa", piece)
    (tmp_path / "in" / "bad.fa").write_text("")
    config = ["--keep-going", "--config", "genome=in", "batch_size=3"]
    assert "bad.fa" in snakemake(*config, code=1).stdout
    results = tmp_path / "results"
    assert all((results / name / "report.html").exists() for name in "abc")

    before = times(results / "a") | times(results / "models")
    write_genome(tmp_path / "in" / "bad.fa", 4)
    snakemake(*config)
    assert snakemake(*config).jobs == {}
    (results / "b" / "proteins.faa").unlink()
    snakemake(*config)
    assert (results / "b" / "proteins.faa").exists()
    after = times(results)
    assert {path.name for path in before if after[path] != before[path]} <= {".batch.json"}

    (tmp_path / "in" / "c.fa").unlink()  # Too few for new batches, but these keep their own.
    snakemake(*config, "genes={table: 4}")
    assert [row["table"] for row in table(results / "summary.tsv")] == ["4"] * 3


@pytest.mark.parametrize("snakefile", ["Snakefile", "workflow/Snakefile"])
def test_another_workflow_imports_this_one(snakemake, tmp_path, write_genome, snakefile):
    write_genome(tmp_path / "a.fa")
    (tmp_path / "Snakefile").write_text(
        f"""
rule count:
    input: "annotated/a/proteins.faa"
    output: "count.txt"
    shell: "grep -c '>' {{input}} > {{output}}"

module hmmgenome:
    snakefile: "{ROOT}/{snakefile}"
    config: {{"genome": "a.fa", "outdir": "annotated"}}

use rule * from hmmgenome as hmmgenome_*
"""
    )
    assert len(snakemake(snakefile=tmp_path / "Snakefile").jobs) == 3
    assert int((tmp_path / "count.txt").read_text()) > 5


def test_earlier_models_tracks_own_models_and_alignments(cli, cli_process, tmp_path, write_genome):
    write_genome(tmp_path / "a.fa")
    cli(
        "train", "genome", write_genome(tmp_path / "b.fa", 1), "-o", tmp_path / "old/models/b.model"
    )
    rows = [f"chr1\t{i}00\t{i + 1}00\t{i // 100 + i % 3 / 20}\n" for i in range(1, 200)]
    (tmp_path / "depth.bedGraph").write_text("".join(rows))
    (tmp_path / "settings.yaml").write_text(
        f"""
annotate: cpg
models: old
queries: a.fa
compare: {{windows: bed}}
tracks: depth.bedGraph
segment: {{states: 2}}
custom:
  given: {{model: &model {ROOT}/examples/gc_content.yaml, draw: dot}}
  trained: {{model: *model, train: {{iterations: 2}}, method: posterior}}
align:
  halves: {{sequences: a.fa, model: *model, path: at_rich (gc_rich|at_rich)}}
"""
    )
    cli_process("run", "a.fa", "--configfile", "settings.yaml", "-o", "out", cwd=tmp_path)
    out = tmp_path / "out"
    [hit] = table(out / "comparison.tsv")
    assert {hit["best_model"], hit["runner_up"]} == {"a", "b"}
    assert (out / "segments/depth.gff3").read_text().count("mean=") == 2
    assert (out / "alignments/halves.gff3").read_text().count("\nc0\t") == 2
    index = (out / "index.html").read_text()
    for name in [
        "custom/given/a.gff3",
        "custom/trained/a.gff3",
        "custom/given.dot",
        "comparison_windows.bed",
    ]:
        assert (out / name).stat().st_size
        assert f'href="{name}"' in index
    assert (out / "custom/trained/a.model").exists()
    assert not (out / "a" / "genes.gff3").exists()


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_is_completed_by_the_next(cli_process, tmp_path, write_genome, number, code):
    words = ["run", write_genome(tmp_path / "a.fa"), "-o", tmp_path, "--config", "annotate=cpg"]
    command = [sys.executable, "-m", "hmmgenome", *words, "--cores", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        process.send_signal(number)
        assert process.wait(timeout=30) == code
    assert not (tmp_path / "summary.tsv").exists()
    cli_process(*words, env=os.environ | {"XDG_CACHE_HOME": os.devnull})  # Needs no home, either.
    assert table(tmp_path / "summary.tsv")[0]["cpg_islands"] == "0"


def test_the_jobs_of_a_bad_genome_give_its_cause_once(cli_process, tmp_path):
    (tmp_path / "a.fa").touch()
    assert cli_process("run", "a.fa", "-o", "out", cwd=tmp_path, code=1).stderr.count("empty") == 1


def test_an_interrupted_run_starts_nothing_more(tmp_path, write_genome):
    (tmp_path / "bad.fa").touch()
    words = ["run", write_genome(tmp_path / "a.fa"), tmp_path / "bad.fa", "-o", tmp_path / "out"]
    command = [sys.executable, "-m", "hmmgenome", *words, "--queries", words[1], "--cores", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "trained the genome model" in line)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130
    assert not list((tmp_path / "out" / "logs").glob("*-partial.log"))
