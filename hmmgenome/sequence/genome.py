"""A genome: named sequences that are parsed once and then read in any order, piece by piece."""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

_IN_MEMORY = 128 << 20


class Entry(NamedTuple):
    """A sequence as it arrives: IUPAC letters with their case kept, for soft-masking."""

    name: str
    letters: bytes
    description: str = ""
    circular: bool = False


class _Spool:
    """Bytes held in memory while they are few, and in an unnamed temporary file after that."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def append(self, content: bytes) -> None:
        self.size += len(content)
        if self.size > _IN_MEMORY:
            self._file.rollover()
        self._file.write(content)

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


@dataclass(frozen=True, slots=True)
class Record:
    """One sequence of a genome."""

    name: str
    description: str
    circular: bool
    length: int
    _spool: _Spool
    _offset: int

    def letters(self, start: int = 0, end: int | None = None) -> bytes:
        """Return the letters from `start` to `end`, clipped to the sequence."""
        start, end = max(start, 0), self.length if end is None else min(end, self.length)
        return self._spool.read(self._offset + start, max(end - start, 0))


@dataclass(frozen=True)
class Genome:
    """Records in file order. Memory does not grow with their length."""

    records: tuple[Record, ...]

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Genome":
        """An entry without a name continues the one before, so a record may arrive in pieces."""
        spool, heads, offsets = _Spool(), [], []
        for name, letters, description, circular in entries:
            if name:
                heads.append((name, description, circular))
                offsets.append(spool.size)
            spool.append(letters)
        spans = zip(heads, pairwise([*offsets, spool.size]), strict=True)
        return cls(tuple(Record(*head, end - start, spool, start) for head, (start, end) in spans))

    @cached_property
    def length(self) -> int:
        """The total number of bases."""
        return sum(record.length for record in self.records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    def __len__(self) -> int:
        return len(self.records)
