"""Arrays for the kernels, in memory that each block hands on to the next.

The system takes large arrays back as they are freed, and paging in new ones for every block would
cost more than the block's arithmetic.
"""

import math
import weakref
from collections import defaultdict, deque

import numpy as np

_CACHE_LINE = 64
_REUSED_BYTES = range(1 << 16, (1 << 21) + 1)
_SPARES_OF_ONE_SIZE = 12

_spares: defaultdict[int, deque[np.ndarray]] = defaultdict(
    lambda: deque(maxlen=_SPARES_OF_ONE_SIZE)
)


def aligned(*shape: int) -> np.ndarray:
    """Return uninitialised floats that start on a cache line, so that no vector straddles two."""
    size = int(math.prod(shape))
    needed = size * np.dtype(float).itemsize
    if needed not in _REUSED_BYTES:
        return _new(needed).view(float).reshape(shape)
    capacity = 1 << (needed - 1).bit_length()
    try:
        memory = _spares[capacity].pop()
    except IndexError:
        memory = _new(capacity)
    # Views of `owner` keep it alive, so the memory is spare only once the last of them is gone.
    owner = np.frombuffer(memory.data, float, size)
    weakref.finalize(owner, _spares[capacity].append, memory)
    return owner.reshape(shape)


def aligned_zeros(*shape: int) -> np.ndarray:
    result = aligned(*shape)
    result.fill(0)
    return result


def _new(size: int) -> np.ndarray:
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    skip = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[skip : skip + size]
