"""Viterbi and its list form, in logarithms. Ties go to the lower state."""

import numpy as np

from hmmgenome.core.jit import inline, kernel
from hmmgenome.hmm.kernels.simd import (
    LANES,
    Matrix,
    Vector,
    load,
    load_matrix,
    load_some,
    maximum,
    spread,
    spread_in_pairs,
    spread_integer,
    spread_lane,
    store,
    where_greater,
)


@inline
def _better(top: Vector, pointer: Vector, score: Vector, source: Vector) -> tuple[Vector, Vector]:
    return maximum(top, score), where_greater(score, top, source, pointer)


@inline
def _pair(vector: Vector, matrix: Matrix, lane: int) -> tuple[Vector, Vector]:
    first = spread_lane(vector, lane) + matrix[lane]
    second = spread_lane(vector, lane + 1) + matrix[lane + 1]
    return _better(first, spread_integer(lane), second, spread_integer(lane + 1))


@inline
def _best_step(vector: Vector, matrix: Matrix, states: int) -> tuple[Vector, Vector]:
    """Take the transitions of a lone group, with no wait for memory between steps."""
    if states <= 2:
        top, second = spread_in_pairs(vector, 0) + matrix[0], spread_in_pairs(vector, 1) + matrix[1]
        return _better(top, spread_integer(0), second, spread_integer(1))
    top, pointer = _pair(vector, matrix, 0)
    top, pointer = _better(top, pointer, *_pair(vector, matrix, 2))
    if states > 4:
        top, pointer = _better(top, pointer, *_pair(vector, matrix, 4))
    if states > 6:
        top, pointer = _better(top, pointer, *_pair(vector, matrix, 6))
    return top, pointer


@kernel
def viterbi(
    limits: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    shifts: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    entry: np.ndarray,
    final: np.ndarray,
    mark: int,
    marked: np.ndarray,
    best: np.ndarray,
    pointers: np.ndarray,
    words: np.ndarray,
    path: np.ndarray,
    scores: np.ndarray,
) -> float:
    """Fill `path` and `scores` with each sequence's most probable states and their score.

        best[t, j] = max over i of (best[t - 1, i] + transition[i, j]) + likelihood[t, j]

    `marked` receives the maxima of position `mark`, from which the next block can start.
    They leave out the rows' shifts, whose sum before that position is returned.
    `words` views the 16-bit `pointers` as 64-bit integers.
    """
    states, width = table.shape[1], len(entry)
    matrix, marked_shift = load_matrix(weights), 0.0
    for sequence in range(len(scores)):
        first, end = bounds[sequence], bounds[sequence + 1]
        here, shift, current = 0, 0.0, spread(0.0)
        for t in range(first, end):
            before, here = here, width - here
            row = rows[np.uint64(t)]
            tile = 0
            for group in range(len(limits)):
                j = group * LANES
                top, pointer = spread(-np.inf), spread_integer(0)
                if t == first:
                    top = load(entry, j)
                elif width == LANES:
                    top, pointer = _best_step(current, matrix, states)
                else:
                    while tile < limits[group]:
                        i = others[np.uint64(tile)]
                        score = spread(best[np.uint64(before + i)]) + load(weights, tile * LANES)
                        top, pointer = _better(top, pointer, score, spread_integer(i))
                        tile += 1
                current = top + load_some(table, row * states + j, states - j)
                store(best, here + j, current)
                store(pointers, t * width + j, pointer)
                if t == mark:
                    store(marked, j, top)
                    marked_shift = shift
            shift += shifts[np.uint64(row)]
        state = 0
        for j in range(states):
            if best[here + j] + final[j] > best[here + state] + final[state]:
                state = j
        scores[sequence] = best[here + state] + final[state] + shift
        for t in range(end - 1, first - 1, -1):
            path[np.uint64(t)] = state
            if states <= 4:  # Fetching all four pointers need not wait for the state.
                state = (words[np.uint64(t * 2)] >> state * 16) & 3
            else:
                state = pointers[np.uint64(t * width + state)]
    return marked_shift


@kernel
def extend_lists(
    limits: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    rows: np.ndarray,
    best: np.ndarray,
    following: np.ndarray,
    taken: np.ndarray,
    pointers: np.ndarray,
) -> None:
    """Advance `best[j]`, the scores of the k best paths into j in order, over the positions.

    Each new list merges the lists of the state's sources. A pointer is `source * k + rank`.
    """
    states, k = best.shape
    for t in range(len(rows)):
        for j in range(states):
            for edge in range(limits[j], limits[j + 1]):
                taken[sources[edge]] = 0
            for rank in range(k):
                top, winner = -np.inf, -1
                for edge in range(limits[j], limits[j + 1]):
                    i = sources[edge]
                    if best[i, taken[i]] + weights[edge] > top:
                        top, winner = best[i, taken[i]] + weights[edge], i
                following[j, rank] = top + table[rows[t], j]
                if winner >= 0:
                    pointers[t, j * k + rank] = winner * k + taken[winner]
                    taken[winner] += 1
        for j in range(states):
            for rank in range(k):
                best[j, rank] = following[j, rank]


@kernel
def trace_list(pointers: np.ndarray, last: int, k: int, path: np.ndarray) -> None:
    for t in range(len(path) - 1, -1, -1):
        path[t] = last // k
        last = pointers[t, last]
