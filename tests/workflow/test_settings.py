"""The configuration and the sample sheet, without running Snakemake."""

import re
import tomllib
from pathlib import Path

import click
import jsonschema
import pytest
import yaml

from hmmgenome.cli import hmmgenome as program
from hmmgenome.core.errors import DataError
from hmmgenome.pipeline.config import gather_config
from hmmgenome.pipeline.plan import Plan
from hmmgenome.pipeline.settings import schema
from hmmgenome.sequence.genetic_code import TABLES

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["a.fa", "b.fna.gz", "refs/a.fasta", "refs/c.gbk", "refs/notes.txt", "m.model"]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(">x\nACGT\n")


def sheet(text, **config):
    Path("samples.tsv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Plan.of({"samples": "samples.tsv"} | config).samples


def test_the_examples_run_until_a_genome_is_named():
    plan = Plan.of(yaml.safe_load((ROOT / "config.yaml").read_text()))
    assert list(plan.samples) == ["ecoli", "human_chr20_part"]
    assert plan.settings["queries"].name == "queries.fa"
    Path("x,y.fa").touch()
    lists = [("a.fa", "a"), ("refs", "ac"), (["b.fna.gz", "refs/"], "bac")]
    lists += [("a.fa, b.fna.gz", "ab"), ("x,y.fa", ["x,y"])]
    for genome, names in lists:
        plan = Plan.of({"genome": genome})
        assert list(plan.samples) == list(names)
        assert "queries" not in plan.settings


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"genomes": "a.fa"}, "unknown key 'genomes'; did you mean 'genome'?"),
        ({"outdri": None}, "unknown key 'outdri'; did you mean 'outdir'?"),
        ({"genes": {"tabel": 4}}, "genes: unknown key 'tabel'; did you mean 'table'?"),
        ({"table": 4}, "did you mean 'table' in the section 'genes'?"),
        ({"genes": {"kind": "yeast"}}, "genes.kind: 'yeast' is not one of auto, prokaryote"),
        ({"genes": {"circular": "maybe"}}, "genes.circular: 'maybe' is not of type 'boolean'"),
        ({"genes": {"table": 7}}, "genes.table: '7' is not one of auto, 1, 2"),
        ({"export": {"locus_tag": "A_1"}}, "export.locus_tag: 'A_1' does not match"),
        ({"genes": "fast"}, "genes: 'fast' is not of type 'object'"),
        ({"annotate": "gene"}, "annotate: 'gene' is not one of cpg, genes"),
        ({"genome": "z.fa"}, "genome: z.fa does not exist"),
        ({"genome": ["a.fa", "refs"]}, "two genomes have the name 'a': a.fa and refs/a.fasta"),
        ({"genes": {"model": "m.model", "adapt": "m.model"}}, "both 'model'"),
        ({"outdir": "out{1}"}, "braces"),
    ],
)
def test_a_bad_setting_is_named(config, message):
    with pytest.raises(DataError, match=re.escape(message)):
        Plan.of(config)


@pytest.mark.parametrize("section", ["genes", "cpg"])
def test_an_input_is_never_among_the_outputs(section):
    model = Path(f"results/a/{section}.model")
    model.parent.mkdir(parents=True)
    model.touch()
    with pytest.raises(DataError, match="would overwrite"):
        Plan.of({"genome": "a.fa", section: {"model": model.absolute()}})
    assert Plan.of({"genome": "b.fna.gz", section: {"model": model}}).samples["b"]


def test_text_from_the_command_line_becomes_options():
    entries = ["genome=[a.fa,b.fna.gz]", "genes.table=4", "genes.circular=true", "annotate=genes"]
    sample = Plan.of(gather_config(None, entries)).samples["b"]
    assert sample.steps == ["genes"]
    assert sample.training("genes").words == ["--circular", "--table", "4"]


def test_a_sheet_sets_options_for_one_genome():
    samples = sheet(
        "name\tgenome\ttable\tcircular\tcpg_model\tannotate\n"
        "one\ta.fa\t4\tFALSE\t\tgenes\n"
        "\tb.fna.gz\t\t\tm.model\n",
        genes={"circular": True},
    )
    assert (samples["one"].steps, samples["b"].steps) == (["genes"], ["cpg", "genes"])
    assert samples["one"].training("genes").words == ["--table", "4"]
    assert samples["b"].training("genes").words == ["--circular"]
    assert not samples["b"].trains("cpg")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffName\tGenome\r\n007\ta.fa\r\n\t\r\n",
        "name\tgenome\r007\ta.fa\r",
        '# my genomes\n\n"genome"\t"name"\t\n"a.fa"\t 007 \t',
    ],
)
def test_a_sheet_as_people_save_it(text):
    assert {name: sample.genome for name, sample in sheet(text).items()} == {"007": Path("a.fa")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\tgenome\ttabel\n", "line 1: unknown column 'tabel'; did you mean 'table'?"),
        ("name,genome\nx,a.fa\n", "line 1: the columns must be separated by tabs"),
        ("name\tgenome\nx\tz.fa\n", "line 2: genome: z.fa does not exist"),
        ("name\tgenome\nx\ta.fa\t4\n", "line 2: '4' stands under no column heading"),
        ("name\tgenome\nx\ta.fa\nx\tb.fna.gz\n", "the name 'x': a.fa and b.fna.gz"),
        ("name\tgenome\n../x\ta.fa\n", "cannot be a folder"),
        ("name\tgenome\nmodels\ta.fa\n", "cannot be a folder"),
        ("name\tgenome\n", "lists no genome"),
        ("name\tgenome\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_sheet_is_named(text, message):
    with pytest.raises(DataError, match=re.escape(message)):
        sheet(text)


@pytest.mark.parametrize(
    ("section", "commands"),
    [
        ("cpg", ["cpg", "train cpg"]),
        ("genes", ["genes", "train genes"]),
        ("genome_model", ["train genome"]),
        ("compare", ["compare"]),
        ("segment", ["segment"]),
        ("export", ["export"]),
        ("evaluate", ["evaluate"]),
        ("custom", ["decode"]),
        ("custom.train", ["train custom"]),
        ("align", ["align"]),
    ],
)
def test_the_workflow_has_every_option_of_a_command(section, commands):
    options = set()
    for name in commands:
        command = program
        for word in name.split():
            command = command.get_command(None, word)
        options |= {max(p.opts, key=len) for p in command.params if isinstance(p, click.Option)}
    rules = schema()
    for key in section.split("."):
        rules = rules["properties"][key]
        rules = rules["additionalProperties"] or rules
    keys = {f"--{key.replace('_', '-')}" for key in rules["properties"]}
    set_by_rules = {"--output", "--threads", "--quiet", "--shard", "--models", "--model", "--json"}
    not_options = {"--reference", "--sequences", "--train", "--draw", "--model"}
    assert keys - not_options == options - set_by_rules


def test_the_schema_is_valid_and_documented():
    jsonschema.Draft202012Validator.check_schema(schema())
    tables = schema()["properties"]["genes"]["properties"]["table"]["enum"]
    assert tables == ["auto", *map(str, TABLES)]
    manual = (ROOT / "docs" / "workflow.md").read_text()
    for key, rules in schema()["properties"].items():
        assert all(f"`{word}`" in manual for word in [key, *rules.get("properties", ())]), key


def test_the_conda_environment_has_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    *packages, pip = yaml.safe_load((ROOT / "envs" / "hmmgenome.yaml").read_text())["dependencies"]
    listed = {line.replace(" ", "").removeprefix("python-") for line in packages + pip["pip"]}
    assert set(project["dependencies"]) <= listed
