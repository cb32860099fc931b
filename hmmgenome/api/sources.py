"""Every form in which Python users hold sequence, checked as a file would be."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from hmmgenome.core.errors import DataError
from hmmgenome.formats import fasta, flatfile, sequences
from hmmgenome.formats.text import PathLike
from hmmgenome.sequence.genome import Entry, Genome, Record

if TYPE_CHECKING:
    from Bio.Seq import Seq
    from Bio.SeqRecord import SeqRecord

One: TypeAlias = "str | bytes | Seq | SeqRecord | Record"
Source: TypeAlias = "Genome | PathLike | One | Iterable[One] | Mapping[str, One]"
"""A genome, a file, FASTA text, or sequences: one, several, or a dictionary of them by name."""

_LABEL = "the given sequence"
_FILE_NAME = re.compile(r"[^>\n]*(/|\.\w*[a-z]\w*\Z)")
_LONGEST_PATH = 4096


def as_genome(source: Source, circular: bool = False) -> Genome:
    if isinstance(source, Genome):
        return Genome(tuple(replace(r, circular=True) for r in source)) if circular else source
    if _is_path(source):
        return sequences.read_genome(source, circular=circular)
    return sequences.build_genome(_raw(source), _LABEL, circular)


def as_entries(source: Source) -> Iterator[Entry]:
    if _is_path(source):
        return sequences.read_entries(source)
    return sequences.build_entries(_raw(source), _LABEL)


def _is_path(source: object) -> TypeGuard[PathLike]:
    if isinstance(source, str) and len(source) <= _LONGEST_PATH:
        return source == "-" or bool(_FILE_NAME.match(source)) or os.path.exists(source)
    return isinstance(source, os.PathLike)


def _raw(source: Any) -> Iterator[sequences.RawPiece]:
    from Bio.Seq import MutableSeq, Seq
    from Bio.SeqRecord import SeqRecord

    if isinstance(source, io.IOBase):
        source = source.read()
    if isinstance(source, bytes):
        source = source.decode(errors="backslashreplace")
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith(">"):
        yield from fasta.parse(io.StringIO(source, newline=None))
        return
    if isinstance(source, str | bytes | Seq | MutableSeq | SeqRecord | Record):
        source = [source]
    named = source.items() if isinstance(source, Mapping) else (("", item) for item in source)
    for number, (key, item) in enumerate(named, 1):
        name = str(key)
        if isinstance(item, SeqRecord):
            name = name or flatfile.record_name(item).partition("<unknown")[0]
            yield sequences.raw_record(item, name or f"sequence{number}")
        elif isinstance(item, Record):
            topology = "circular" if item.circular else "linear"
            yield f"{name or item.name} [topology={topology}]", item.letters().decode()
        elif _is_path(item):
            raise DataError(f"{item}: give one file at a time, or a list of sequences")
        elif isinstance(item, str | bytes | Seq | MutableSeq):
            text = item.decode(errors="replace") if isinstance(item, bytes) else str(item)
            yield name or f"sequence{number}", text
        else:
            raise TypeError(f"expected a string, Seq or SeqRecord, not {type(item).__name__}")
