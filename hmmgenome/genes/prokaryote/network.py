"""A small neural network that weighs the evidence for a candidate.

It has its own kernel because a matrix library's rounding depends on the size of the batch, and a
gene's score must not.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.jit import kernel
from hmmgenome.genes.prokaryote.strands import Singles

Inputs = dict[str, ArrayLike]
"""By name: a value for each candidate, or one value for all."""

_BLOCK = 128  # columns at a time; whole blocks give every column the same instructions


@dataclass(frozen=True)
class Network:
    """output = direct . x + output . max(0, hidden x + bias)"""

    inputs: tuple[str, ...]
    direct: Singles  # [input]
    hidden: Singles  # [unit, input]
    bias: Singles  # [unit]
    output: Singles  # [unit]

    def __call__(self, inputs: Inputs, count: int) -> Singles:
        """Score `count` candidates."""
        matrix = np.zeros((len(self.direct), -(-count // _BLOCK) * _BLOCK), np.float32)
        for row, name in zip(matrix, self.inputs, strict=True):
            row[:count] = inputs[name]
        units = np.zeros((len(self.bias), _BLOCK), np.float32)
        result = np.zeros(matrix.shape[1], np.float32)
        _apply(matrix, self.direct, self.hidden, self.bias, self.output, units, result)
        return result[:count]


@kernel
def _apply(
    inputs: Singles,
    direct: Singles,
    hidden: Singles,
    bias: Singles,
    output: Singles,
    units: Singles,
    result: Singles,
) -> None:
    for low in range(0, len(result), _BLOCK):
        total = result[low : low + _BLOCK]
        for unit in range(len(bias)):
            for i in range(_BLOCK):
                units[unit, i] = bias[unit]
        for row in range(len(direct)):
            values = inputs[row, low : low + _BLOCK]
            for i in range(_BLOCK):
                total[i] += direct[row] * values[i]
            for unit in range(len(bias)):
                weight = hidden[unit, row]
                for i in range(_BLOCK):
                    units[unit, i] += weight * values[i]
        for unit in range(len(bias)):
            weight = output[unit]
            for i in range(_BLOCK):
                total[i] += weight * max(units[unit, i], np.float32(0))
