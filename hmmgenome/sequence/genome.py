"""A genome: named sequences that are parsed once and then read in any order, piece by piece."""

import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import BinaryIO, NamedTuple

_IN_MEMORY = 128 << 20
_WRITE_SIZE = 1 << 18
_LEAST_CAPITALS = 0.1
_CAPITAL_A = ord("A")


class Entry(NamedTuple):
    """A sequence as it arrives: IUPAC letters with their case kept, for soft-masking."""

    name: str
    letters: bytes
    description: str = ""
    circular: bool = False


class _Spool:
    """Bytes held in memory while they are few, and in an unnamed temporary file after that."""

    def __init__(self) -> None:
        self._memory = bytearray()
        self._file: BinaryIO | None = None
        self._room = _IN_MEMORY

    def append(self, content: bytes) -> None:
        self._memory += content
        if len(self._memory) > self._room:
            self._room = _WRITE_SIZE
            self._spill()

    def finish(self) -> None:
        if self._file:
            self._spill()

    def read(self, offset: int, size: int) -> bytes:
        if self._file:
            return os.pread(self._file.fileno(), size, offset)
        return bytes(memoryview(self._memory)[offset : offset + size])

    def _spill(self) -> None:
        if not self._file:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._file.write(self._memory)
        self._file.flush()
        self._memory.clear()


@dataclass(slots=True, eq=False)  # Not frozen, which is slow for a million contigs.
class Record:
    """One sequence of a genome."""

    name: str
    description: str
    circular: bool
    length: int
    _spool: _Spool = field(repr=False)
    _offset: int = field(repr=False)
    soft_masked: bool
    """Whether lower case marks repeats, which it does not in a genome that is nearly all so."""

    def letters(self, start: int = 0, end: int | None = None) -> bytes:
        """Return the letters from `start` to `end`, clipped to the sequence."""
        start, end = max(start, 0), self.length if end is None else min(end, self.length)
        return self._spool.read(self._offset + start, max(end - start, 0))


@dataclass(frozen=True, repr=False)
class Genome:
    """Records in file order. Memory does not grow with their length."""

    records: tuple[Record, ...]

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Genome":
        """An entry without a name continues the one before, so a record may arrive in pieces."""
        spool, records, size, capitals = _Spool(), [], 0, 0
        for name, letters, description, circular in entries:
            if name:
                records.append(Record(name, description, circular, 0, spool, size, False))
            spool.append(letters)
            records[-1].length += len(letters)
            size += len(letters)
            if _CAPITAL_A in letters or any(base in letters for base in b"CGT"):
                capitals += len(letters)
        spool.finish()
        if capitals > _LEAST_CAPITALS * size:
            for record in records:
                record.soft_masked = True
        return cls(tuple(records))

    @cached_property
    def length(self) -> int:
        """The total number of bases."""
        return sum(record.length for record in self.records)

    @cached_property
    def _by_name(self) -> dict[str, Record]:
        return {record.name: record for record in self.records}

    def __getitem__(self, key: int | str) -> Record:
        """Return a record by its name or its place."""
        return self._by_name[key] if isinstance(key, str) else self.records[key]

    def __repr__(self) -> str:
        return f"<Genome: {self.length:,} bases in {len(self):,} records>"

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    def __len__(self) -> int:
        return len(self.records)
