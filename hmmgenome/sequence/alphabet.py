"""Letters and their codes: A, C, G, T are 0 to 3, and any ambiguous base is 4."""

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.runs import marked_runs

Codes = NDArray[np.uint8]

A, C, G, T, AMBIGUOUS = range(5)
GAP_LENGTH = 10
"""This many Ns in a row are an assembly gap."""

_AMBIGUITIES = {
    "N": "ACGT", "R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC",
    "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG",
}  # fmt: skip
IUPAC_LETTERS = "".join(["ACGT", *_AMBIGUITIES]).encode()
IUPAC_CLASSES = tuple(tuple(map("ACGT".index, bases)) for bases in _AMBIGUITIES.values())
"""The bases that each code of `encode_iupac` stands for, from `AMBIGUOUS` on."""

_IUPAC_CODE = bytes(
    IUPAC_LETTERS.index(c) if c in IUPAC_LETTERS else AMBIGUOUS for c in bytes(range(256)).upper()
)
_CODE = bytes(min(code, AMBIGUOUS) for code in _IUPAC_CODE)
_LOWER_CASE = ord("a") - ord("A")
_COMPLEMENT_CODE = bytes.maketrans(bytes([A, C, G, T]), bytes([T, G, C, A]))
_COMPLEMENT = bytes.maketrans(b"ACGTRYKMBDHVacgtrykmbdhv", b"TGCAYRMKVHDBtgcayrmkvhdb")


def encode(letters: bytes) -> Codes:
    """Return the codes of letters of either case, as a read-only array."""
    return np.frombuffer(letters.translate(_CODE), np.uint8)


def encode_iupac(letters: bytes) -> Codes:
    """As `encode`, but only N is `AMBIGUOUS`: each other ambiguity has a higher code of its own."""
    return np.frombuffer(letters.translate(_IUPAC_CODE), np.uint8)


def reverse_complement(codes: Codes) -> Codes:
    """Return the other strand's codes, as a read-only array."""
    return np.frombuffer(codes.tobytes()[::-1].translate(_COMPLEMENT_CODE), np.uint8)


def reverse_complement_letters(letters: bytes) -> bytes:
    return letters[::-1].translate(_COMPLEMENT)


def assembly_gaps(letters: bytes) -> NDArray[np.int64]:
    """Return the (start, end) of each assembly gap, in order."""
    if b"N" not in letters and b"n" not in letters:
        return np.empty((0, 2), np.int64)
    return marked_runs((np.frombuffer(letters, np.uint8) | _LOWER_CASE) == ord("n"), GAP_LENGTH)
