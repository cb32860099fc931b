"""The kernels against every path, against hmmlearn, and against each other."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from numpy.testing import assert_allclose, assert_array_equal

from hmmgenome.hmm import HMM, Categorical, Gaussian, ImpossibleSequence, Precomputed, Runs
from hmmgenome.hmm.kernels import scaled


@pytest.fixture(params=["scaled", "logarithmic"])
def arithmetic(request, monkeypatch):
    if request.param == "logarithmic":
        monkeypatch.setattr(scaled, "WEAKEST_TRANSITION", 2)


def test_the_worked_example():
    model = HMM(
        start=[0.6, 0.4],
        transitions=[[0.7, 0.3], [0.4, 0.6]],
        emissions=Categorical([[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]),
    )
    best = model.viterbi([0, 1, 2])
    assert np.exp(model.log_likelihood([0, 1, 2])) == pytest.approx(0.03628)
    assert best.states.tolist() == [0, 0, 1]
    assert np.exp(best.log_probability) == pytest.approx(0.01512)
    assert len(model.fit([[0, 1, 2]], max_iterations=10, tolerance=0).history) == 10
    assert model.start.tolist() == [0.6, 0.4]


@pytest.mark.parametrize(
    ("states", "length"), [(1, 4), (2, 1), (2, 7), (3, 6), (5, 4), (7, 3), (8, 3), (9, 3), (17, 3)]
)
@pytest.mark.parametrize("zeros", [0, 0.6])
def test_against_every_path(arithmetic, random, random_model, every_path, states, length, zeros):
    for _ in range(8):
        model = random_model(states, zeros, final=random.integers(states, size=states))
        sequence = random.integers(3, size=length)
        paths, joint = every_path(model, model.emissions.probabilities.T[sequence])
        total = joint.sum()
        assert_allclose(np.exp(model.log_likelihood(sequence)), total)
        assert_allclose(np.exp(model.path_log_probability(sequence, paths[-1])), joint[-1])
        if total == 0:
            for refuses in model.viterbi, model.posteriors, partial(model.best_paths, k=2):
                with pytest.raises(ImpossibleSequence):
                    refuses(sequence)
            continue
        posteriors = np.array([np.bincount(column, joint, states) for column in paths.T]) / total
        assert_allclose(model.posteriors(sequence), posteriors, atol=1e-14)
        both = np.exp(model.forward(sequence) + model.backward(sequence))
        assert_allclose(both / total, posteriors, atol=1e-14)
        best = [model.viterbi(sequence), *model.best_paths(sequence, 6)]
        expected = np.sort(joint[joint > 0])[::-1][:6]
        assert_allclose(np.exp([path.log_probability for path in best]), [joint.max(), *expected])
        for path in best:
            assert_allclose(model.path_log_probability(sequence, path.states), path.log_probability)
        assert len({path.states.tobytes() for path in best[1:]}) == len(expected)
        steps = np.zeros((states, states))
        np.add.at(steps, (paths[:, :-1], paths[:, 1:]), joint[:, None])
        trained, left = model.fit([sequence], 1).model, steps.any(axis=1)
        assert_allclose(trained.transitions[left], steps[left] / steps[left].sum(1, keepdims=True))
        assert_array_equal(trained.transitions[~left], model.transitions[~left])


@pytest.mark.parametrize("states", [2, 6, 12, 40])
def test_against_hmmlearn(random, random_model, states):
    model, lengths = random_model(states), [40_000, 7, 1, 300]
    sequences = [random.integers(3, size=length) for length in lengths]
    column = np.concatenate(sequences)[:, None]
    peer = CategoricalHMM(states, n_iter=1, init_params="", implementation="scaling")
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transitions.copy()
    peer.emissionprob_ = model.emissions.probabilities.copy()
    assert_allclose(model.log_likelihoods(sequences).sum(), peer.score(column, lengths))
    paths = model.viterbi_all(sequences)
    assert_allclose(sum(path.log_probability for path in paths), peer.decode(column, lengths)[0])
    assert_allclose(model.posteriors(sequences[0]), peer.predict_proba(column[:40_000]), atol=1e-12)
    trained = model.fit(sequences, 1).model
    peer.fit(column, lengths)
    assert_allclose(trained.start, peer.startprob_)
    assert_allclose(trained.transitions, peer.transmat_)
    assert_allclose(trained.emissions.probabilities, peer.emissionprob_)


@pytest.mark.parametrize("states", [2, 5, 11])
def test_blocks_change_nothing(arithmetic, random, random_model, small_blocks, states):
    model = random_model(states, 0.4, final=[0, 1], emissions=Precomputed(states))
    model = replace(model, transitions=0.9 * np.eye(states) + 0.1 * model.transitions, final=None)
    sequences = [random.normal(size=(n, states)) for n in [200, 0, 3, 5, 15, 16, 17, 31, 32, 0]]

    def results(model):
        paths = model.viterbi_all(sequences)
        path = np.concatenate([path.states for path in paths])
        runs = Runs.of(path, np.cumsum([len(sequence) for sequence in sequences]))
        return [
            model.log_likelihoods(sequences),
            path,
            [path.log_probability for path in paths],
            model.map_posteriors(sequences, lambda start, block: block),
            model.mean_posteriors(sequences, runs),
            model.best_paths(sequences[0], 3)[2].states,
            model.fit(sequences, 2).model.transitions,
            model.fit(sequences, 2, method="viterbi").model.transitions,
        ]

    whole = results(model)
    small_blocks()
    assert replace(model).graph.block_length == 16
    for expected, found in zip(whole, results(replace(model)), strict=True):
        assert_allclose(found, expected, atol=1e-12)


def test_threads_change_no_byte(random, random_model):
    model = random_model(4)
    for lengths in [150_000], [50_000, *[100] * 1000]:
        sequences = [random.integers(3, size=length) for length in lengths]
        one, three = (model.fit(sequences, 2, threads=threads) for threads in (1, 3))
        assert one.history == three.history
        assert_array_equal(one.model.transitions, three.model.transitions)
        assert_array_equal(one.model.emissions.probabilities, three.model.emissions.probabilities)


def test_a_state_that_falls_far_behind_can_still_win():
    """The first state trails by 10^-2000 before the evidence turns, and cannot be entered again."""
    model = HMM([1, 0], [[0.5, 0.5], [0, 1]], Categorical([[0.99, 0.01], [0.01, 0.99]]))
    sequence = np.repeat([1, 0], [1000, 50_000])
    stay = model.path_log_probability(sequence, np.zeros(len(sequence), int))
    assert stay < model.log_likelihood(sequence) < stay + 1
    assert_allclose(model.posteriors(sequence)[:-20, 0], 1)
    assert not model.viterbi(sequence).states.any()


def test_a_final_state_that_falls_far_behind_is_not_lost():
    model = HMM([0.5, 0.5], np.eye(2), Categorical([[1, 0], [0.1, 0.9]]), final=[1])
    sequence = np.zeros(40_000, int)
    assert model.log_likelihood(sequence) == pytest.approx(np.log(0.5) + 40_000 * np.log(0.1))
    assert model.viterbi(sequence).states.all()
    assert_allclose(model.posteriors(sequence)[:, 1], 1)


def test_tiny_probabilities_stay_possible():
    model = HMM([1, 1e-300], [[1, 1e-300], [1e-300, 1]], Categorical([[1, 0], [1e-300, 1]]))
    assert model.log_likelihood([1, 0, 1]) == pytest.approx(2 * np.log(1e-300))


def test_a_far_outlier_spoils_nothing_around_it(random):
    model = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], Gaussian([0, 10], [1, 1]))
    truth = np.repeat([0, 1, 0, 1], 20)
    values = random.normal(10 * truth)
    values[30] = 1e12
    assert_array_equal(model.viterbi(values).states, truth)
    assert_allclose(model.posteriors(values)[:, 1], truth, atol=1e-6)
    chain = HMM.left_to_right(model.emissions)
    assert chain.log_likelihood([1e4, -1e4]) == pytest.approx(-0.5 * (1e8 + 10_010**2), abs=5)


def test_an_impossible_sequence_is_named(random_model):
    model = random_model(2, emissions=Categorical([[1, 0], [1, 0]]))
    sequences = [[0], [], np.repeat([0, 1, 0], [40_000, 1, 40_000])]
    assert_allclose(model.log_likelihoods(sequences), [0, 0, -np.inf], atol=1e-12)
    for refuses in model.viterbi_all, model.fit:
        with pytest.raises(ImpossibleSequence, match="sequence 2 is impossible"):
            refuses(sequences)


def test_a_long_sequence_needs_no_table():
    model = HMM.uniform(Categorical(np.full((8, 4), 0.25)))
    sequence = np.zeros(5_000_000, np.uint8)
    model.fit([sequence[:10]], 1), model.viterbi(sequence[:10])
    tracemalloc.start()
    try:
        (objective,) = model.fit([sequence], 1, threads=1).history
        model.viterbi(sequence)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert objective == pytest.approx(len(sequence) * np.log(0.25), rel=1e-12)
    assert peak < len(sequence) * 8


def test_work_follows_the_non_zero_transitions():
    chain = HMM.left_to_right(Precomputed(800))
    assert len(chain.graph.incoming.others) <= np.count_nonzero(chain.transitions)


@pytest.mark.parametrize("spread", [30, 100, 300, 3000])
def test_scaling_is_exact_or_gives_way(random, random_model, monkeypatch, spread):
    """Likelihoods of any range, on sparse models, against the same in logarithms."""
    cases = []
    for states in random.integers(2, 12, 150).tolist():
        model = random_model(states, random.random(), [0, 1], Precomputed(states))
        rare = random.random((12, states)) < random.random()
        cases.append((model, -random.exponential(spread, rare.shape) * rare))

    def results():
        scores = [model.log_likelihood(sequence) for model, sequence in cases]
        possible = [case for case, score in zip(cases, scores, strict=True) if score > -np.inf]
        return scores, np.concatenate([model.posteriors(x).ravel() for model, x in possible])

    scores, posteriors = results()
    monkeypatch.setattr(scaled, "WEAKEST_TRANSITION", 2)
    assert_allclose(scores, results()[0], rtol=1e-12, atol=1e-12)
    assert_allclose(posteriors, results()[1], atol=1e-10)
