"""Arguments and options that several commands share."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from hmmgenome.cli.outputs import inputs
from hmmgenome.formats.output import is_stream

_STANDARD_INPUT = Path("/dev/stdin")


class _Input(click.Path):
    """A path that exists, and that the command's outputs may not replace."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(exists=True, path_type=Path, **settings)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(str(super().convert(value, param, ctx)))
        if str(path) == "-" and _STANDARD_INPUT in inputs():
            self.fail("standard input can be read only once", param, ctx)
        inputs().append(_STANDARD_INPUT if str(path) == "-" else path)
        return path


INPUT_FILE = _Input(dir_okay=False, allow_dash=True)
INPUT_FILE_OR_FOLDER = _Input(allow_dash=True)
INPUT_FOLDER = _Input(file_okay=False)
OUTPUT_FILE = click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path)


Shard = tuple[int, int]
"""Part I of N, counted from 1."""


def _parse_shard(ctx: click.Context, param: click.Parameter, text: str | None) -> Shard | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("expected I/N with I from 1 to N, such as 2/8")
    return int(match[1]), int(match[2])


def _check_folder(ctx: click.Context, param: click.Parameter, path: Path) -> Path:
    if str(path) == "-":
        raise click.BadParameter("several files are written, so name a folder")
    return path


def _model_or_folder(ctx: click.Context, param: click.Parameter, text: str) -> Path:
    if text.endswith(os.sep):
        with suppress(OSError):  # Writing the model will give the cause.
            Path(text).mkdir(parents=True)
    return Path(text)


genome_argument = click.argument("genome", type=INPUT_FILE)
genomes_argument = click.argument(
    "genomes", nargs=-1, required=True, type=INPUT_FILE_OR_FOLDER, metavar="GENOME..."
)
folder_option = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, readable=False, path_type=Path),
    callback=_check_folder,
    metavar="DIR",
    help="The folder for the results.",
)
trained_option = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(readable=False),
    callback=_model_or_folder,
    metavar="MODEL",
    help="The model file; for several genomes, a folder.",
)
model_option = click.option(
    "--model", type=INPUT_FILE, metavar="MODEL", help="Use this model instead of training one."
)
adapt_option = click.option(
    "--adapt", type=INPUT_FILE, metavar="MODEL", help="Start from this model, and tune it."
)
annotation_option = click.option(
    "--annotation", type=INPUT_FILE, metavar="FILE", help="Train from this known annotation."
)
shard_option = click.option(
    "--shard",
    callback=_parse_shard,
    metavar="I/N",
    help="With --model: decode only part I of N. `hmmgenome gather` joins the parts.",
)


def file_option(metavar: str, help: str = "The file to write.", **settings: Any) -> Any:
    """Return `-o` for a command that writes one file."""
    required = "default" not in settings
    return click.option(
        "-o",
        "--output",
        required=required,
        type=OUTPUT_FILE,
        metavar=metavar,
        help=help,
        **settings,
    )


def indexed_file_option(metavar: str) -> Any:
    """Return `-o` for a command that writes a plain file, and its index beside it."""

    def check(ctx: click.Context, param: click.Parameter, path: Path) -> Path:
        if is_stream(path) or path.suffix == ".gz":
            raise click.BadParameter(f"an index goes beside it, so name a plain file: {metavar}")
        return path

    return file_option(metavar, callback=check)
