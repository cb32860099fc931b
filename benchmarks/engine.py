"""The HMM engine beside hmmlearn, on one core."""

import logging
import statistics
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from hmmlearn import hmm as peer
from threadpoolctl import threadpool_limits

from benchmarks.common import best_seconds, parser, print_table
from hmmgenome.hmm import HMM, Categorical, FullGaussian, Gaussian, Sequences

STATES = (2, 3, 4, 6, 8, 9, 16, 32, 64, 128)
SHORT_LENGTH = 50
TASKS = ("Viterbi", "Forward", "Baum-Welch iteration")

Case = tuple[str, HMM, Callable[..., Any], list[np.ndarray]]


def _chain(states: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return random.dirichlet(np.ones(states)), random.dirichlet(np.ones(states), states)


def _positions(states: int, scale: float) -> int:
    """Choose a length that takes the peer about equally long at any number of states."""
    return int(scale * 2e7 / (states**2 + 4 * states + 8))


def _twin(model: HMM, kind: type, options: dict[str, Any], **emissions: np.ndarray) -> Callable:
    def build(implementation: str) -> Any:
        twin = kind(
            model.n_states, n_iter=1, init_params="", implementation=implementation, **options
        )
        twin.startprob_, twin.transmat_ = model.start.copy(), model.transitions.copy()
        for name, value in emissions.items():
            setattr(twin, name, value.copy())
        return twin

    return build


def _categorical(scale: float, short: bool) -> Iterator[Case]:
    random = np.random.default_rng(0)
    for states in STATES:
        table = random.dirichlet(np.ones(4), states)
        model = HMM(*_chain(states, random), Categorical(table))
        symbols = random.integers(0, 4, _positions(states, scale / 4 if short else scale))
        count = max(len(symbols) // SHORT_LENGTH, 1) if short else 1
        twin = _twin(model, peer.CategoricalHMM, {}, emissionprob_=table)
        yield str(states), model, twin, np.array_split(symbols, count)


def _gaussian(scale: float) -> Iterator[Case]:
    random = np.random.default_rng(0)
    for covariance, states, dimensions in (
        ("diag", 2, 1), ("diag", 5, 1), ("diag", 8, 13), ("diag", 32, 3),
        ("full", 3, 2), ("full", 8, 13),
    ):  # fmt: skip
        means, full = random.normal(0, 2, (states, dimensions)), covariance == "full"
        variances = np.tile(np.eye(dimensions), (states, 1, 1)) if full else np.ones_like(means)
        model = HMM(*_chain(states, random), (FullGaussian if full else Gaussian)(means, variances))
        values = model.sample(_positions(states + dimensions, scale), random).observations
        options = {"covariance_type": covariance}
        twin = _twin(model, peer.GaussianHMM, options, means_=means, covars_=variances)
        yield f"{states}, {dimensions}-D {covariance}", model, twin, [values]


def _seconds(
    model: HMM, twin: Callable[..., Any], sequences: list[np.ndarray]
) -> list[tuple[float, float]]:
    """Time each task for us and for the faster of the peer's two implementations."""
    values, lengths = np.concatenate(sequences), [len(sequence) for sequence in sequences]
    column, joined = values.reshape(len(values), -1), Sequences.from_lengths(values, lengths)
    ours = (
        lambda: model.viterbi_all(joined, threads=1),
        lambda: model.log_likelihoods(joined, threads=1),
        lambda: model.fit(joined, max_iterations=1, threads=1),
    )
    np.testing.assert_allclose(ours[1]().sum(), twin("scaling").score(column, lengths))

    def theirs(method: str) -> float:
        def once(kind: str, repeats: int) -> float:
            return best_seconds(lambda: getattr(twin(kind), method)(column, lengths), repeats)

        return min(once("scaling", 3), once("log", 1))

    methods = "decode", "score", "fit"
    return [(best_seconds(run, 5), theirs(name)) for run, name in zip(ours, methods, strict=True)]


def _report(title: str, cases: Iterator[Case]) -> None:
    rows, ratios = [], []
    for name, model, twin, sequences in cases:
        positions, times = sum(map(len, sequences)), _seconds(model, twin, sequences)
        ratios += [theirs / ours for ours, theirs in times]
        cells = [f"{positions / ours / 1e6:.3g} ({theirs / ours:.1f}x)" for ours, theirs in times]
        rows.append([name, *cells])
    summary = f"worst {min(ratios):.1f}x, median {statistics.median(ratios):.1f}x"
    print_table(
        f"{title}: million positions/s (times hmmlearn); {summary}", ["States", *TASKS], rows
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--scale", type=float, default=1.0, help="multiplies every length")
    scale = arguments.parse_args().scale
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    with threadpool_limits(1):
        _report("One long sequence", _categorical(scale, short=False))
        _report(f"Sequences of {SHORT_LENGTH}", _categorical(scale, short=True))
        _report("Gaussian emissions", _gaussian(scale))


if __name__ == "__main__":
    main()
