from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hmmgenome import DataError
from hmmgenome.hmm import HMM, Categorical

TRUTH = HMM(
    [0.5, 0.5], [[0.95, 0.05], [0.1, 0.9]], Categorical([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]]), "ab"
)
BLANK = HMM.uniform(Categorical(np.full((2, 3), 1 / 3)), "ab")


def assert_close(model, truth, tolerance):
    assert_allclose(model.transitions, truth.transitions, atol=tolerance)
    assert_allclose(model.emissions.probabilities, truth.emissions.probabilities, atol=tolerance)


def test_a_sampled_model_is_recovered():
    guess = replace(BLANK, emissions=Categorical([[0.4, 0.3, 0.3], [0.3, 0.3, 0.4]]))
    result = guess.fit([TRUTH.sample(50_000, seed=1).observations], 500)
    assert result.stop_reason == "converged"
    assert_close(result.model, TRUTH, 0.01)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "viterbi", "pseudocount": 0.5},
        {"pseudocount": 2, "prior_strength": 10},
        {"frozen": ["start", ("emissions", 1), ("transitions", 2)], "pseudocount": 1},
        {"tied": [[0, 3]], "prior_strength": 3},
        {"tied_transitions": [[(0, 0), (1, 1), (2, 2)], [(3, 0), (3, 1)]], "pseudocount": 1},
        {"labels": [[None] * 59 + [2]] * 5},
    ],
)
def test_the_objective_never_falls(random, random_model, options):
    for _ in range(3):
        history = random_model(4).fit(random.integers(3, size=(5, 60)), 25, 0, **options).history
        assert np.diff(history).min() > -1e-9
        assert history[-1] > history[0]


def test_zeros_stay_zero_and_an_unvisited_state_stays_valid():
    model = HMM(
        [1, 0, 0],
        [[0.5, 0.5, 0], [0, 1, 0], [0.2, 0.3, 0.5]],
        Categorical([[0.5, 0.5, 0], [0.2, 0.3, 0.5], [0.1, 0.1, 0.8]]),
    )
    for pseudocount in 1, 0:
        trained = model.fit([[0, 1, 2, 1]], 5, pseudocount=pseudocount).model
        assert not trained.transitions[model.transitions == 0].any()
        assert trained.start[0] == 1
        assert trained.emissions.probabilities[0, 2] == 0
    assert_array_equal(trained.transitions[2], [0.2, 0.3, 0.5])
    assert_array_equal(trained.emissions.probabilities[2], [0.1, 0.1, 0.8])


def test_frozen_and_tied_parameters(random, random_model):
    model, sequences = random_model(4), random.integers(3, size=(5, 60))
    trained = model.fit(
        sequences,
        5,
        frozen=["start", ("emissions", 0), ("transitions", "3")],
        tied=[[1, 2]],
        tied_transitions=[[(0, 0), (1, 1)]],
    ).model
    emissions = trained.emissions.probabilities
    assert_array_equal(trained.start, model.start)
    assert_array_equal(emissions[0], model.emissions.probabilities[0])
    assert_array_equal(trained.transitions[3], model.transitions[3])
    assert_array_equal(emissions[1], emissions[2])
    assert trained.transitions[0, 0] == trained.transitions[1, 1] != model.transitions[0, 0]
    assert not np.allclose(emissions[3], model.emissions.probabilities[3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frozen": ["emission"]}, "cannot freeze"),
        ({"method": "em"}, "unknown method"),
        ({"pseudocount": -1}, "0 or more"),
        ({"tied": [[0, 1], [1, 0]]}, "only one group"),
        ({"tied_transitions": [[(0, 0), (0, 1), (1, 1)]]}, "must match"),
        ({"labels": [["a"]]}, "one label for each position"),
        ({"labels": [["a", "c"]]}, "unknown label 'c'"),
        ({"labels": [np.array([0, 2])]}, "unknown label '2'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(DataError, match=message):
        TRUTH.fit([[0, 1]], **options)


def test_counting_known_states():
    sequences, states = [[0, 0, 1, 2], [2, 2]], ["aaab", "bb"]
    counted = BLANK.count(sequences, states)
    assert_allclose(counted.transitions, [[2 / 3, 1 / 3], [0, 1]])
    assert_allclose(counted.emissions.probabilities, [[2 / 3, 1 / 3, 0], [0, 0, 1]])
    assert_close(BLANK.fit(sequences, 1, labels=states).model, counted, 1e-12)
    smoothed = BLANK.count(sequences, states, pseudocount=1)
    assert_allclose(smoothed.transitions, [[3 / 5, 2 / 5], [1 / 3, 2 / 3]])
    assert_allclose(BLANK.count(sequences, states, tied=["ab"]).emissions.probabilities[1, 2], 0.5)
    tied = BLANK.count(sequences, states, tied_transitions=[["aa", "bb"]])
    assert_allclose(tied.transitions, [[3 / 4, 1 / 4], [1 / 4, 3 / 4]])


def test_counting_refuses_what_the_model_forbids():
    chain = HMM.left_to_right(BLANK.emissions)
    with pytest.raises(DataError, match="from state 1 to state 0"):
        chain.count([[0, 0, 0]], [[0, 1, 0]])
    with pytest.raises(DataError, match="position 1 is unknown"):
        chain.count([[0, 0]], [[0, None]])
    with pytest.raises(DataError, match="start in state 1"):
        chain.count([[0, 0]], [[1, 1]])


def test_a_few_labels_break_the_symmetry(random):
    observations, states = TRUTH.sample(30_000, random)
    labels = np.where(random.random(len(states)) < 0.02, states, -1)
    assert_close(BLANK.fit([observations], 300, labels=[labels]).model, TRUTH, 0.02)


def test_viterbi_training_counts_the_best_paths():
    sequences = [TRUTH.sample(200, seed).observations for seed in range(3)]
    counted = TRUTH.count(sequences, [path.states for path in TRUTH.viterbi_all(sequences)])
    assert_close(TRUTH.fit(sequences, 1, method="viterbi").model, counted, 1e-12)


def test_adaptation_beats_both_the_generic_model_and_a_fresh_one(random):
    tables = random.dirichlet(np.full(40, 2), 2)
    generic = replace(TRUTH, emissions=Categorical(tables))
    new = replace(TRUTH, emissions=Categorical([random.dirichlet(150 * row) for row in tables]))
    little, held_out = ([new.sample(length, random).observations] for length in (300, 50_000))
    adapted = generic.adapt(little, strength=150).model
    rivals = generic, generic.fit(little, pseudocount=1).model
    assert adapted.log_likelihoods(held_out) > max(m.log_likelihoods(held_out) for m in rivals)
    assert_close(generic.adapt(little, strength=1e9).model, generic, 1e-6)
