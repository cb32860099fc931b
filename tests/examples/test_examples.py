"""The example programs, and the code in the library's docs."""

import doctest
import re
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(capsys, monkeypatch):
    def output(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return output


def test_fever(run):
    output = run("fever.py")
    assert "0.03628" in output
    assert "0.01512 healthy healthy fever" in output
    assert "transitions: [[0.7, 0.3], [0.4, 0.6]]" in output
    assert "emissions: [[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]" in output


def test_words(run):
    output = run("words.py")
    assert int(re.search(r"recognised (\d+) of 200", output)[1]) >= 195
    assert "pronunciation: tomahto" in output
    ends = re.findall(r"frame (\d+), truly at (\d+)", output)
    assert len(ends) == 3
    assert all(abs(int(found) - int(true)) <= 1 for found, true in ends)


def test_tagger(run, benchmark_data):
    figures = dict(re.findall(r"(.+): (.+)%", run("tagger.py", benchmark_data / "tagging")))
    assert float(figures["known words"]) >= 95
    assert float(figures["overall"]) >= 93.5


@pytest.mark.parametrize("page", ["tutorial.md", "library.md", "own-models.md"])
def test_the_code_in_the_docs_gives_what_they_show(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    code = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S))
    test = doctest.DocTestParser().get_doctest(code, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert attempted
    assert not failed
