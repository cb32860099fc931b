"""The letters of a feature that lies in several parts."""

from collections.abc import Iterable

from hmmgenome.sequence.alphabet import reverse_complement_letters
from hmmgenome.sequence.genome import Record


def spliced_letters(record: Record, parts: Iterable[tuple[int, int]], strand: str) -> bytes:
    """Return the parts joined, 5' to 3' in upper case. A part may end beyond the origin."""
    pieces = []
    for start, end in parts:
        pieces.append(record.letters(start, end))
        if end > record.length:
            pieces.append(record.letters(start - record.length, end - record.length))
    letters = b"".join(pieces).upper()
    return reverse_complement_letters(letters) if strand == "-" else letters
