"""The step of `scaled.forward` with a pair of a model and a sequence in each lane.

Few states or few transitions leave most of a vector of states idle, but fill a vector of such jobs.
The models share their transitions' layout, and a lane takes the next job as it ends one.
"""

import math

import numpy as np

from hmmgenome.core.jit import kernel
from hmmgenome.hmm.kernels.scaled import FAINT, RESCALE_BELOW
from hmmgenome.hmm.kernels.simd import (
    LANES,
    any_greater,
    load,
    load_columns,
    maximum,
    spread,
    store,
    store_matrix,
    where_greater,
)

JOB, LEFT, NEXT, TABLE, ROW = range(5)
"""The rows of `cursors`: a lane's job, positions left, next position, and offsets in `tables`."""


@kernel
def forward(
    sources: np.ndarray,
    is_last: np.ndarray,
    final: np.ndarray,
    starts: np.ndarray,
    transitions: np.ndarray,
    tables: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    longest: int,
    cursors: np.ndarray,
    weights: np.ndarray,
    filtered: np.ndarray,
    likelihoods: np.ndarray,
    scales: np.ndarray,
    lost: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill `scores[model, sequence]`, with NaN where the job must be redone in logarithms.

    Edges are in order of destination, and `is_last` marks the last into each; every state has one.
    `starts`, `transitions` and `tables` have a row per model. Sequence `longest` has two positions
    or more. The six arrays from `cursors` on are zeroed work space with lanes as their last axis;
    `filtered` holds two vectors per state.
    """
    states, width, sequences = len(final), tables.shape[2], len(bounds) - 1
    zero, faint = spread(0.0), spread(FAINT)
    taken = done = here = 0
    for lane in range(LANES):
        cursors[JOB, lane] = scores.size
    while True:
        steps = len(rows)
        for lane in range(LANES):
            while cursors[LEFT, lane] == 0:
                if cursors[JOB, lane] < scores.size:
                    ending = 0.0
                    for j in range(states):
                        ending += filtered[here + j * LANES + lane] * final[j]
                    exact = lost[lane] == 0 and not 0 < ending < FAINT
                    model, sequence = divmod(cursors[JOB, lane], sequences)
                    scores[model, sequence] = scales[lane] + math.log(ending) if exact else np.nan
                    done += 1
                if done == scores.size:
                    return
                # A lane with no job left repeats a long one, so that it reads valid rows.
                model, sequence = divmod(taken if taken < scores.size else longest, sequences)
                first = bounds[sequence]
                cursors[JOB, lane], cursors[TABLE, lane] = taken, model * tables.shape[1] * width
                cursors[NEXT, lane], cursors[LEFT, lane] = (
                    first + 1,
                    bounds[sequence + 1] - first - 1,
                )
                scales[lane] = lost[lane] = 0.0
                for edge in range(len(sources)):
                    weights[edge * LANES + lane] = transitions[model, edge]
                for j in range(states):
                    emitted = tables[model, rows[first], j]
                    filtered[here + j * LANES + lane] = starts[model, j] * emitted
                taken += 1
            steps = min(steps, cursors[LEFT, lane])
        worst = load(lost, 0)
        for step in range(steps):
            before, here = here, states * LANES - here
            for lane in range(LANES):
                row = rows[np.uint64(cursors[NEXT, lane] + step)]
                cursors[ROW, lane] = cursors[TABLE, lane] + row * width
            for j in range(0, width, LANES):
                store_matrix(likelihoods, j * LANES, load_columns(tables, cursors, ROW * LANES, j))
            peak, total, at = zero, zero, 0
            for edge in range(len(sources)):
                source = load(filtered, before + sources[edge] * LANES)
                total = total + source * load(weights, edge * LANES)
                if is_last[edge]:
                    store(filtered, here + at, total * load(likelihoods, at))
                    peak = maximum(peak, total)
                    worst = maximum(worst, where_greater(faint, total, total, zero))
                    total, at = zero, at + LANES
            if any_greater(spread(RESCALE_BELOW), peak):
                factor = spread(1.0) / maximum(peak, faint)
                for at in range(here, here + states * LANES, LANES):
                    store(filtered, at, load(filtered, at) * factor)
                store(likelihoods, 0, factor)
                for lane in range(LANES):
                    scales[lane] -= math.log(likelihoods[lane])
        store(lost, 0, worst)
        for lane in range(LANES):
            cursors[LEFT, lane] -= steps
            cursors[NEXT, lane] += steps
