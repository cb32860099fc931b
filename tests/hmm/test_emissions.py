from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM, GaussianHMM
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from hmmgenome import DataError
from hmmgenome.core.archive import pack, unpack
from hmmgenome.hmm import (
    HMM,
    Categorical,
    Combined,
    Emissions,
    FullGaussian,
    Gaussian,
    Likelihoods,
    Markov,
    Mixture,
    Sequences,
    Table,
)

CLASSES = [(0, 1), (0, 1, 2)]


def gaussian(random, kind, states, dimensions, **options):
    means, roots = (
        random.normal(0, 2, (states, dimensions)),
        random.normal(size=(states, dimensions, 9)),
    )
    covariances = roots @ roots.mT / 9
    diagonals = covariances.diagonal(axis1=1, axis2=2)
    return kind(means, covariances if kind is FullGaussian else diagonals, **options)


FAMILIES = {
    "categorical": lambda r: Categorical(r.dirichlet(np.ones(3), 3), CLASSES),
    "markov": lambda r: Markov(r.dirichlet(np.ones(3), (3, 9)), CLASSES, 1 + r.random((3, 9))),
    "diagonal": lambda r: gaussian(r, Gaussian, 3, 2),
    "full": lambda r: gaussian(r, FullGaussian, 3, 3),
    "mixture": lambda r: Mixture.split(gaussian(r, Gaussian, 3, 2), 2),
    "full mixture": lambda r: Mixture.split(gaussian(r, FullGaussian, 3, 2), 3),
    "symbol mixture": lambda r: Mixture(
        np.full((3, 2), 0.5), Categorical(r.dirichlet([1] * 3, 6), CLASSES)
    ),
    "combined": lambda r: Combined(
        [gaussian(r, Gaussian, 1, 2), gaussian(r, FullGaussian, 2, 2)], [2, 0, 2]
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("options", [{}, {"prior_strength": 5, "pseudocount": 1}])
def test_every_family_trains_on_incomplete_data_and_is_stored(
    random, random_model, family, options
):
    model = random_model(3, emissions=FAMILIES[family](random))
    sequences = [model.sample(150, random).observations for _ in range(4)]
    for sequence in sequences:
        hidden = random.random(sequence.shape) < 0.2
        sequence[hidden] = np.nan if sequence.ndim == 2 else random.integers(3, 5, hidden.sum())
    result = model.fit(sequences, 12, 0, **options)
    assert np.diff(result.history).min() > -1e-8
    assert result.history[-1] > result.history[0] + 1
    loaded = HMM.from_data(unpack(pack(result.model.to_data())))
    assert_array_equal(loaded.log_likelihoods(sequences), result.model.log_likelihoods(sequences))


@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"combined"}))
def test_every_family_can_be_tied_and_frozen(random, random_model, family):
    model = random_model(3, emissions=FAMILIES[family](random))
    sequence = model.sample(200, random).observations
    trained = model.fit([sequence], 3, tied=[[0, 1]], frozen=[("emissions", 2)]).model

    def scores(model):
        return HMM.uniform(model.emissions).forward(sequence[:1])[0]

    assert scores(trained)[0] == pytest.approx(scores(trained)[1])
    assert scores(trained)[0] != pytest.approx(scores(model)[0])
    assert scores(trained)[2] == pytest.approx(scores(model)[2])


def test_an_ambiguous_symbol_is_the_sum_of_its_members(random, random_model):
    model = random_model(3, emissions=FAMILIES["categorical"](random))
    readings = [[2, first, 1, second] for first, second in product(*CLASSES)]
    total = np.exp(model.log_likelihoods(readings)).sum()
    assert np.exp(model.log_likelihood([2, 3, 1, 4])) == pytest.approx(total)


def test_training_shares_an_ambiguous_symbol_out():
    model = HMM.uniform(Categorical([[0.1, 0.3, 0.6]], [{0, 1}]))
    assert_allclose(model.fit([[3, 2]], 1).model.emissions.probabilities, [[1 / 8, 3 / 8, 1 / 2]])


