"""Drawing paths that end in a final state."""

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.core.jit import kernel
from hmmgenome.hmm.decoding import STATE
from hmmgenome.hmm.emissions.base import Likelihoods, Table
from hmmgenome.hmm.graph import Graph
from hmmgenome.hmm.inference import LogPass


def sample_path(graph: Graph, length: int, random: np.random.Generator) -> np.ndarray:
    """Draw each step weighted by the chance of still ending in a final state after it."""
    path = np.empty(length, STATE)
    if not length:
        return path
    backwards = graph.reversed()
    steps = 1 if graph.final.all() else length
    silence = Likelihoods(Table(np.zeros((1, graph.states))), np.zeros(steps, np.int32))
    can_end = LogPass(backwards, silence, np.array([0, steps]), backwards.log_start).predicted
    first = graph.log_start + can_end[-1]
    if first.max() == -np.inf:
        raise DataError(f"no path of {length} positions ends in a final state")
    path[0] = np.argmax(first + random.gumbel(size=graph.states))
    for start in range(0, length - 1, graph.block_length):
        draws = random.random(min(graph.block_length, length - 1 - start))
        _walk(*backwards.edges, can_end, draws, path[start:])
    return path


@kernel
def _walk(
    limits: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    can_end: np.ndarray,
    draws: np.ndarray,
    path: np.ndarray,
) -> None:
    """`can_end[n, j]` is the log-probability of being in a final state n steps after state j."""
    last = len(can_end) - 1
    for t in range(len(draws)):
        state, steps = path[t], len(path) - 1 - t
        left, total = draws[t], can_end[min(steps, last), state]
        for edge in range(limits[state], limits[state + 1]):
            onward = can_end[min(steps - 1, last), targets[edge]]
            if left >= 0 and onward > -np.inf:
                path[t + 1] = targets[edge]
                left -= np.exp(weights[edge] + onward - total)
