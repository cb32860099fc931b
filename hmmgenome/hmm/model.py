"""The hidden Markov model, and everything that can be asked of one."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.core.runs import Runs
from hmmgenome.core.training import Training, baum_welch
from hmmgenome.hmm import decoding, inference
from hmmgenome.hmm.counting import Counter, Counts
from hmmgenome.hmm.decoding import STATE, Path
from hmmgenome.hmm.emissions.base import Emissions
from hmmgenome.hmm.emissions.storage import emissions_from_data, emissions_to_data
from hmmgenome.hmm.estimation import Estimator, Frozen, State, TiedStates, TiedTransitions
from hmmgenome.hmm.evidence import Constraints, Evidence
from hmmgenome.hmm.graph import Graph
from hmmgenome.hmm.naming import UNKNOWN, checked_names, numbered, unknown_name
from hmmgenome.hmm.probabilities import check_distributions, log, numbers, sum_columns
from hmmgenome.hmm.sampling import sample_path
from hmmgenome.hmm.sequences import Many, Sequences

MAX_STATES = 4096

Labels = Sequences | Iterable[Sequence[State | None] | np.ndarray]


def check_size(states: int) -> None:
    if states > MAX_STATES:
        raise DataError(f"the model has {states:,} states, and the limit is {MAX_STATES:,}")


class Sample(NamedTuple):
    observations: np.ndarray
    states: np.ndarray


@dataclass(frozen=True, eq=False, init=False)
class HMM:
    """An immutable hidden Markov model. Positions and states count from 0; logarithms are natural.

    `start` is one probability per state, or {state: probability}. `transitions` is a matrix with a
    row per source, dense or SciPy sparse, or {source: {target: probability}}. `states` names the
    states. A sequence must end in one of `final`, by default any state. `labels` gives each state
    a label that others may share, by default its name.
    """

    start: np.ndarray
    transitions: np.ndarray
    emissions: Emissions
    states: tuple[str, ...]
    final: tuple[str, ...]
    labels: tuple[str, ...]

    def __init__(
        self,
        start: ArrayLike | Mapping[Any, float],
        transitions: ArrayLike | Mapping[Any, Mapping[Any, float]],
        emissions: Emissions,
        states: Sequence[str] | None = None,
        final: Collection[State] | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        if not isinstance(emissions, Emissions):
            raise DataError("emissions must be a family such as Categorical(...) or Gaussian(...)")
        count = emissions.n_states
        check_size(count)
        names = checked_names(map(str, range(count)) if states is None else states, count, "names")
        if len(set(names)) < count:
            raise DataError(f"two states are named {max(names, key=names.count)!r}")
        fields = vars(self)
        fields.update(emissions=emissions, states=names)
        fields["labels"] = names if labels is None else checked_names(labels, count, "labels")
        ends = range(count) if final is None else sorted({self.index(state) for state in final})
        if not ends:
            raise DataError("at least one state must be final")
        fields["final"] = tuple(names[state] for state in ends)
        fields["start"] = self._table(start, (count,), "start probabilities")
        fields["transitions"] = self._table(transitions, (count, count), "transitions")
        check_distributions(self.start, lambda: "the start probabilities")
        check_distributions(
            self.transitions, lambda row: f"the transitions of row {row} (state {names[row]!r})"
        )

    def _table(self, given: Any, shape: tuple[int, ...], what: str) -> np.ndarray:
        if isinstance(given, Mapping):
            table = np.zeros(shape)
            for state, value in given.items():
                table[self.index(state)] = self._table(value, shape[1:], f"{what} of {state!r}")
            given = table
        array = numbers(given.toarray() if hasattr(given, "toarray") else given, what)
        if array.shape != shape:
            raise DataError(
                f"{what} have the shape {array.shape}, but {self.n_states} states need {shape}"
            )
        return array

    @classmethod
    def uniform(cls, emissions: Emissions, states: Sequence[str] | None = None) -> "HMM":
        """Return a model in which every start and every transition is equally probable."""
        count = emissions.n_states
        return cls(np.full(count, 1 / count), np.full((count, count), 1 / count), emissions, states)

    @classmethod
    def left_to_right(cls, emissions: Emissions, stay: float = 0.5) -> "HMM":
        """Return a model that passes through every state in order."""
        count = emissions.n_states
        transitions = stay * np.eye(count) + (1 - stay) * np.eye(count, k=1)
        transitions[-1, -1] = 1
        return cls({0: 1.0}, transitions, emissions, final=[count - 1])

    @property
    def n_states(self) -> int:
        return len(self.states)

    @cached_property
    def _numbers(self) -> dict[State, int]:
        return {key: n for n, name in enumerate(self.states) for key in (n, name)}

    def index(self, state: State) -> int:
        """Return the number of a state that is given by name or number."""
        if state not in self._numbers:
            raise unknown_name("state", state, self.states)
        return self._numbers[state]

    @cached_property
    def label_names(self) -> tuple[str, ...]:
        """The distinct labels, in order of first use. A label's number is its place here."""
        return tuple(dict.fromkeys(self.labels))

    @cached_property
    def label_numbers(self) -> np.ndarray:
        """The number of each state's label."""
        labels = numbered([self.labels], self.label_names, "label").values
        labels.flags.writeable = False
        return labels

    @cached_property
    def graph(self) -> Graph:
        sources, targets = np.nonzero(self.transitions)
        final = np.zeros(self.n_states, bool)
        final[[self.index(state) for state in self.final]] = True
        return Graph(self.start, final, sources, targets, self.transitions[sources, targets])

    # Scoring

    def log_likelihood(self, sequence: ArrayLike) -> float:
        """Return log P(sequence), summed over all paths; -inf if it is impossible."""
        return float(self.log_likelihoods([sequence], threads=1)[0])

    def log_likelihoods(self, sequences: Many, threads: int | None = None) -> np.ndarray:
        return inference.log_likelihoods(
            self.graph, Evidence.of(self.emissions, sequences), threads
        )

    def path_log_probability(self, sequence: ArrayLike, states: Sequence[State]) -> float:
        """Return log P(sequence, states); -inf if that is impossible."""
        evidence = Evidence.of(self.emissions, [sequence])
        path = self._known(evidence, [states], self.states, "state", complete=True)
        if not len(path):
            return 0.0
        total = self.graph.log_start[path[0]] + self.graph.log_final[path[-1]]
        for start in range(0, len(path), self.graph.block_length):
            end = min(start + self.graph.block_length, len(path))
            table, rows = evidence.likelihoods(start, end)
            steps = path[start : end + 1]
            total += table.relative[rows, path[start:end]].sum() + table.shifts[rows].sum()
            total += log(self.transitions[steps[:-1], steps[1:]]).sum()
        return float(total)

    def forward(self, sequence: ArrayLike) -> np.ndarray:
        """Return positions x states: log P(observations up to and including t, state at t)."""
        return inference.forward_table(self.graph, Evidence.of(self.emissions, [sequence]))

    def backward(self, sequence: ArrayLike) -> np.ndarray:
        """Return positions x states: log P(observations after t | state at t)."""
        return inference.backward_table(self.graph, Evidence.of(self.emissions, [sequence]))

    # Decoding. An impossible sequence raises ImpossibleSequence.

    def viterbi(self, sequence: ArrayLike) -> Path:
        """Return the most probable path."""
        return self.viterbi_all([sequence], threads=1)[0]

    def viterbi_all(self, sequences: Many, threads: int | None = None) -> list[Path]:
        return decoding.viterbi(self.graph, Evidence.of(self.emissions, sequences), threads)

    def best_paths(self, sequence: ArrayLike, k: int) -> list[Path]:
        """Return the k most probable paths, best first, or all if fewer are possible."""
        return decoding.best_paths(self.graph, Evidence.of(self.emissions, [sequence]), k)

    def posteriors(self, sequence: ArrayLike, threads: int | None = None) -> np.ndarray:
        """Return positions x states: P(state at t | sequence)."""
        return self.map_posteriors([sequence], lambda _, block: block, threads)

    def map_posteriors(
        self,
        sequences: Many,
        function: Callable[[int, np.ndarray], np.ndarray],
        threads: int | None = None,
    ) -> np.ndarray:
        """Reduce posteriors block by block, so that their whole table never exists.

        `function(start, posteriors)` returns a value for each position of a block, on any thread
        and in any order. Positions, and the values returned, run over all sequences end to end.
        """
        evidence = Evidence.of(self.emissions, sequences)
        return inference.map_posteriors(self.graph, evidence, function, threads)

    def posterior_decode(self, sequence: ArrayLike, threads: int | None = None) -> np.ndarray:
        """Return the number of the most probable label at each position, taken by itself."""
        return self.posterior_decode_all([sequence], threads).values

    def posterior_decode_all(self, sequences: Many, threads: int | None = None) -> Sequences:
        sequences, labels = Sequences.of(sequences), self.label_numbers

        def choose(_: int, posteriors: np.ndarray) -> np.ndarray:
            return sum_columns(posteriors, labels, len(self.label_names)).argmax(1).astype(STATE)

        return Sequences(self.map_posteriors(sequences, choose, threads), sequences.bounds)

    def mean_posteriors(
        self, sequences: Many, runs: Runs, threads: int | None = None
    ) -> np.ndarray:
        """Return each label's mean posterior over its run. The runs cover all the sequences."""
        evidence = Evidence.of(self.emissions, sequences)
        return decoding.mean_posteriors(self.graph, evidence, self.label_numbers, runs, threads)

    def sample(self, length: int, seed: int | np.random.Generator | None = None) -> Sample:
        """Draw a sequence and its path, which ends in a final state."""
        random = np.random.default_rng(seed)
        states = sample_path(self.graph, length, random)
        return Sample(self.emissions.sample(states, random), states)

    # Training. Zero probabilities stay zero, and a state that is never visited stays as it is.

    def fit(
        self,
        sequences: Many,
        max_iterations: int = 100,
        tolerance: float = 1e-2,
        *,
        labels: Labels | None = None,
        method: Literal["baum-welch", "viterbi"] = "baum-welch",
        pseudocount: float = 0.0,
        prior_strength: float = 0.0,
        frozen: Frozen = (),
        tied: TiedStates = (),
        tied_transitions: TiedTransitions = (),
        threads: int | None = None,
    ) -> Training["HMM"]:
        """Train until the objective moves by less than `tolerance` nats.

        labels: for each sequence, each position's label by name or number; None or -1 if unknown.
        method: "viterbi" counts along the best paths only.
        pseudocount: is added to the count of every start, transition and symbol that is possible.
        prior_strength: imagines this many observations from each distribution of this model.
        frozen: any of "start", "transitions" and "emissions", or (part, state) for one state's.
        tied: groups of states that share their emissions, starting from those of the first.
        tied_transitions: groups of (source, target) that share one probability.

        The objective is the log-likelihood of the sequences and of the imagined counts.
        """
        if method not in ("baum-welch", "viterbi"):
            raise unknown_name("method", method, ("baum-welch", "viterbi"))
        estimator = Estimator(self, pseudocount, prior_strength, frozen, tied, tied_transitions)
        evidence = self._training_evidence(sequences)
        if labels is not None:
            known = self._known(evidence, labels, self.label_names, "label", complete=False)
            allowed = np.arange(len(self.label_names))[:, None] == self.label_numbers
            log_allowed = log(np.vstack([allowed, np.ones(self.n_states)]))  # Row -1 is UNKNOWN.
            evidence = replace(evidence, constraints=Constraints(known, log_allowed))

        def expect(model: HMM) -> tuple[float, Counts]:
            current = replace(evidence, emissions=model.emissions)
            counter = Counter(model.graph, current, estimator.trains_emissions, threads)
            counts = counter.along_best_paths() if method == "viterbi" else counter.expected()
            return counts.log_likelihood + estimator.log_prior(model), counts

        return baum_welch(estimator.initial, expect, estimator.maximise, max_iterations, tolerance)

    def adapt(self, sequences: Many, strength: float = 100.0, **options: Any) -> Training["HMM"]:
        """Tune this model to a little new data: `fit` with a prior of the given strength."""
        return self.fit(sequences, prior_strength=strength, **options)

    def count(
        self,
        sequences: Many,
        states: Labels,
        *,
        pseudocount: float = 0.0,
        prior_strength: float = 0.0,
        frozen: Frozen = (),
        tied: TiedStates = (),
        tied_transitions: TiedTransitions = (),
        threads: int | None = None,
    ) -> "HMM":
        """Train in one pass from sequences whose every state is known. Options are as in `fit`."""
        estimator = Estimator(self, pseudocount, prior_strength, frozen, tied, tied_transitions)
        model = estimator.initial
        evidence = model._training_evidence(sequences)
        paths = self._known(evidence, states, self.states, "state", complete=True)
        counter = Counter(model.graph, evidence, estimator.trains_emissions, threads)
        return estimator.maximise(model, counter.along(paths))

    def _training_evidence(self, sequences: Many) -> Evidence:
        evidence = Evidence.of(self.emissions, sequences)
        if not len(evidence.encoded):
            raise DataError("there is nothing to train on: every sequence is empty")
        return evidence

    @staticmethod
    def _known(
        evidence: Evidence, given: Labels, names: Sequence[str], kind: str, complete: bool
    ) -> np.ndarray:
        known = numbered(given, names, kind)
        if not np.array_equal(known.bounds, evidence.bounds):
            raise DataError(f"expected one {kind} for each position of each sequence")
        if complete and known.values.min(initial=0) == UNKNOWN:
            raise DataError(f"the {kind} at {known.place(int(known.values.argmin()))} is unknown")
        return known.values

    # Storage

    def to_data(self) -> Data:
        return {
            "states": list(self.states),
            "labels": list(self.labels),
            "final": list(self.final),
            "start": self.start,
            "transitions": self.transitions,
            "emissions": emissions_to_data(self.emissions),
        }

    @classmethod
    def from_data(cls, data: Data, families: Iterable[type[Emissions]] = ()) -> "HMM":
        """Rebuild a stored model. `families` are the plug-in emissions that it may use."""
        try:
            emissions = emissions_from_data(data["emissions"], families)
            names = data["states"], data["final"], data["labels"]
            return cls(data["start"], data["transitions"], emissions, *names)
        except DataError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise DataError(f"the stored model is damaged ({error!r})") from None
