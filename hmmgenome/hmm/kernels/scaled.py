"""Forward and backward on scaled probabilities, eight states at a time.

One scale serves all states, so a state far less probable than the best could underflow, and yet
matter later. `forward` therefore reports any predicted probability between 0 and `FAINT`, and the
block is then redone in logarithms. Until that happens the results are exact: likelihoods are raised
to `FLOOR`, which is lost in the rounding of anything above `FAINT`, and `FAINT * FLOOR *
WEAKEST_TRANSITION` is still a normal float, so nothing possible becomes zero.
"""

import math

import numpy as np

from hmmgenome.core.jit import inline, kernel
from hmmgenome.hmm.kernels.simd import (
    LANE_NUMBERS,
    LANES,
    Matrix,
    Vector,
    any_greater,
    largest,
    load,
    load_matrix,
    load_some,
    maximum,
    spread,
    spread_lane,
    store,
    store_some,
    swap_pairs,
    where_greater,
)

FLOOR = 1e-140
WEAKEST_TRANSITION = 1e-45
FAINT = 1e-120
RESCALE_BELOW = 1e-40


@inline
def _pair(vector: Vector, matrix: Matrix, lane: int) -> Vector:
    first = spread_lane(vector, lane) * matrix[lane]
    return first + spread_lane(vector, lane + 1) * matrix[lane + 1]


@inline
def _product(vector: Vector, matrix: Matrix, states: int) -> Vector:
    """Multiply by the transitions of a lone group, with no wait for memory between steps."""
    if states <= 2:
        lane, zero = load(LANE_NUMBERS, 0), spread(0.0)
        staying = where_greater(lane, zero, matrix[1], matrix[0])
        leaving = where_greater(lane, zero, matrix[0], matrix[1])
        return swap_pairs(vector) * leaving + vector * staying
    total = _pair(vector, matrix, 0) + _pair(vector, matrix, 2)
    if states > 4:
        total = total + _pair(vector, matrix, 4)
    if states > 6:
        total = total + _pair(vector, matrix, 6)
    return total


@kernel
def forward(
    limits: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    shifts: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    entry: np.ndarray,
    final: np.ndarray,
    keep: int,
    predicted: np.ndarray,
    filtered: np.ndarray,
    scores: np.ndarray,
) -> float:
    """Fill `scores` with each sequence's log-likelihood.

        predicted[t, j] = sum over i of filtered[t - 1, i] * transition[i, j]
        filtered[t, j] = predicted[t, j] * likelihood[t, j]

    Position t is stored at row `t & keep`. Returns the logarithm of the scale of the last predicted
    row, or NaN if the block must be redone in logarithms.
    """
    states, width = table.shape[1], len(entry)
    zero, faint, matrix = spread(0.0), spread(FAINT), load_matrix(weights)
    last_scale = 0.0
    for sequence in range(len(scores)):
        first = bounds[sequence]
        scale = 0.0
        lost = current = zero
        here = 0
        for t in range(first, bounds[sequence + 1]):
            before, here = here, (t & keep) * width
            row = rows[np.uint64(t)]
            peak = zero
            tile = 0
            for group in range(len(limits)):
                j = group * LANES
                if t == first:
                    total = load(entry, j)
                elif width == LANES:
                    total = _product(current, matrix, states)
                else:
                    total = odd = zero  # Two sums halve the wait for each other's additions.
                    while tile < limits[group]:
                        source = filtered[np.uint64(before + others[np.uint64(tile)])]
                        total = total + spread(source) * load(weights, tile * LANES)
                        source = filtered[np.uint64(before + others[np.uint64(tile + 1)])]
                        odd = odd + spread(source) * load(weights, (tile + 1) * LANES)
                        tile += 2
                    total = total + odd
                store(predicted, here + j, total)
                current = total * load_some(table, row * states + j, states - j)
                store(filtered, here + j, current)
                peak = maximum(peak, total)
                lost = maximum(lost, where_greater(faint, total, total, zero))
            last_scale = scale
            scale += shifts[np.uint64(row)]
            if not any_greater(peak, spread(RESCALE_BELOW)):
                top = max(largest(peak), FAINT)
                scale += math.log(top)
                for j in range(here, here + width, LANES):
                    current = load(filtered, j) / spread(top)
                    store(filtered, j, current)
        ending = 0.0
        for j in range(states):
            ending += filtered[here + j] * final[j]
        if largest(lost) > 0 or 0 < ending < FAINT:
            return np.nan
        scores[sequence] = scale + math.log(ending)
    return last_scale


@kernel
def backward(
    limits: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    predicted: np.ndarray,
    filtered: np.ndarray,
    ratios: np.ndarray,
    posteriors: np.ndarray,
    flows: np.ndarray,
) -> None:
    """Fill `posteriors` backwards from the last row of each sequence, which is given.

        ratio[t, j] = posterior[t, j] / predicted[t, j]
        posterior[t, i] = filtered[t, i] * sum over j of transition[i, j] * ratio[t + 1, j]

    The ratio is the backward variable times the likelihood, on a scale that cannot drift. `flows`
    gathers filtered[t, i] * ratio[t + 1, j]: times its transition, that is an expected count.
    """
    states, width = posteriors.shape[1], len(limits) * LANES
    zero, faint, matrix = spread(0.0), spread(FAINT), load_matrix(weights)
    for sequence in range(len(bounds) - 1):
        last = bounds[sequence + 1] - 1
        here, ratio = 0, zero
        for t in range(last, bounds[sequence] - 1, -1):
            after, here = here, width - here
            tile = 0
            for group in range(len(limits)):
                i = group * LANES
                current = load(filtered, t * width + i)
                inverse = spread(1.0) / maximum(load(predicted, t * width + i), faint)
                if t == last:
                    ratio = load_some(posteriors, t * states + i, states - i) * inverse
                    store(ratios, here + i, ratio)
                    continue
                if width == LANES:
                    total = _product(ratio, matrix, states)
                    for j in range(states):
                        flow = spread(ratios[np.uint64(after + j)]) * current
                        store(flows, j * LANES, load(flows, j * LANES) + flow)
                else:
                    total = odd = zero
                    while tile < limits[group]:
                        at = tile * LANES
                        onward = spread(ratios[np.uint64(after + others[np.uint64(tile)])])
                        total, odd = odd, total + onward * load(weights, at)
                        store(flows, at, load(flows, at) + onward * current)
                        tile += 1
                    total = total + odd
                store_some(posteriors, t * states + i, states - i, total * current)
                ratio = total * (current * inverse)  # The next step waits for one product, not two.
                store(ratios, here + i, ratio)
