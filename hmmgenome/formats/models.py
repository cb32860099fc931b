"""Model files: a model's data, with its kind, the format's version and how it was trained."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from hmmgenome.core.archive import MAX_BYTES, Data, pack, unpack
from hmmgenome.core.errors import DataError
from hmmgenome.formats.output import output_path
from hmmgenome.formats.text import PathLike, naming, open_bytes

FORMAT = "hmmgenome model"
VERSION = 1

_USES = {
    "cpg": "a CpG island model: apply it with `hmmgenome cpg --model`",
    "genes": "a gene model: apply it with `hmmgenome genes --model`",
    "genome": "a genome model: apply it with `hmmgenome compare --models`",
    "custom": "a model of your own: apply it with `hmmgenome decode --model`",
}

Model = TypeVar("Model")


class Storable(Protocol):
    def to_data(self) -> Data: ...


class Stored(NamedTuple, Generic[Model]):
    """A model, and the report of its training."""

    model: Model
    report: Data


def model_bytes(kind: str, model: Storable, report: Data | None = None) -> bytes:
    """Return a model file's content. Timings are left out, so that reruns give equal bytes."""
    report = {key: value for key, value in (report or {}).items() if key != "timings"}
    header = {"format": FORMAT, "version": VERSION, "kind": kind}
    return pack(header | {"model": model.to_data(), "report": report})


def write_model(path: PathLike, kind: str, model: Storable, report: Data | None = None) -> None:
    with output_path(Path(path)) as staged:
        staged.write_bytes(model_bytes(kind, model, report))


def read_model(path: PathLike, **builders: Callable[[Data], Model]) -> Stored[Model]:
    """Load a model of an accepted kind, as in `read_model(path, cpg=IslandModel.from_data)`."""
    with naming(path):
        try:
            data = unpack(_read_bytes(path))
            _check_header(data, list(builders))
            return Stored(builders[data["kind"]](data["model"]), _checked_report(data))
        except DataError:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise DataError(f"the model file is damaged ({error!r:.200})") from error


def as_model(given: Model | PathLike, type_: type[Model], kind: str) -> Stored[Model]:
    """Return a model that was given either as itself or as a file."""
    if isinstance(given, str | os.PathLike):
        return read_model(given, **{kind: type_.from_data})  # type: ignore[attr-defined]
    if not isinstance(given, type_):
        raise TypeError(f"expected {type_.__name__} or its file, not {type(given).__name__}")
    return Stored(given, {})


def _read_bytes(path: PathLike) -> bytes:
    with open_bytes(path) as file:
        size = os.fstat(file.fileno()).st_size or MAX_BYTES  # A pipe tells no size.
        content = file.read(size) if size <= MAX_BYTES else b""
        if file.read(1):
            raise DataError(f"the file is larger than a model's limit of {MAX_BYTES >> 20} MB")
        return content


def _checked_report(data: Data) -> Data:
    report = dict(data["report"])
    if not all(isinstance(warning, str) for warning in report.get("warnings", [])):
        raise TypeError("a warning is not text")
    return report


def _check_header(data: Data, kinds: list[str]) -> None:
    if data.get("format") != FORMAT:
        raise DataError("this is not an hmmgenome model file")
    if data["version"] not in range(1, VERSION + 1):
        raise DataError(
            f"the model has format version {data['version']}, and this hmmgenome reads up to "
            f"version {VERSION}; upgrade hmmgenome"
        )
    if (kind := data["kind"]) not in kinds:
        wanted = " or ".join(f"`hmmgenome train {name}`" for name in kinds)
        use = _USES.get(kind, f"a model of the kind '{kind}'")
        raise DataError(f"this is {use}. Here a model from {wanted} is needed")