def test_markov_contexts(random):
    table, weights = random.dirichlet(np.ones(3), (3, 3)), 1 + random.random((3, 3))
    model = HMM.uniform(Markov(table.reshape(1, 9, 3), CLASSES, weights.reshape(1, 9)))
    words = table * weights[:, :, None]
    unknown, after_one = words.sum((0, 1)) / words.sum(), words.sum(0) / weights.sum(0)[:, None]
    factors = unknown[2], after_one[2, 0], table[2, 0, 1], table[0, 1, :2].sum(), unknown[1]
    scores = model.log_likelihoods([[2, 0, 1, 3, 1], [], [2]])
    assert_allclose(np.exp(scores), [np.prod(factors), 1, unknown[2]])


def test_a_markov_chain_is_recovered_from_its_sample(random):
    truth = HMM.uniform(Markov(random.dirichlet(np.full(4, 5), (1, 16))))
    blank = HMM.uniform(Markov(np.full((1, 16, 4), 0.25)))
    trained = blank.fit([truth.sample(150_000, random).observations], 1).model
    assert_allclose(trained.emissions.probabilities, truth.emissions.probabilities, atol=0.03)


@pytest.mark.parametrize("covariance", ["diag", "full", "tied"])
@pytest.mark.parametrize(("states", "dimensions"), [(2, 1), (3, 4), (10, 2)])
def test_gaussians_agree_with_hmmlearn(random, random_model, covariance, states, dimensions):
    kind = Gaussian if covariance == "diag" else FullGaussian
    emissions = gaussian(random, kind, states, dimensions)
    if tied := covariance == "tied":
        emissions = kind(emissions.means, emissions.variances[[0] * states], tied_variances=True)
    model = random_model(states, emissions=emissions)
    values = model.sample(2000, random).observations
    peer = GaussianHMM(states, covariance, covars_prior=0, n_iter=3, tol=-1, init_params="")
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transitions.copy()
    peer.means_, peer.covars_ = emissions.means.copy(), emissions.variances[0 if tied else ...]
    assert_allclose(model.log_likelihood(values), peer.score(values))
    assert_array_equal(model.viterbi(values).states, peer.predict(values))
    trained = model.fit([values], 3, 0).model.emissions
    peer.fit(values)
    assert_allclose(trained.means, peer.means_)
    expected = peer.covars_.diagonal(axis1=1, axis2=2) if kind is Gaussian else peer.covars_
    assert_allclose(trained.variances, expected)


def test_mixtures_agree_with_hmmlearn(random, random_model):
    parts = gaussian(random, Gaussian, 6, 2)
    model = random_model(3, emissions=Mixture(random.dirichlet([3, 3], 3), parts))
    values = model.sample(500, random).observations
    peer = GMMHMM(3, 2, n_iter=1, init_params="")
    peer._init = lambda *_: None
    peer.n_features = 2
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transitions.copy()
    peer.weights_ = model.emissions.weights.copy()
    peer.means_, peer.covars_ = (p.reshape(3, 2, 2).copy() for p in (parts.means, parts.variances))
    assert_allclose(model.log_likelihood(values), peer.score(values))
    peer._init_covar_priors(), peer._fix_priors_shape()
    peer.fit(values)
    trained = model.fit([values], 1).model.emissions
    assert_allclose(trained.weights, peer.weights_)
    assert_allclose(trained.components.means, peer.means_.reshape(6, 2))


@pytest.mark.parametrize("kind", [Gaussian, FullGaussian])
def test_missing_values_are_integrated_out(random, kind):
    emissions = gaussian(random, kind, 1, 3)
    covariance = emissions.variances[0] if kind is FullGaussian else np.diag(emissions.variances[0])
    marginal = stats.multivariate_normal(emissions.means[0, ::2], covariance[::2, ::2])
    score = HMM.uniform(emissions).log_likelihood([[1, np.nan, 2], [np.nan] * 3])
    assert score == pytest.approx(marginal.logpdf([1, 2]))
    values = HMM.uniform(emissions).sample(20_000, random).observations
    values[random.random(values.shape) < 0.3] = np.nan
    trained = HMM.uniform(kind.initial([values], 1)).fit([values]).model.emissions
    assert_allclose(trained.variances, emissions.variances, atol=0.06)


