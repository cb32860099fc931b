"""FASTA, read and written in blocks so that a chromosome never has to fit in memory."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from struct import Struct
from typing import TextIO

from hmmgenome.core.errors import DataError

WIDTH = 60
BLOCK = 1 << 16
"""Characters read at a time: few enough to stay in the processor's cache."""
MAX_HEADER = 1_000_000

_COMMENT = re.compile(r"^[ \t]*+(?:[;#].*|//[ \t]*$)", re.MULTILINE)
_HEADER = re.compile(r"^[ \t]*>", re.MULTILINE)
_HEADER_LINE = re.compile(r"(>(?<![^\n]>).*)")  # As "^>.*", which would be tried at every base.
# A line of nothing but bases. With ambiguity codes it must be too long to be a word.
_BASES_ONLY = re.compile(
    r"^[ \t\d]*+(?:(?:[ACGTUN][ \t\d]*+)++|(?:[A-DGHKMNR-Y][-* \t\d]*+){16,}+)$",
    re.MULTILINE | re.IGNORECASE,
)


def parse(handle: TextIO) -> Iterator[tuple[str | None, str]]:
    """Yield (title, raw text). A title of `None` continues the record before it."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    for block in _from_first_header(_blocks(handle)):
        if ";" in block or "#" in block or "/" in block:
            block = _COMMENT.sub("", block)
        # The parser gets all the lines between two headers as one, which spares it a loop.
        continued, *lines = _HEADER_LINE.split(block) if ">" in block else [block]
        if continued:
            yield None, continued
        yield from SimpleFastaParser(filter(None, lines))


def format_entry(name: str, letters: str | bytes, description: str = "") -> str:
    header = f">{name} {description}" if description else f">{name}"
    return f"{header}\n{wrap(letters)}"


def wrap(letters: str | bytes) -> str:
    raw = letters.encode() if isinstance(letters, str) else letters
    count, rest = divmod(len(raw), WIDTH)
    end = (raw[-rest:], b"") if rest else (b"",)
    return b"\n".join(_lines(count, WIDTH).unpack_from(raw) + end).decode()


@lru_cache
def _lines(count: int, width: int) -> Struct:
    return Struct(f"{width}s" * count)


def _blocks(handle: TextIO) -> Iterator[str]:
    """Yield whole lines, except that a very long line of sequence is cut."""
    while block := handle.read(BLOCK):
        rest = handle.readline(MAX_HEADER)
        # Files joined with `cat` keep each one's byte-order mark.
        block = (block + rest).replace("\ufeff", "")
        cut = len(rest) == MAX_HEADER and not rest.endswith("\n")
        if cut and block.startswith((">", ";", "#"), block.rfind("\n") + 1):
            raise DataError(f"a header or comment is longer than {MAX_HEADER:,} characters")
        yield block


def _from_first_header(blocks: Iterator[str]) -> Iterator[str]:
    """Skip any prose before the first header, but never sequence."""
    lines, blank = 0, True
    for block in blocks:
        header = _HEADER.search(block)
        before = block[: header.start()] if header else block
        if bases := _BASES_ONLY.search(before):
            line = lines + before.count("\n", 0, bases.start()) + 1
            raise DataError(
                f"line {line}: record 1 has no header; put a line such as '>name' before its bases"
            )
        if header:
            return chain([block[header.end() - 1 :]], blocks)
        lines, blank = lines + block.count("\n"), blank and not block.strip()
    if blank:
        raise DataError("the file is empty")
    raise DataError("no '>' header line: this is not FASTA, FASTQ, GenBank or EMBL")
