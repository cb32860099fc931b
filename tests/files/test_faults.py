"""Kills, interrupts, full disks and rivals never leave a partial result or harm an earlier one."""

import errno
import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hmmgenome import DataError
from hmmgenome.formats.output import output_folder

# A real run of the program, whose one command stops in the middle of writing: it says so, then
# waits for a line of input or spins in compiled code that never returns to Python.
PAUSING = """
import sys, click
from pathlib import Path
from hmmgenome.cli import hmmgenome, main
from hmmgenome.formats.output import output_folder

@click.command()
def pause():
    with output_folder(Path(folder)) as outputs:
        outputs.open("a.txt").write(text)
        if text == "spin":
            import hashlib
            print(flush=True)
            hashlib.pbkdf2_hmac("sha512", b"", b"", 2_000_000_000)
        print(flush=True)
        input()
        outputs.open("b.txt").write(text)

folder, text = sys.argv[1:]
hmmgenome.get_command = lambda context, name: pause
sys.argv[1:] = ["pause"]
main()
"""


@pytest.fixture
def paused(tmp_path):
    """Start a run that is half-way through writing to `tmp_path`."""
    runs = []

    def start(text):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        runs.append(subprocess.Popen([sys.executable, "-c", PAUSING, tmp_path, text], **pipes))
        assert runs[-1].stdout.readline() == b"\n"
        return runs[-1]

    yield start
    for run in runs:
        run.kill()
        run.wait()


def finish(run):
    run.communicate(b"\n")
    assert run.returncode == 0


def files(folder, pattern="*"):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.glob(pattern)}


def test_a_kill_keeps_the_earlier_result_and_a_rerun_tidies_up(tmp_path, paused):
    finish(paused("old"))
    run = paused("new")
    run.kill()
    run.wait()
    assert files(tmp_path, "[!.]*") == {"a.txt": b"old", "b.txt": b"old"}
    finish(paused("new"))
    assert files(tmp_path) == {"a.txt": b"new", "b.txt": b"new"}


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_compiled_code_and_leaves_nothing(tmp_path, paused, number, code):
    run = paused("spin")
    time.sleep(0.1)
    run.send_signal(number)
    assert run.communicate(timeout=60)[1].strip() == b"Interrupted."
    assert run.returncode == code
    assert files(tmp_path) == {}


def test_two_runs_at_once_do_not_mix(tmp_path, paused):
    first, second = paused("first"), paused("second")
    finish(second)
    finish(first)
    assert files(tmp_path) == {"a.txt": b"first", "b.txt": b"first"}


def test_an_error_while_writing_publishes_nothing(tmp_path):
    with pytest.raises(OSError, match=str(tmp_path)), output_folder(tmp_path) as outputs:
        outputs.open("a.txt").write("whole")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert files(tmp_path) == {}


@pytest.mark.parametrize("steps", range(6))
def test_a_kill_among_the_renames_never_mixes_two_results(tmp_path, monkeypatch, steps):
    def write(text):
        with output_folder(tmp_path) as outputs:
            for name, content in {"same": "both", "a": text, "b": text, "c": text}.items():
                outputs.open(name).write(content)

    def fatal(function):
        def call(*arguments, **settings):
            if next(calls) == steps:
                raise SystemExit
            function(*arguments, **settings)

        return call

    write("old")
    calls = itertools.count()
    monkeypatch.setattr(os, "replace", fatal(os.replace))
    monkeypatch.setattr(Path, "unlink", fatal(Path.unlink))
    with pytest.raises(SystemExit):
        write("new")
    assert set(files(tmp_path).values()) in ({b"both", b"old"}, {b"both", b"new"})


def test_a_folder_in_the_way_stops_every_file(tmp_path):
    (tmp_path / "b.txt").mkdir()
    with pytest.raises(DataError, match="in the way"), output_folder(tmp_path) as outputs:
        outputs.open("a.txt").write("a")
        outputs.open("b.txt").write("b")
    assert files(tmp_path) == {"b.txt": False}


@pytest.mark.parametrize("command", ["genes", "cpg", "index"])
def test_a_full_disk_keeps_the_earlier_result(tmp_path, cli_process, messy, command):
    output = tmp_path / "genome.fa" if command == "index" else tmp_path
    cli_process(command, messy / "clean.fa", "-o", output)
    before = files(tmp_path)

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

    result = cli_process(command, messy / "ids.fa", "-o", output, code=1, preexec_fn=fill)
    assert f"{tmp_path}: File too large" in result.stderr
    assert files(tmp_path) == before


