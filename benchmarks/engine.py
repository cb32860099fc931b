"""The HMM engine beside hmmlearn on one core, the tagger, and adapting a model of one's own."""

import logging
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn import hmm as peer
from threadpoolctl import threadpool_limits

from benchmarks.common import best_seconds, parser, print_table
from hmmgenome import read_genome
from hmmgenome.custom.model import CustomModel
from hmmgenome.custom.training import ADAPTATION_STRENGTH, train
from hmmgenome.formats.own_models import parse_model
from hmmgenome.hmm import HMM, Categorical, FullGaussian, Gaussian, Sequences
from hmmgenome.sequence.alphabet import encode_iupac
from hmmgenome.sequence.genome import Entry, Genome

EXAMPLES = Path(__file__).parents[1] / "examples"
STATES = (2, 3, 4, 6, 8, 9, 16, 32, 64, 128)
SHORT_LENGTH = 50
TASKS = ("Viterbi", "Forward", "Baum-Welch iteration")

Case = tuple[str, HMM, Callable[..., Any], list[np.ndarray]]


def _chain(states: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return random.dirichlet(np.ones(states)), random.dirichlet(np.ones(states), states)


def _positions(states: int, scale: float) -> int:
    """Choose a length that takes the peer about equally long at any number of states."""
    return int(scale * 5e6 / (states**2 + 4 * states + 8))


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


def _left_to_right(scale: float) -> Iterator[Case]:
    """Words of 100 frames, whose states drift too far apart for one scale."""
    random = np.random.default_rng(0)
    for states, dimensions in (3, 2), (8, 13), (32, 13):
        means = random.normal(0, 2, (states, dimensions))
        chain = HMM.left_to_right(Gaussian(means, np.ones_like(means)), stay=0.9)
        model, path = replace(chain, final=None), np.arange(100) * states // 100
        count = max(_positions(states + dimensions, scale) // len(path), 2)
        words = [model.emissions.sample(path, random) for _ in range(count)]
        twin = _twin(model, peer.GaussianHMM, {}, means_=means, covars_=np.ones_like(means))
        yield f"{states}, {dimensions}-D diag", model, twin, words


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
    np.testing.assert_allclose(ours[1]().sum(), twin("log").score(column, lengths))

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


def _tagging(data: Path) -> None:
    program = EXAMPLES / "tagger.py"
    lines = subprocess.check_output([sys.executable, program, data / "tagging"], text=True)
    rows = [line.split(": ") for line in lines.splitlines()]
    print_table("Part-of-speech tagging", ["Words", "Right"], rows)


def _adaptation(data: Path) -> None:
    """Train on every other genome, adapt to 50 kb of each of the rest, and score 100 kb more."""
    genomes = [read_genome(path) for path in sorted(data.glob("prokaryotes/*/genome.fna.xz"))]
    longest = [max(genome, key=lambda record: record.length) for genome in genomes]
    texts = [record.letters(0, 400_000) for record in longest if record.length >= 400_000]
    blank = parse_model((EXAMPLES / "gc_content.yaml").read_text() + "order: 4")

    def trained(start: CustomModel, parts: list[bytes], strength: float = 0) -> CustomModel:
        genome = Genome.of(Entry(str(number), part) for number, part in enumerate(parts))
        return train(start, genome, strength=strength, threads=1)[0]

    generic, bits = trained(blank, [text[:100_000] for text in texts[::2]]), []
    for text in texts[1::2]:
        little, unseen = [text[:50_000]], encode_iupac(text[-100_000:])
        models = generic, trained(blank, little), trained(generic, little, ADAPTATION_STRENGTH)
        bits.append(
            [-model.hmm.log_likelihood(unseen) / len(unseen) / np.log(2) for model in models]
        )
    wins = np.bincount(np.argmin(bits, axis=1), minlength=3)
    names, means = ["Generic", "From nothing", "Adapted"], [f"{b:.4f}" for b in np.mean(bits, 0)]
    print_table(
        "A two-state model of order 4 on 50 kb of a new genome",
        ["Model", "Bits per base on unseen sequence", "Genomes where it is best"],
        zip(names, means, wins, strict=True),
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--scale", type=float, default=1.0, help="multiplies every length")
    options = arguments.parse_args()
    scale = options.scale
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    # Once glibc has freed this, it reuses large arrays. Paging in new ones slows the peer.
    bytes(30 << 20)
    with threadpool_limits(1):
        _report("One long sequence", _categorical(scale, short=False))
        _report(f"Sequences of {SHORT_LENGTH}", _categorical(scale, short=True))
        _report("Gaussian emissions", _gaussian(scale))
        _report("Left-to-right Gaussian words", _left_to_right(scale))
    _tagging(options.data)
    _adaptation(options.data)


if __name__ == "__main__":
    main()
