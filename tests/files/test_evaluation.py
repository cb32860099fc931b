"""`hmmgenome evaluate`, on worked examples and beside the independent yardstick."""

import json
import lzma
import random
import subprocess
import sys

import pytest

from hmmgenome import evaluate


def gff3(path, *genes):
    rows = (
        f"c\t.\tCDS\t{start}\t{end}\t.\t{strand}\t0\tID=g{number}\n"
        for number, (strand, *parts) in enumerate(genes)
        for start, end in parts
    )
    path.write_text("##sequence-region c 1 1000\n" + "".join(rows))
    return path


def test_genes(tmp_path, cli):
    known = gff3(
        tmp_path / "known", ("+", (1, 30), (941, 1000)), ("-", (100, 190)), ("+", (200, 290))
    )
    found = gff3(tmp_path / "found", ("+", (941, 1030)), ("-", (100, 160)))
    figures = json.loads(cli("evaluate", found, known, "--json", "--verified-starts", known).stdout)
    assert (figures["stop_sensitivity"], figures["stop_precision"]) == (66.67, 100)
    assert (figures["stop_f1"], figures["exact_f1"]) == (80, 40)
    assert (figures["verified_right"], figures["verified_total"]) == (1, 3)


def test_islands(tmp_path, cli):
    (tmp_path / "found").write_text("c\t0\t60\nc\t50\t100\nc\t200\t300\n")
    (tmp_path / "known").write_text("c\t50\t200\nd\t0\t50\n")
    table = cli("evaluate", tmp_path / "found", tmp_path / "known").stdout
    assert "island_f1\t50\n" in table
    assert "base_f1\t25\n" in table


def test_nothing_found_scores_zero(tmp_path):
    figures = evaluate(gff3(tmp_path / "found"), gff3(tmp_path / "known", ("+", (1, 30))))
    assert figures["stop_f1"] == figures["gene_f1"] == 0


def test_rows_that_cannot_be_scored_are_refused(tmp_path, cli):
    (tmp_path / "found").write_text("c\tSNAP\tEsngl\t1\t30\t5.1\t+\t.\tc-snap.1\n")
    known = gff3(tmp_path / "known", ("+", (1, 30)))
    assert "none of its rows" in cli("evaluate", tmp_path / "found", known, code=1).stderr


@pytest.mark.parametrize(
    ("reference", "message"),
    [("c\t0\t9\n", "holds genes, but"), ("d\t0\t9\n", "match none"), ("", "no CDS")],
)
def test_files_that_cannot_be_compared(tmp_path, cli, reference, message):
    (tmp_path / "known").write_text(reference)
    found = gff3(tmp_path / "found", ("+", (1, 30)))
    assert message in cli("evaluate", found, tmp_path / "known", code=1).stderr


def agrees(benchmark_data, measure, *files):
    command = [sys.executable, benchmark_data.parent / "score.py", measure, *files]
    expected = json.loads(subprocess.check_output(command))
    expected.pop("truth_touched", None)
    return expected.items() <= evaluate(*files).items()


@pytest.mark.parametrize(
    "name", ["prokaryotes/hsalinarum_r1", "prokaryotes/wolbachia_wri", "eukaryotes/celegans"]
)
def test_genes_agree_with_the_yardstick(benchmark_data, tmp_path, name):
    reference, chance, rows = benchmark_data / name / "genes.gff3.xz", random.Random(0), []
    for row in lzma.decompress(reference.read_bytes()).decode().splitlines(True):
        columns = row.split("\t")
        if columns[2:3] == ["CDS"] and chance.random() < 0.1:
            columns[3] = str(min(int(columns[3]) + 3, int(columns[4])))
        rows += ["\t".join(columns)] if columns[2:3] != ["CDS"] or chance.random() < 0.95 else []
    (tmp_path / "found.gff3").write_text("".join(rows))
    assert agrees(benchmark_data, name.split("s/")[0], tmp_path / "found.gff3", reference)


def test_islands_agree_with_the_yardstick(benchmark_data):
    folder = benchmark_data / "cpg" / "hsapiens"
    assert agrees(benchmark_data, "islands", folder / "ucsc_cpg.bed", folder / "h3k4me3_h1.bed")
