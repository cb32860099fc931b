"""Raw sequence text into IUPAC letters, or the reason that it is not DNA."""

import re
import string

from hmmgenome.core.errors import DataError
from hmmgenome.sequence.alphabet import IUPAC_LETTERS

_BOTH_CASES = IUPAC_LETTERS + IUPAC_LETTERS.lower()
_INVALID = 0
_MEANING = dict(
    # U is RNA's T, and X is how RepeatMasker can write a hard-masked base.
    zip(_BOTH_CASES + b"UuXx", _BOTH_CASES + b"TtNn", strict=True)
)
_TABLE = bytes(_MEANING.get(byte, _INVALID) for byte in range(256))
_LAYOUT = (string.whitespace + string.digits).encode()
_DEBRIS = re.compile("[\xa0\u200b\x1a]")  # What web pages and DOS editors leave behind.

_AMINO_ACIDS_ONLY = re.compile("[EFILPQ]", re.IGNORECASE)
_PROTEIN_SHARE = 0.1  # These six letters make up about a third of a protein.
_SAMPLE = 1000


def clean_letters(text: str, offset: int = 0) -> bytes:
    """Return the bases of `text`, which follows `offset` others in its record."""
    letters = text.encode().translate(_TABLE, _LAYOUT)
    if _INVALID in letters:
        raw = _DEBRIS.sub("", text).encode().translate(None, _LAYOUT)
        letters = raw.translate(_TABLE)
        if (index := letters.find(_INVALID)) >= 0:
            rest = raw[index : index + _SAMPLE].decode(errors="ignore")
            raise DataError(f"{rest[0]!r} at position {offset + index + 1:,} {_cause(rest)}")
    return letters


def _cause(rest: str) -> str:
    """Explain the first character of `rest`."""
    if rest[0] == ">":
        return "is inside the sequence: a header must start its own line (were two files joined?)"
    if len(_AMINO_ACIDS_ONLY.findall(rest)) > max(1, _PROTEIN_SHARE * len(rest)):
        return "is not a base: this looks like protein, and DNA is needed"
    if rest[0] in "-.~":
        return "is an alignment gap: remove the gaps, or write N for each unknown base"
    if rest[0] == "*":
        return "is a padding or stop symbol: remove it, or write N for an unknown base"
    return "is not a base or an IUPAC ambiguity code"
