"""The one sequence reader: FASTA, FASTQ, GenBank and EMBL, parsed by Biopython and then checked."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from logging import getLogger
from tempfile import gettempdir
from typing import TYPE_CHECKING, TextIO

from hmmgenome.core.errors import DataError
from hmmgenome.formats import fasta, flatfile
from hmmgenome.formats.letters import clean_letters
from hmmgenome.formats.text import PathLike, display_name, first_text, open_text
from hmmgenome.sequence.genome import Entry, Genome, Piece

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
    try:
        with open_text(path) as handle:
            return build_genome(_parse(handle), display_name(path), circular)
    except OSError as error:
        error.filename = f"{gettempdir()} (TMPDIR, which holds a large genome while it is in use)"
        raise


def read_entries(path: PathLike) -> Iterator[Entry]:
    """Yield the sequences of a file one at a time, in memory that only the longest one sets."""
    with open_text(path, quiet=True) as handle:
        # Mates share a name, and a run's names need not fit in memory.
        yield from build_entries(_parse(handle), display_name(path), not _is_fastq(handle))


def build_genome(raw: Iterable[RawPiece], source: str, circular: bool = False) -> Genome:
    genome = Genome.of(_checked(raw, source, unique=True, circular=circular))
    blocks = (
        r.letters(i, i + fasta.BLOCK) for r in genome for i in range(0, r.length, fasta.BLOCK)
    )
    if not any(block.strip(b"Nn") for block in blocks):
        logger.warning("%s: every base is N, so there is nothing to find", source)
    return genome


def build_entries(raw: Iterable[RawPiece], source: str, unique: bool = True) -> Iterator[Entry]:
    pieces = _checked(raw, source, unique)
    first, rest = next(pieces), []
    for piece in chain(pieces, [first]):  # Any named piece ends the last record.
        if not piece[0]:
            rest.append(piece[1])
            continue
        entry = Entry._make(first)
        yield entry._replace(letters=b"".join([entry.letters, *rest])) if rest else entry
        first, rest = piece, []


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
) -> Iterator[Piece]:
    """Yield the non-empty pieces of valid records. Only the first piece of each has a name."""
    numbers: dict[str, int] = {}
    number = length = empty = 0
    name, description, is_circular = "", "", circular

    def skip_record() -> None:
        nonlocal empty
        empty += 1
        if empty <= _EMPTY_RECORDS_NAMED:
            logger.warning("%s: record '%s' is empty, and is skipped", source, name)

    for title, text in raw:
        if title is not None:
            if number and not length:
                skip_record()
            number, length = number + 1, 0
            name, description = _split_title(title, number)
            is_circular = circular or (bool(description) and _circular(description))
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
        if letters:
            yield "" if length else name, letters, description, is_circular
        length += len(letters)
        if length > MAX_LENGTH:
            raise DataError(f"record '{name}' is longer than the limit of {MAX_LENGTH:,} bases")
    if number and not length:
        skip_record()
    if empty == number:
        raise DataError(f"there is no sequence{': every record is empty' if number else ''}")
    if empty > _EMPTY_RECORDS_NAMED:
        logger.warning("%s: %d empty records were skipped in all", source, empty)


def _split_title(title: str, number: int) -> tuple[str, str]:
    words = title.split(None, 1)
    if not words:
        raise DataError(f"record {number} has no name: its header is empty")
    name = words[0]
    if len(name) > MAX_NAME:
        raise DataError(f"record {number}: its name passes the limit of {MAX_NAME:,} characters")
    if not name.isprintable():
        raise DataError(f"record {number}: its name {name!r} holds a control character")
    return name, words[1].rstrip() if len(words) > 1 else ""


def _circular(description: str) -> bool:
    """Tell whether a header says so, as those of NCBI, Unicycler, Canu and others do."""
    text = description.lower()
    if "circular" not in text:
        return False
    tagged, named = _CIRCULAR_TAG.search(text), _CIRCULAR_WORD.search(text)
    return bool(tagged or (named and not _NOT_A_WHOLE_CIRCLE.search(text)))