def test_an_output_folder_that_cannot_be_made(tmp_path, cli, messy):
    (tmp_path / "file").touch()
    result = cli("cpg", messy / "clean.fa", "-o", tmp_path / "file" / "out", code=1)
    assert "file/out: Not a directory" in result.stderr


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_pipe_is_no_crash(tmp_path, cli_process, stream):
    (tmp_path / "a.bed").write_text("c\t0\t9\n")
    (tmp_path / "a.fa").write_text(">a\nACGT\n")
    reader, writer = os.pipe()
    os.close(reader)
    pipes = {"capture_output": False, "stderr": subprocess.PIPE, stream: writer, "cwd": tmp_path}
    if stream == "stdout":
        assert cli_process("evaluate", "a.bed", "a.bed", code=1, **pipes).stderr == ""
    else:
        cli_process("index", "a.fa", "-o", "b.fa", **pipes)
        assert (tmp_path / "b.fa").read_text() == ">a\nACGT\n"
    os.close(writer)


def test_a_redirected_stream_is_written_to_and_not_replaced(tmp_path, cli):
    (tmp_path / "a.bed").write_text("c\t0\t9\n")
    with (tmp_path / "figures").open("w+") as handle:
        cli("evaluate", *[tmp_path / "a.bed"] * 2, "-o", f"/dev/fd/{handle.fileno()}")
        assert "base_f1\t100" in handle.read()


@pytest.mark.parametrize(
    ("words", "start", "message"),
    [
        ("index - -o out.fa", ">name ", "header or comment is longer"),
        ("merge - -o out.gff3", "", "line 1 reaches the limit"),
        ("segment - -o out.gff3", "", "reaches the limit"),
        ("cpg in.fa --model - -o out", "PK", "limit of 512 MB"),
    ],
)
def test_endless_input_is_refused_in_bounded_memory(tmp_path, cli_process, words, start, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    (tmp_path / "in.fa").write_text(">a\nACGT\n")
    endless = ["sh", "-c", 'printf %s "$0"; tr "\\0" x < /dev/zero', start]
    with subprocess.Popen(endless, stdout=subprocess.PIPE) as source:
        settings = {"stdin": source.stdout, "cwd": tmp_path, "preexec_fn": cap, "timeout": 60}
        assert message in cli_process(*words.split(), code=1, **settings).stderr


def test_closed_streams_neither_hang_nor_crash(tmp_path, cli_process, messy):
    output = ["-o", tmp_path / "genome.fa"]
    result = cli_process("index", "-", *output, code=1, preexec_fn=lambda: os.close(0), timeout=60)
    assert "standard input: it is closed" in result.stderr
    cli_process("index", messy / "clean.fa", *output, preexec_fn=lambda: os.close(2))
    assert (tmp_path / "genome.fa.fai").exists()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cds.fna", ["genes", "cds.fna", "-o", "."]),
        ("cds.fna", ["genes", "link.fa", "-o", "."]),
        ("g.fa", ["train", "cpg", "g.fa", "-o", "./g.fa"]),
        ("g.fa", ["index", "g.fa", "-o", "g.fa"]),
    ],
)
def test_an_input_is_never_overwritten(tmp_path, monkeypatch, cli, messy, name, words):
    monkeypatch.chdir(tmp_path)
    shutil.copy(messy / "clean.fa", name)
    Path("link.fa").symlink_to(name)
    before = files(tmp_path)
    assert "input would be overwritten" in cli(*words, code=1).stderr
    assert files(tmp_path) == before


def test_a_redirected_input_is_never_overwritten(tmp_path, cli_process, messy):
    genome = Path(shutil.copy(messy / "clean.fa", tmp_path))
    with genome.open() as handle:
        cli_process("index", "-", "-o", genome, code=1, stdin=handle)
    assert genome.read_bytes() == (messy / "clean.fa").read_bytes()


def test_a_model_may_be_reused_in_its_own_folder(tmp_path, cli, messy):
    cli("genes", messy / "clean.fa", "-o", tmp_path)
    before = files(tmp_path, "*[!n]")
    cli("genes", messy / "clean.fa", "-o", tmp_path, "--model", tmp_path / "genes.model")
    assert files(tmp_path, "*[!n]") == before


def test_genomes_side_by_side_keep_their_own_results_and_warnings(tmp_path, cli, messy):
    names = "emptyrec_mid", "clean", "dup", "alln", "short", "emptyrec_first"
    genomes = [messy / f"{name}.fa" for name in names]

    def results(threads):
        folder = tmp_path / str(threads)
        failure = cli("genes", *genomes, "-o", folder, "--threads", threads, code=1).stderr
        assert "1 of 6 genomes failed: dup" in failure
        return {
            path.relative_to(folder): (
                json.loads(path.read_bytes())["warnings"]
                if path.suffix == ".json"
                else path.read_bytes()
            )
            for path in folder.glob("*/*")
        }

    alone = results(1)
    assert "is empty" in alone[Path("emptyrec_mid/genes.json")][0]
    assert results(3) == alone


def test_one_bad_genome_does_not_cost_the_others(tmp_path, cli, messy):
    genomes = [messy / name for name in ("clean.fa", "dup.fa", "short.fa")]
    assert "1 of 3 genomes failed: dup" in cli("cpg", *genomes, "-o", tmp_path, code=1).stderr
    assert sorted(path.parent.name for path in tmp_path.glob("*/cpg.json")) == ["clean", "short"]
