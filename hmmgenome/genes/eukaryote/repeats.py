"""Finding a genome's repeats by their frequent words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hmmgenome.core.jit import kernel
from hmmgenome.core.runs import marked_runs
from hmmgenome.core.threads import ordered_map
from hmmgenome.genes.eukaryote.spans import Spans
from hmmgenome.sequence.alphabet import AMBIGUOUS, Codes, encode
from hmmgenome.sequence.genome import Genome
from hmmgenome.sequence.sampling import Window, spread_sample

Hashes = NDArray[np.uint32]
Bits = NDArray[np.uint8]

_SAMPLE, _WINDOW = 32_000_000, 100_000
_WORD = 16
_KEPT = 4  # one word in this many is looked at, chosen by its hash so that copies choose alike
_STRIDE = 61  # a tandem repeat has too few words to be sure of one, so some are chosen by place
_COPIES, _USUAL = 6, 0.75  # frequent: this many times the copies at this quantile of words
_LEAST_BLOCKS = 3
_BLOCK, _SHARE = 64, 0.4  # a block is repeated if this share of its words are frequent


def frequent_words(genome: Genome, threads: int | None) -> Bits:
    """Return a bit for each hash value: whether its words are frequent in the genome."""

    def hashed(window: Window) -> Hashes:
        return _sample_words(encode(window.letters()))[1]

    windows = spread_sample(genome, _SAMPLE, _WINDOW)
    hashes = np.concatenate(list(ordered_map(hashed, windows, threads)))
    words, copies = np.unique(hashes, return_counts=True)
    frequent = np.zeros(8 * (1 + len(hashes) // 8), bool)
    if len(words):
        # A polyploid, or several strains in one file, has copies of everything.
        usual = np.quantile(copies, _USUAL)
        frequent[words[copies >= _COPIES * usual] % len(frequent)] = True
    return np.packbits(frequent, bitorder="little")


def find_repeats(pieces: Sequence[Codes], frequent: Bits, starts: NDArray[np.int64]) -> Spans:
    """Return the repeats of pieces that lie at `starts`, as if each were alone."""
    sampled = list(map(_sample_words, pieces))
    # The pieces' margins have no words, so no run of blocks leads from one to the next.
    firsts = np.cumsum([0, *(len(piece) // _BLOCK + 1 for piece in pieces)])
    blocks = np.concatenate(
        [some + first for (some, _), first in zip(sampled, firsts[:-1], strict=True)]
    )
    hashes = np.concatenate([some for _, some in sampled]) % (8 * len(frequent))
    found = frequent.take(hashes >> 3) >> (hashes & 7) & 1
    repeated = np.bincount(blocks, found - _SHARE) > 0
    repeated[1:-1] |= repeated[:-2] & repeated[2:]
    spans = marked_runs(repeated, _LEAST_BLOCKS)
    owners = firsts.searchsorted(spans[:, :1], "right") - 1
    return starts[owners] + _BLOCK * (spans - firsts[owners])


def _sample_words(codes: Codes) -> tuple[Hashes, Hashes]:
    blocks, hashes = np.empty((2, len(codes) + 1), np.uint32)
    count = _hash_words(codes, blocks, hashes)
    return blocks[:count], hashes[:count].copy()


@kernel
def _hash_words(codes: Codes, blocks: Hashes, hashes: Hashes) -> int:
    """List a sample of the words, each hashed alike on both strands; return their number."""
    forward = reverse = run = count = 0
    for i in range(len(codes)):
        base = codes[i] & 3
        run = run + 1 if codes[i] < AMBIGUOUS else 0
        forward = (forward << 2 | base) & (4**_WORD - 1)
        reverse = reverse >> 2 | (3 - base) << 2 * (_WORD - 1)
        mixed = min(forward, reverse) * 0x1E3779B97F4A7C15
        blocks[count], hashes[count] = (i - _WORD // 2) // _BLOCK, mixed >> 28 & 0xFFFFFFFF
        count += (run >= _WORD) & (((mixed >> 60) % _KEPT == 0) | (i % _STRIDE == 0))
    return count