@pytest.mark.parametrize("kind", [Gaussian, FullGaussian])
def test_the_floor_stops_a_collapse(kind):
    values = np.repeat([[1e9, 5.0], [1e9 + 1, 5.0]], 50, axis=0)
    model = HMM.uniform(kind.initial([values], 2, variance_floor=0.01)).fit([values]).model
    assert_allclose(model.emissions.variances.reshape(2, -1)[:, [0, -1]], 0.01)
    assert np.isfinite(HMM.uniform(kind.initial([values], 3)).fit([values]).history).all()


def test_the_first_guess_is_deterministic_and_finds_a_small_cluster(random):
    values = random.normal(np.repeat([0, 10, -10], [5000, 300, 200]))
    first, second = (Gaussian.initial([values], 3) for _ in range(2))
    assert_array_equal(first.means, second.means)
    assert_allclose(first.means, [-10, 0, 10], atol=0.3)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Categorical([[1, 0], [0.5, 0.4]]), "state 1 sum to 0.9"),
        (lambda: Categorical([[1, 0]], [{2}]), "symbols from 0 to 1"),
        (lambda: Markov(np.full((1, 3, 2), 0.5)), r"symbols\^order"),
        (lambda: Gaussian([0, 1], [1, 0]), "state 1 must be positive"),
        (lambda: Gaussian([[0, 1]], [np.eye(2)]), "use FullGaussian"),
        (lambda: FullGaussian([[0, 1]], [[[1, 2], [2, 1]]]), "positive definite"),
        (lambda: Mixture([[0.5, 0.5]], Gaussian([0], [1])), "1 in all"),
        (lambda: HMM.uniform(Gaussian([0], [1])).viterbi([0, np.inf]), "position 1 is infinite"),
        (lambda: HMM.uniform(Gaussian([0], [1])).viterbi([[0, 1]]), "2 dimensions"),
        (lambda: Gaussian.initial([[1.0, np.nan]], 2), "too few"),
        (lambda: Table([[np.nan]]), "NaN"),
    ],
)
def test_bad_parameters_and_values_are_refused(build, message):
    with pytest.raises(DataError, match=message):
        build()


@dataclass(frozen=True)
class Stray(Emissions):
    columns: int = 2
    n_states = 2

    def likelihoods(self, block):
        return Likelihoods(Table(np.zeros((3, self.columns))), block)


def test_a_plug_in_cannot_send_a_kernel_out_of_bounds():
    model = HMM.uniform(Stray())
    assert model.log_likelihood([0, 2]) == 0
    for broken, sequence in (model, [3]), (model, [-1]), (replace(model, emissions=Stray(1)), [0]):
        with pytest.raises(ValueError, match="each"):
            broken.viterbi(sequence)
    with pytest.raises(ValueError, match="each position"):
        Gaussian([0, 1], [1, 1]).statistics(np.zeros((5, 1)), np.ones((4, 2)))
    with pytest.raises(ValueError, match="dimensions"):
        Gaussian([[0, 1]], [[1, 1]]).likelihoods(np.zeros((5, 1)))


@pytest.mark.parametrize("chunk", [1, 7, 1000])
def test_markov_rows_follow_contexts_across_chunks(random, monkeypatch, chunk):
    monkeypatch.setattr("hmmgenome.hmm.emissions.discrete._ENCODING_CHUNK", chunk)
    emissions = Markov(np.full((1, 27, 3), 1 / 3), [(0, 1)])
    sequences = [random.choice(4, n, p=[0.3, 0.3, 0.3, 0.1]) for n in (0, 7, 1, 0, 60, 2, 0)]
    first_of_length, expected = [0, 1, 4, 13], []
    for sequence in sequences:
        context = ""
        for symbol in sequence:
            expected.append(symbol * 40 + first_of_length[len(context)] + int("0" + context, 3))
            context = f"{context}{symbol}"[-3:] if symbol < 3 else ""
    assert emissions.encode(Sequences.of(sequences)).tolist() == expected
