"""The one sequence reader: FASTA, FASTQ, GenBank and EMBL, parsed by Biopython and then checked."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from logging import getLogger
from operator import itemgetter
from typing import TYPE_CHECKING, TextIO

from hmmgenome.core.errors import DataError
from hmmgenome.core.progress import progress
from hmmgenome.formats import fasta, flatfile
from hmmgenome.formats.letters import clean_letters
from hmmgenome.formats.text import PathLike, display_name, first_text, open_text
from hmmgenome.sequence.genome import Entry, Genome

if TYPE_CHECKING:
    from Bio.SeqRecord import SeqRecord

MAX_LENGTH = 2_000_000_000
MAX_RECORDS = 10_000_000
MAX_NAME = 1_000

RawPiece = tuple[str | None, str]
"""A title and unchecked text. A title of `None` continues the record before it."""

_EMPTY_RECORDS_NAMED = 10
_CIRCULAR_TAG = re.compile(r"topology=circular|circular[=:-](true|yes|y)(?![a-z])")
_CIRCULAR_WORD = re.compile(r"(?<!not )(?<!non )(?<![\w-])circular(?![\w=:-])(?! rna)")
_NOT_A_WHOLE_CIRCLE = re.compile("linear|partial|shotgun")

logger = getLogger(__name__)


def read_genome(path: PathLike, *, circular: bool = False) -> Genome:
    """Read every sequence of a file, or of standard input for `-`.

    `circular` marks them all as circular; otherwise each header or record decides.
    """
    with open_text(path) as handle:
        return build_genome(_parse(handle), display_name(path), circular)


def read_entries(path: PathLike) -> Iterator[Entry]:
    """Yield the sequences of a file one at a time, in memory that only the longest one sets."""
    with open_text(path) as handle:
        # Mates share a name, and a run's names need not fit in memory.
        yield from build_entries(_parse(handle), display_name(path), not _is_fastq(handle))


def build_genome(raw: Iterable[RawPiece], source: str, circular: bool = False) -> Genome:
    def pieces() -> Iterator[Entry]:
        unknown = True
        with progress(f"Reading {source}") as advance:
            for _, piece in _checked(raw, source, unique=True, circular=circular):
                unknown = unknown and not piece.letters.strip(b"Nn")
                advance(len(piece.letters))
                yield piece
        if unknown:
            logger.warning("%s: every base is N, so there is nothing to find", source)

    groups = (list(group) for _, group in groupby(pieces(), itemgetter(0)))
    return Genome.of(g[0]._replace(letters=b"".join(p.letters for p in g)) for g in groups)


def build_entries(raw: Iterable[RawPiece], source: str, unique: bool = True) -> Iterator[Entry]:
    for _, group in groupby(_checked(raw, source, unique), itemgetter(0)):
        first, *rest = [piece for _, piece in group]
        yield first._replace(letters=b"".join(p.letters for p in [first, *rest])) if rest else first


def raw_record(record: "SeqRecord", name: str = "") -> RawPiece:
    name = name or flatfile.record_name(record)
    if record.seq is None or not record.seq.defined:
        raise DataError(f"record '{name}' lists no sequence; download the full record, or FASTA")
    description = record.description.removeprefix(name).removeprefix("<unknown description>")
    if topology := record.annotations.get("topology"):
        description += f" [topology={topology}]"
    return f"{name} {description}", str(record.seq)


def _is_fastq(handle: TextIO) -> bool:
    return first_text(handle).lstrip().startswith("@")


def _parse(handle: TextIO) -> Iterator[RawPiece]:
    if _is_fastq(handle):
        return _parse_fastq(handle)
    if format := flatfile.flat_format(handle):
        return map(raw_record, flatfile.parse(handle, format, features=False))
    return fasta.parse(handle)


def _parse_fastq(handle: TextIO) -> Iterator[RawPiece]:
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    for _ in first_text(handle).partition("@")[0].splitlines():
        handle.readline()
    number = 0
    try:
        for title, text, _ in FastqGeneralIterator(handle):
            number += 1
            yield title, text
    except ValueError as error:
        raise DataError(f"FASTQ record {number + 1} is malformed or cut short ({error})") from None


def _checked(
    raw: Iterable[RawPiece], source: str, unique: bool, circular: bool = False
) -> Iterator[tuple[int, Entry]]:
    """Yield the non-empty pieces of valid records, each with its record's number."""
    numbers: dict[str, int] = {}
    number = length = empty = 0
    name = description = ""

    def end_record() -> None:
        nonlocal empty
        empty += 1
        if empty <= _EMPTY_RECORDS_NAMED:
            logger.warning("%s: record '%s' is empty, and is skipped", source, name)

    for title, text in raw:
        if title is not None:
            if number and not length:
                end_record()
            number, length = number + 1, 0
            name, description = _split_title(title, number)
            if unique and numbers.setdefault(name, number) != number:
                raise DataError(
                    f"duplicate name: records {numbers[name]} and {number} are both '{name}'"
                )
            if unique and number > MAX_RECORDS:
                raise DataError(f"more records than the limit of {MAX_RECORDS:,}")
        try:
            letters = clean_letters(text, length)
        except DataError as error:
            raise DataError(f"record '{name}': {error}") from None
        length += len(letters)
        if length > MAX_LENGTH:
            raise DataError(f"record '{name}' is longer than the limit of {MAX_LENGTH:,} bases")
        if letters:
            yield number, Entry(name, letters, description, circular or _circular(description))
    if number and not length:
        end_record()
    if empty == number:
        raise DataError(f"there is no sequence{': every record is empty' if number else ''}")
    if empty > _EMPTY_RECORDS_NAMED:
        logger.warning("%s: %d empty records were skipped in all", source, empty)


def _split_title(title: str, number: int) -> tuple[str, str]:
    words = title.split(None, 1)
    if not words:
        raise DataError(f"record {number} has no name: its header is empty")
    if len(words[0]) > MAX_NAME:
        raise DataError(f"record {number}: its name passes the limit of {MAX_NAME:,} characters")
    if not words[0].isprintable():
        raise DataError(f"record {number}: its name {words[0]!r} holds a control character")
    return words[0], words[1].rstrip() if len(words) > 1 else ""


def _circular(description: str) -> bool:
    """Tell whether a header says so, as those of NCBI, Unicycler, Canu and others do."""
    text = description.lower()
    if "circular" not in text:
        return False
    tagged, named = _CIRCULAR_TAG.search(text), _CIRCULAR_WORD.search(text)
    return bool(tagged or (named and not _NOT_A_WHOLE_CIRCLE.search(text)))
