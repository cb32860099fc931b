from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hmmgenome import DataError
from hmmgenome.hmm import HMM, Categorical, Gaussian, Markov, Recogniser, recognise


def one_by_one(models, sequences):
    return np.transpose([model.log_likelihoods(sequences) for model in models.values()])


@pytest.mark.parametrize(("states", "count"), [(1, 2), (3, 1), (7, 11), (13, 3), (20, 2)])
@pytest.mark.parametrize("lengths", [[1, 1, 1], [3000], [5, 0, 1, 150, 2, 400, *range(40)]])
def test_lanes_agree_with_the_plain_forward_pass(random, random_model, states, count, lengths):
    shape, models = random_model(states, 0.8, final=range(0, states, 2)), {}
    for name in range(count):
        transitions = shape.transitions * (0.1 + random.random((states, states)))
        models[str(name)] = replace(
            shape,
            transitions=transitions / transitions.sum(axis=1, keepdims=True),
            emissions=Markov(random.dirichlet(np.ones(3), (states, 9)), [(0, 1)]),
        )
    models["another shape"] = random_model(2, emissions=Categorical(np.eye(2, 4)))
    sequences = [random.integers(4, size=length) for length in lengths]
    scores = recognise(models, sequences, threads=1).log_likelihoods
    assert_allclose(scores, one_by_one(models, sequences), rtol=1e-12)
    assert_array_equal(scores, recognise(models, sequences, threads=3).log_likelihoods)
    among = random.random(scores.shape) < 0.5
    chosen = Recogniser(models)(sequences, among=among).log_likelihoods
    assert_allclose(chosen, np.where(among, scores, -np.inf), rtol=1e-12)


def test_lanes_lose_no_state_that_falls_far_behind():
    models = {"only": HMM([0.5, 0.5], np.eye(2), Categorical([[1, 0], [0.1, 0.9]]), final=[1])}
    lengths = np.arange(10, 1000, 50)
    scores = recognise(models, [np.zeros(length, int) for length in lengths]).log_likelihoods
    assert_allclose(scores[:, 0], np.log(0.5) + lengths * np.log(0.1))


def test_posteriors_priors_and_sequences_that_nothing_explains():
    models = {
        "fair": HMM.uniform(Categorical([[0.5, 0.5, 0]])),
        "loaded": HMM.uniform(Categorical([[0.75, 0.25, 0]])),
    }
    result = recognise(models, [[0], [1], [2]])
    assert result.best == ["loaded", "fair", None]
    assert_allclose(result.posteriors, [[0.4, 0.6], [2 / 3, 1 / 3], [0, 0]])
    assert recognise(models, [[0]], {"fair": 0.9, "loaded": 0.1}).best == ["fair"]
    assert recognise(models, []).best == []
    with pytest.raises(DataError, match="one prior for each"):
        recognise(models, [[0]], {"fair": 1})


def test_any_family_can_be_recognised():
    rising, falling = (HMM.left_to_right(Gaussian(means, [1, 1])) for means in ([0, 5], [5, 0]))
    result = recognise({"up": rising, "down": falling}, [[5.0, 4, 0], [0, 0, 6]])
    assert result.best == ["down", "up"]
