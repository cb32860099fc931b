"""Opening the files that users bring: compressed or not, with any line ends."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, BinaryIO, TextIO, cast

from xopen import xopen

from hmmgenome.core.errors import DataError
from hmmgenome.core.progress import progress

PathLike = str | os.PathLike[str]

MAX_LINE = 10_000_000

_BUFFER = 1 << 16
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def display_name(path: PathLike) -> str:
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is read."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{display_name(path)}: {error}") from None
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise  # Reading fills no disk, so the file is not to blame.
        raise DataError(f"{display_name(path)}: {error.strerror or error}") from error


def open_bytes(path: PathLike) -> BinaryIO:
    """Open a file, or standard input for `-`."""
    if os.fspath(path) != "-":
        return open(path, "rb")
    if sys.stdin is None:
        raise DataError("it is closed")
    return open(0, "rb", closefd=False)


@contextmanager
def open_text(path: PathLike, *, quiet: bool = False) -> Iterator[TextIO]:
    """Open a file, or `-`, as UTF-8. A `DataError` raised inside gains the file's name."""
    task = f"Reading {display_name(path)}"
    with (
        naming(path),
        open_bytes(path) as file,
        # Given a file without its name, xopen goes by the content and not by the ending.
        open(file.fileno(), "rb", closefd=False) as nameless,
        nullcontext(int) if quiet else progress(task, unit="bytes") as advance,
    ):
        stream = io.BufferedReader(_Unpacked(xopen(nameless, "rb", threads=0), advance), _BUFFER)
        _refuse_binary(stream.peek())
        yield _as_text(stream)


def first_text(handle: TextIO) -> str:
    """Return the start of a file from `open_text`, without using it up."""
    return _as_text(io.BytesIO(cast(io.BufferedReader, handle.buffer).peek())).read()


def lines(handle: TextIO) -> Iterator[str]:
    """Yield the lines of a table, without ever holding one that has no end."""
    for number, line in enumerate(iter(partial(handle.readline, MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise DataError(f"line {number} reaches the limit of {MAX_LINE:,} characters")
        yield line


class _Unpacked(io.RawIOBase):
    """Gives one error for damage, where each decompressor has several of its own."""

    def __init__(self, source: Any, advance: Callable[[int], object]) -> None:
        self._source = source
        self._advance = advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._source.readinto(buffer)
        except Exception as error:
            raise DataError(f"the file is truncated or damaged ({error})") from error
        self._advance(size)
        return size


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
