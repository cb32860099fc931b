"""A command's outputs, none of which may replace one of its inputs."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TextIO

import click

from hmmgenome.formats import output


def inputs() -> list[Path]:
    """Return the running command's input paths. Add to it any file found in a folder."""
    return click.get_current_context().meta.setdefault("inputs", [])


def output_folder(folder: Path) -> AbstractContextManager[output.Outputs]:
    return output.output_folder(folder, inputs())


def output_path(path: Path) -> AbstractContextManager[Path]:
    return output.output_path(path, inputs())


def output_text(path: Path) -> AbstractContextManager[TextIO]:
    return output.output_text(path, inputs())
