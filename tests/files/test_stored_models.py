"""Models stored by any release still load and give their results; altered ones do no harm.

scripts/store_models.py writes them. HMMGENOME_FUZZ multiplies the number of alterations.
"""

import json
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from hmmgenome.cli import hmmgenome as program
from hmmgenome.core.archive import pack, unpack
from hmmgenome.formats.models import VERSION

FOLDER = Path(__file__).parent.parent / "data" / "models"
NUMBER = r"(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)"
ROUNDS = 25 * int(os.environ.get("HMMGENOME_FUZZ", 1))

every_model = pytest.mark.parametrize(
    "model", sorted(FOLDER.glob("*/*.model")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)


def apply(model, folder, replacement=None):
    """Run a model's recorded command, and return its outcome and the record."""
    record = json.loads(model.with_suffix(".json").read_text())
    paths = {file.name: file for file in model.parent.iterdir()} | {
        model.name: replacement or model
    }
    words = [str(paths.get(word, word.replace("OUT", str(folder)))) for word in record["command"]]
    return CliRunner().invoke(program, words), record


def test_every_version_and_kind_is_stored():
    assert {path.name for path in FOLDER.iterdir()} == {f"version{n + 1}" for n in range(VERSION)}
    kinds = {unpack(path.read_bytes())["kind"] for path in FOLDER.glob(f"version{VERSION}/*.model")}
    assert kinds == set(program.get_command(None, "train").list_commands(None))


@every_model
def test_a_stored_model_gives_its_recorded_results(model, tmp_path):
    outcome, record = apply(model, tmp_path)
    assert outcome.exit_code == 0, outcome.output
    assert any("\t" in line for line in record["lines"])
    lines = (tmp_path / record["file"]).read_text().splitlines()
    ours, recorded = (re.split(NUMBER, "\n".join(text)) for text in (lines, record["lines"]))
    assert ours[::2] == recorded[::2]
    # Processors round differently, so scores may move in their last digits. Positions may not.
    for value, expected in zip(ours[1::2], recorded[1::2], strict=True):
        slack = 0 if value.isdigit() and expected.isdigit() else 1e-3
        assert float(value) == pytest.approx(float(expected), rel=slack, abs=slack)


def places(node):
    """Yield the container and key of every value in nested data."""
    for key in list(node if isinstance(node, dict) else range(min(len(node), 3))):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def altered(value, chance):
    if not isinstance(value, np.ndarray) or not value.size or chance.random() < 0.1:
        wrong = [None, -1, 0, 3, 10**9, 10**30, 0.5, np.nan, np.inf, "", "x", [], {}, [[1]], True]
        return chance.choice([*wrong, np.ones(2)])
    spoilt = value.astype(float if value.dtype.kind == "f" else np.int64).ravel()
    extremes = [np.nan, np.inf, -np.inf, -1, 1e300] if value.dtype.kind == "f" else [-1, 10**9]
    spoilt[chance.randrange(value.size)] = chance.choice(extremes)
    return chance.choice(
        [
            *(value[:-1], value[..., :-1], value[:0], value.ravel(), value[None], value.T),
            *(np.concatenate([value, value]), np.zeros_like(value), value > 0, value.astype(str)),
            *[spoilt.reshape(value.shape)] * 5,
        ]
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@every_model
def test_an_altered_model_gives_an_error_or_a_result(model, tmp_path):
    chance, faults, refusals = random.Random(model.stem), set(), 0
    for _ in range(ROUNDS):
        data = unpack(model.read_bytes())
        node, key = chance.choice(list(places(data["model"])))
        node[key] = altered(node[key], chance)
        (tmp_path / "altered.model").write_bytes(pack(data))
        outcome, record = apply(model, tmp_path, tmp_path / "altered.model")
        refusals += outcome.exit_code == 1
        if outcome.exception and not isinstance(outcome.exception, SystemExit):
            faults.add(f"{key}: {outcome.exception!r:.100}")
        elif outcome.exit_code and "altered.model: " not in outcome.stderr:
            faults.add(f"{key}: {outcome.stderr}")
        elif not outcome.exit_code and re.search(
            r"\bnan\b", (tmp_path / record["file"]).read_text()
        ):
            faults.add(f"{key}: NaN in the result")
    assert not faults
    assert refusals
