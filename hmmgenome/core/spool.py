"""Bytes that are written once and then read in any order, by any thread."""

import os
import tempfile
import weakref
from functools import lru_cache, partial
from typing import Any

_IN_MEMORY = 32 << 20  # Past this, a file is filled sooner than growing memory is.
_WRITE_SIZE = 1 << 18
_PAGE, _PAGES_KEPT = 1 << 15, 64


class Spool:
    """Holds its bytes in memory while they are few, and in an unnamed temporary file after that."""

    _file: Any

    def __init__(self, content: bytes = b"") -> None:
        self._memory: bytearray | None = bytearray(content)

    def append(self, content: bytes) -> None:
        if self._memory is None:
            self._file.write(content)
            return
        self._memory += content
        if len(self._memory) > _IN_MEMORY:
            self._file = tempfile.TemporaryFile(buffering=_WRITE_SIZE)  # noqa: SIM115
            weakref.finalize(self, self._file.raw.close)  # No flush, which a full disk would fail.
            # Short sequences are mostly read in order, so one call to the system serves many.
            self._page = lru_cache(_PAGES_KEPT)(partial(os.pread, self._file.fileno(), _PAGE))
            self._file.write(self._memory)
            self._memory = None

    def finish(self) -> None:
        if self._memory is None:
            self._file.flush()

    def read(self, offset: int, size: int) -> bytes:
        if self._memory is not None:
            return bytes(memoryview(self._memory)[offset : offset + size])
        within = offset % _PAGE
        if within + size <= _PAGE:
            return self._page(offset - within)[within : within + size]
        return os.pread(self._file.fileno(), size, offset)

    def __reduce__(self) -> tuple[type["Spool"], tuple[bytes | bytearray]]:
        """An open file cannot go to another process, so its content does."""
        if self._memory is not None:
            return Spool, (self._memory,)
        offsets = range(0, self._file.tell(), _WRITE_SIZE)
        return Spool, (b"".join(self.read(offset, _WRITE_SIZE) for offset in offsets),)
