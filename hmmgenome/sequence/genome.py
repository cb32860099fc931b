"""A genome: named sequences that are parsed once and then read in any order, piece by piece."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from hmmgenome.core.spool import Spool

_LEAST_CAPITALS = 0.1
_CAPITAL_A = ord("A")


class Entry(NamedTuple):
    """A sequence as it arrives: IUPAC letters with their case kept, for soft-masking."""

    name: str
    letters: bytes
    description: str = ""
    circular: bool = False


Piece = tuple[str, bytes, str, bool]
"""The fields of an `Entry`, which is slow to make for a million contigs."""


@dataclass(slots=True, eq=False)  # Not frozen, which is slow for a million contigs.
class Record:
    """One sequence of a genome."""

    name: str
    description: str
    circular: bool
    length: int
    _spool: Spool = field(repr=False)
    _offset: int = field(repr=False)
    soft_masked: bool
    """Whether lower case marks repeats, which it does not in a genome that is nearly all so."""

    def letters(self, start: int = 0, end: int | None = None) -> bytes:
        """Return the letters from `start` to `end`, clipped to the sequence."""
        start = start if start > 0 else 0
        end = self.length if end is None or end > self.length else end
        return self._spool.read(self._offset + start, end - start) if start < end else b""


@dataclass(frozen=True, repr=False)
class Genome:
    """Records in file order. Memory does not grow with their length."""

    records: tuple[Record, ...]

    @classmethod
    def of(cls, entries: Iterable[Piece]) -> "Genome":
        """An entry without a name continues the one before, so a record may arrive in pieces."""
        spool, records, size, capitals = Spool(), [], 0, 0
        for name, letters, description, circular in entries:
            length = len(letters)
            if name:
                records.append(Record(name, description, circular, length, spool, size, True))
            else:
                records[-1].length += length
            spool.append(letters)
            size += length
            if _CAPITAL_A in letters or any(base in letters for base in b"CGT"):
                capitals += length
        spool.finish()
        if capitals <= _LEAST_CAPITALS * size:
            for record in records:
                record.soft_masked = False
        return cls(tuple(records))

    @cached_property
    def length(self) -> int:
        """The total number of bases."""
        return sum(record.length for record in self.records)

    @cached_property
    def longest_first(self) -> list[Record]:
        """The records in an order that does not depend on the file's."""
        by_name = sorted(self.records, key=attrgetter("name"))
        return sorted(by_name, key=attrgetter("length"), reverse=True)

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
