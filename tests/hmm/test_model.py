import pickle
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

from hmmgenome import DataError
from hmmgenome.hmm import HMM, Categorical, Precomputed, Runs, Sequences, draw

GOOD = {
    "start": [0.6, 0.4],
    "transitions": [[0.7, 0.3], [0.4, 0.6]],
    "emissions": Categorical([[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]),
    "states": ["healthy", "fever"],
}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": [[0.7, 0.3], [0.4, 0.5]]}, r"row 1 \(state 'fever'\) sum to 0.9"),
        ({"transitions": [[1.5, -0.5], [0, 1]]}, "row 0 .* negative"),
        ({"transitions": [[1], [0.5, 0.5]]}, "rows of equal length"),
        ({"transitions": [[1, 0], [np.nan, 1]]}, r"entry \[1, 0\]"),
        ({"transitions": {"healthy": {"fevr": 1}}}, "did you mean 'fever'"),
        ({"start": [1]}, "2 states need"),
        ({"start": [0.5, 0.6]}, "start probabilities sum to 1.1"),
        ({"states": ["a", "a"]}, "two states are named 'a'"),
        ({"states": ["a"]}, "2 states, but there are 1 names"),
        ({"final": []}, "at least one"),
        ({"final": [2]}, "unknown state"),
        ({"emissions": [[1], [1]]}, "Categorical"),
        ({"emissions": Precomputed(5000)}, "the limit is 4,096"),
    ],
)
def test_a_bad_model_is_refused(change, message):
    with pytest.raises(DataError, match=message):
        HMM(**GOOD | change)


@pytest.mark.parametrize(
    ("sequence", "message"),
    [([0, 3], "position 1 holds 3"), ([-1], "holds -1"), ([0.5], "integers"), ("ACG", "expected")],
)
def test_bad_observations_are_refused(sequence, message):
    with pytest.raises(DataError, match=message):
        HMM(**GOOD).log_likelihood(sequence)


def test_bad_lists_of_sequences_are_refused():
    with pytest.raises(DataError, match="put a single one in a list"):
        HMM(**GOOD).fit([0, 1, 2])
    with pytest.raises(DataError, match="nothing to train on"):
        HMM(**GOOD).fit([[]])
    with pytest.raises(DataError, match="add up to 3"):
        Sequences.from_lengths([0, 1, 2], [5, -2])


def test_a_model_cannot_be_changed():
    start = np.array([0.6, 0.4])
    model = HMM(**GOOD | {"start": start})
    start[0] = 0
    assert model.start[0] == 0.6
    with pytest.raises(FrozenInstanceError):
        model.start = start
    for array in model.start, model.transitions, model.emissions.probabilities:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_transitions_may_be_sparse_or_named():
    dense = [[0, 1], [0.4, 0.6]]
    named = {"healthy": {"fever": 1}, "fever": {"healthy": 0.4, 1: 0.6}}
    for given in scipy.sparse.csr_array(dense), named:
        assert_array_equal(HMM(**GOOD | {"transitions": given}).transitions, dense)


def test_a_used_model_can_go_to_another_process():
    model = HMM(**GOOD)
    score = model.log_likelihood([0, 1])
    assert pickle.loads(pickle.dumps(model)).log_likelihood([0, 1]) == score


def test_an_empty_sequence():
    model = HMM(**GOOD)
    assert model.log_likelihood([]) == model.path_log_probability([], []) == 0
    assert model.viterbi([]).runs().starts.size == model.sample(0).states.size == 0
    assert model.posteriors([]).shape == model.forward([]).shape == (0, 2)


def test_samples_follow_the_paths_that_end_in_a_final_state(random, random_model, every_path):
    model = random_model(3, final=[2])
    paths, joint = every_path(model, np.ones((3, 3)))
    drawn = [model.sample(3, random).states @ [9, 3, 1] for _ in range(2000)]
    assert_allclose(np.bincount(drawn, minlength=len(paths)) / 2000, joint / joint.sum(), atol=0.04)
    with pytest.raises(DataError, match="no path of 2 positions"):
        HMM.left_to_right(model.emissions).sample(2)


def test_posterior_decoding_adds_up_the_states_of_a_label():
    model = replace(HMM.uniform(Precomputed(3)), labels=["one", "two", "two"])
    sequence = np.log([[0.4, 0.3, 0.3], [0.8, 0.1, 0.1], [0.6, 0.2, 0.2]])
    labels = model.posterior_decode(sequence)
    assert labels.tolist() == [1, 0, 0]
    assert_allclose(model.mean_posteriors([sequence], Runs.of(labels)), [0.6, 0.7])


def test_too_many_best_paths_are_refused():
    with pytest.raises(DataError, match="too many"):
        HMM(**GOOD).best_paths(np.zeros(100_000, int), 5000)


def test_names_stay_text_in_a_drawing(need):
    need("dot")
    model = HMM(**GOOD | {"states": ["<b>x</b>", 'a:"b\\N\\'], "final": [1]})
    picture = draw(model).pipe("svg", encoding="utf-8")
    for text in "&lt;b&gt;x&lt;/b&gt;", "a:&quot;b\\N\\", ">0.7<", ">0.3<":
        assert text in picture
