"""Opening the files that users bring: compressed or not, with any line ends."""

import io
import lzma
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO, cast

from isal.isal_zlib import error as IsalError
from xopen import xopen

from hmmgenome.core.errors import DataError

PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"

_DAMAGE = (EOFError, IsalError, lzma.LZMAError, zlib.error)


def display_name(path: PathLike) -> str:
    return "standard input" if os.fspath(path) == STANDARD_STREAM else os.fspath(path)


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is read."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{display_name(path)}: {error}") from None
    except (OSError, *_DAMAGE) as error:
        cause = getattr(error, "strerror", None) or f"the file is truncated or damaged ({error})"
        raise DataError(f"{display_name(path)}: {cause}") from error


def open_bytes(path: PathLike) -> BinaryIO:
    """Open a file, or standard input for `-`."""
    return open(0, "rb", closefd=False) if os.fspath(path) == STANDARD_STREAM else open(path, "rb")


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Open a file, or `-`, as UTF-8. A `DataError` raised inside gains the file's name."""
    with (
        naming(path),
        open_bytes(path) as file,
        # Given a file without its name, xopen goes by the content and not by the ending.
        open(file.fileno(), "rb", closefd=False) as nameless,
    ):
        stream = io.BufferedReader(xopen(nameless, "rb", threads=0))  # type: ignore[type-var]
        _refuse_binary(stream.peek())
        yield _as_text(stream)


def first_text(handle: TextIO) -> str:
    """Return the first few thousand characters of a file from `open_text`, without using them."""
    start = cast(io.BufferedReader, handle.buffer).peek()
    return _as_text(io.BytesIO(start)).read()


def _as_text(stream: BinaryIO) -> TextIO:
    return io.TextIOWrapper(stream, "utf-8-sig", "backslashreplace")


def _refuse_binary(start: bytes) -> None:
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) or start[:4].count(0) == 2:
        raise DataError("the file is UTF-16 ('Unicode' on Windows); save it as UTF-8")
    if start.startswith(b"PK\x03\x04"):
        raise DataError("this is a zip archive, Office document or model file, not plain text")
    if start.startswith(b"{\\rtf"):
        raise DataError("this is a rich text (RTF) document; save it as plain text")
    if start[257:262] == b"ustar":
        raise DataError("this is a tar archive; unpack it first")
    if b"\0" in start:
        raise DataError("this is a binary file, not plain text")
