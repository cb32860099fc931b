"""Queries as codes, on a strand that does not depend on which one was given."""

from collections.abc import Sequence

import numpy as np

from hmmgenome.core.jit import kernel
from hmmgenome.hmm import Sequences
from hmmgenome.sequence.alphabet import encode_iupac, reverse_complement_letters

_BYTES = bytes(range(256))
_CODES, _COMPLEMENTS = encode_iupac(_BYTES), encode_iupac(reverse_complement_letters(_BYTES)[::-1])


def oriented(sequences: Sequence[bytes]) -> Sequences:
    """Encode whichever strand sorts first, so that both give the same answer to the last bit."""
    letters = np.frombuffer(b"".join(sequences), np.uint8)
    result = Sequences.from_lengths(np.empty_like(letters), [*map(len, sequences)])
    _encode(letters, result.bounds, result.values)
    return result


@kernel
def _encode(letters: np.ndarray, bounds: np.ndarray, codes: np.ndarray) -> None:
    for s in range(len(bounds) - 1):
        first, last = bounds[s], bounds[s + 1] - 1
        order = np.int64(0)
        for i in range(first, last + 1):
            order = np.int64(_CODES[letters[i]]) - np.int64(_COMPLEMENTS[letters[first + last - i]])
            if order:
                break
        if order <= 0:
            for i in range(first, last + 1):
                codes[np.uint64(i)] = _CODES[letters[np.uint64(i)]]
        else:
            for i in range(first, last + 1):
                codes[np.uint64(i)] = _COMPLEMENTS[letters[np.uint64(first + last - i)]]
