import itertools

import numpy as np
import pytest

from hmmgenome.hmm import HMM, Categorical, graph


def _distributions(random, shape, zeros):
    table = random.random(shape) * (random.random(shape) >= zeros)
    np.put_along_axis(table, random.integers(shape[-1], size=(*shape[:-1], 1)), 0.5, axis=-1)
    return table / table.sum(axis=-1, keepdims=True)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def random_model(random):
    def build(states, zeros=0.0, final=None, emissions=None):
        return HMM(
            _distributions(random, (states,), zeros),
            _distributions(random, (states, states), zeros),
            emissions or Categorical(_distributions(random, (states, 3), zeros / 2)),
            final=final,
        )

    return build


@pytest.fixture
def every_path():
    """Every path and its joint probability, given the likelihoods as positions x states."""

    def enumerate_paths(model, likelihoods):
        length = len(likelihoods)
        paths = np.array(list(itertools.product(range(model.n_states), repeat=length)))
        return paths, (
            model.start[paths[:, 0]]
            * model.transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
            * likelihoods[np.arange(length), paths].prod(axis=1)
            * np.isin(model.states, model.final)[paths[:, -1]]
        )

    return enumerate_paths


@pytest.fixture
def small_blocks(monkeypatch):
    """Calling it makes the models built afterwards work in blocks of 16 positions."""
    return lambda: monkeypatch.setattr(graph, "_MOST_STEPS", 0)
