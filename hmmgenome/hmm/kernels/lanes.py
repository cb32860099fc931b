"""The step of `scaled.forward` with a pair of a model and a sequence in each lane.

Few states or few transitions leave most of a vector of states idle, but fill a vector of such jobs.
The models share their transitions' layout, and a lane takes the next job as it ends one.
"""

import math

import numpy as np

from hmmgenome.core.jit import inline, kernel
from hmmgenome.hmm.kernels.scaled import FAINT, RESCALE_BELOW
from hmmgenome.hmm.kernels.simd import (
    LANES,
    Vector,
    any_greater,
    load,
    load_columns,
    maximum,
    spread,
    store,
    store_matrix,
    where_greater,
)

JOBS = 2 * LANES
"""Two vectors of jobs, `low` and `high`, share the cost of walking the edges."""
JOB, LEFT, NEXT, TABLE, ROW = range(5)
"""The rows of `cursors`: a lane's job, positions left, next position, and offsets in `tables`."""


@inline
def _watch(extremes: tuple[Vector, Vector], predicted: Vector) -> tuple[Vector, Vector]:
    """Keep the largest probability, and the largest that is under `FAINT`."""
    faint = where_greater(spread(FAINT), predicted, predicted, spread(0.0))
    return maximum(extremes[0], predicted), maximum(extremes[1], faint)


@kernel
def forward(
    sources: np.ndarray,
    is_last: np.ndarray,
    final: np.ndarray,
    starts: np.ndarray,
    transitions: np.ndarray,
    tables: np.ndarray,
    rows: np.ndarray,
    jobs: np.ndarray,
    longest: int,
    cursors: np.ndarray,
    weights: np.ndarray,
    filtered: np.ndarray,
    likelihoods: np.ndarray,
    scales: np.ndarray,
    lost: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill `scores[job]`, with NaN where the job must be redone in logarithms.

    A row of `jobs` is a model, and the first and end position of a sequence. Job `longest` has two
    positions or more. Edges are in order of destination, and `is_last` marks the last into each;
    every state has one. `starts`, `transitions` and `tables` have a row per model. The six arrays
    from `cursors` on are zeroed work space with lanes as their last axis; `filtered` holds two
    vectors per state.
    """
    states, width = len(final), tables.shape[2]
    zero = spread(0.0)
    taken = done = here = 0
    for lane in range(JOBS):
        cursors[JOB, lane] = len(jobs)
    while True:
        steps = len(rows)
        for lane in range(JOBS):
            while cursors[LEFT, lane] == 0:
                if cursors[JOB, lane] < len(jobs):
                    ending = 0.0
                    for j in range(states):
                        ending += filtered[here + j * JOBS + lane] * final[j]
                    exact = lost[lane] == 0 and not 0 < ending < FAINT
                    score = scales[lane] + math.log(ending)
                    scores[cursors[JOB, lane]] = score if exact else np.nan
                    done += 1
                if done == len(jobs):
                    return
                # A lane with no job left repeats a long one, so that it reads valid rows.
                job = taken if taken < len(jobs) else longest
                model, first, end = jobs[job, 0], jobs[job, 1], jobs[job, 2]
                cursors[JOB, lane], cursors[TABLE, lane] = taken, model * tables.shape[1] * width
                cursors[NEXT, lane], cursors[LEFT, lane] = first + 1, end - first - 1
                scales[lane] = lost[lane] = 0.0
                for edge in range(len(sources)):
                    weights[edge * JOBS + lane] = transitions[model, edge]
                for j in range(states):
                    emitted = tables[model, rows[first], j]
                    filtered[here + j * JOBS + lane] = starts[model, j] * emitted
                taken += 1
            steps = min(steps, cursors[LEFT, lane])
        for step in range(steps):
            before, here = here, states * JOBS - here
            for lane in range(JOBS):
                row = rows[np.uint64(cursors[NEXT, lane] + step)]
                cursors[ROW, lane] = cursors[TABLE, lane] + row * width
            for j in range(0, width, LANES):
                for half in range(0, JOBS, LANES):
                    columns = load_columns(tables, cursors, ROW * JOBS + half, j)
                    store_matrix(likelihoods, j * JOBS + half, JOBS, columns)
            low, high, at = zero, zero, 0
            low_extremes, high_extremes = (zero, load(lost, 0)), (zero, load(lost, LANES))
            for edge in range(len(sources)):
                source, weight = before + sources[edge] * JOBS, edge * JOBS
                low = low + load(filtered, source) * load(weights, weight)
                high = high + load(filtered, source + LANES) * load(weights, weight + LANES)
                if is_last[edge]:
                    store(filtered, here + at, low * load(likelihoods, at))
                    store(filtered, here + at + LANES, high * load(likelihoods, at + LANES))
                    low_extremes = _watch(low_extremes, low)
                    high_extremes = _watch(high_extremes, high)
                    low, high, at = zero, zero, at + JOBS
            for half in range(0, JOBS, LANES):
                peak, faintest = high_extremes if half else low_extremes
                store(lost, half, faintest)
                if any_greater(spread(RESCALE_BELOW), peak):
                    factor = spread(1.0) / maximum(peak, spread(FAINT))
                    for at in range(here + half, here + states * JOBS, JOBS):
                        store(filtered, at, load(filtered, at) * factor)
                    store(likelihoods, 0, factor)
                    for lane in range(LANES):
                        scales[half + lane] -= math.log(likelihoods[lane])
        for lane in range(JOBS):
            cursors[LEFT, lane] -= steps
            cursors[NEXT, lane] += steps
