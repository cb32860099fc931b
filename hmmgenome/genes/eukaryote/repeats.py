"""Finding what is repeated in a training sample, so that training does not learn it as genes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.jit import kernel
from hmmgenome.genes.eukaryote.spans import Spans, runs
from hmmgenome.sequence.alphabet import AMBIGUOUS, Codes, encode
from hmmgenome.sequence.sampling import Window

_WORD = 20
_KEPT = 8  # one word in this many is looked at, chosen by its hash so that copies choose alike
_STRIDE = 61
_COPIES = 5  # gene families seldom keep a word in this many members
_BLOCK, _SHORTEST = 256, 2  # a repeat is at least this many blocks...
_SHARE = 0.25  # ...in each of which this share of the words is frequent


def find_repeats(windows: Sequence[Window]) -> list[Spans]:
    """Return the repeated stretches of each window."""
    cells = 1 + sum(window.end - window.start for window in windows)
    hashed = []
    for window in windows:
        codes = encode(window.letters())
        blocks, hashes = np.empty((2, len(codes) + 1), np.uint32)
        count = _hash_words(codes, blocks, hashes)
        hashed.append((blocks[:count].copy(), hashes[:count] % cells))
    words, copies = np.unique(np.concatenate([hashes for _, hashes in hashed]), return_counts=True)
    frequent = np.zeros(cells, bool)
    frequent[words[copies >= _COPIES]] = True
    return [
        _BLOCK * runs(np.bincount(blocks, frequent[hashes] - _SHARE) > 0, _SHORTEST)
        for blocks, hashes in hashed
    ]


@kernel
def _hash_words(codes: Codes, blocks: NDArray[np.uint32], hashes: NDArray[np.uint32]) -> int:
    """List a sample of the words, each hashed alike on both strands; return their number."""
    forward = reverse = run = count = 0
    for i in range(len(codes)):
        base = codes[i] & 3
        run = run + 1 if codes[i] < AMBIGUOUS else 0
        forward = (forward << 2 | base) & (4**_WORD - 1)
        reverse = reverse >> 2 | (3 - base) << 2 * (_WORD - 1)
        mixed = min(forward, reverse) * 0x1E3779B97F4A7C15
        blocks[count], hashes[count] = i // _BLOCK, mixed >> 28 & 0xFFFFFFFF
        # A tandem repeat has too few words to be sure of one by hash, so some are taken by place.
        count += (run >= _WORD) & (((mixed >> 60) % _KEPT == 0) | (i % _STRIDE == 0))
    return count
