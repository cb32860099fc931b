"""Real numbers and vectors. NaN marks a missing value, which is integrated out."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.hmm.emissions.base import Emissions, Likelihoods, floats
from hmmgenome.hmm.emissions.clustering import SAMPLE_SIZE, k_means
from hmmgenome.hmm.kernels import gaussian as kernels
from hmmgenome.hmm.kernels.simd import LANES, padded
from hmmgenome.hmm.memory import aligned, aligned_zeros
from hmmgenome.hmm.probabilities import numbers
from hmmgenome.hmm.sequences import Many, Sequences

# Within these, no squared distance overflows.
LARGEST_VALUE = 1e80
SMALLEST_VARIANCE = 1e-80
_FLOOR_SHARE = 1e-3
_WORST_CONDITION = 1e12
_FEWEST_OBSERVATIONS = 1e-100  # A state that expects fewer has not been visited.


def _lanes(parameters: np.ndarray) -> np.ndarray:
    """Move the states to the last axis, and pad them to whole vectors."""
    result = aligned_zeros(*parameters.shape[1:], padded(len(parameters)))
    result[..., : len(parameters)] = np.moveaxis(parameters, 0, -1)
    return result


def _vectors(sequences: Sequences) -> np.ndarray:
    """Return checked observations as positions x dimensions."""
    values = sequences.values
    if values.dtype.kind not in "fiub" or values.ndim > 2:
        raise DataError("observations must be numbers or vectors of them, with NaN where missing")
    values = values[:, None] if values.ndim == 1 else values
    extremes = (float(edge.reduce(values, axis=None, initial=0)) for edge in (np.fmin, np.fmax))
    if max(map(abs, extremes)) > LARGEST_VALUE:
        at = int(np.argmax((np.abs(values.astype(float)) > LARGEST_VALUE).any(axis=1)))
        raise DataError(f"{sequences.place(at)} is infinite or beyond {LARGEST_VALUE:g}")
    return values


@dataclass(frozen=True, eq=False, init=False)
class _Normal(Emissions):
    """What both kinds of covariance share. Their statistics are moments about the current means."""

    means: np.ndarray
    variances: np.ndarray
    variance_floor: float | np.ndarray
    tied_variances: bool

    def __init__(
        self,
        means: ArrayLike,
        variances: ArrayLike,
        variance_floor: ArrayLike | None = None,
        tied_variances: bool = False,
    ) -> None:
        centres = numbers(means, "means")
        if centres.ndim not in (1, 2) or not centres.size:
            raise DataError("means must be one number or one vector for each state")
        if np.abs(centres).max() > 2 * LARGEST_VALUE:
            raise DataError(f"means must not be beyond {LARGEST_VALUE:g}")
        fields = vars(self)
        fields.update(means=centres, tied_variances=bool(tied_variances))
        fields["variances"] = self._checked(numbers(variances, "variances"))
        if variance_floor is None:
            variance_floor = np.maximum(_FLOOR_SHARE * self._diagonals.min(0), SMALLEST_VARIANCE)
        floor = numbers(variance_floor, "the variance floor")
        if floor.shape not in ((), (self.dimensions,)) or floor.min() < SMALLEST_VARIANCE:
            raise DataError("the variance floor must be positive: one number, or one a dimension")
        fields["variance_floor"] = floor

    @abstractmethod
    def _checked(self, variances: np.ndarray) -> np.ndarray: ...

    @property
    @abstractmethod
    def _diagonals(self) -> np.ndarray:
        """The variances as states x dimensions."""

    @classmethod
    @abstractmethod
    def _uncorrelated(cls, diagonals: np.ndarray) -> np.ndarray:
        """Return the `variances` of uncorrelated dimensions."""

    @classmethod
    def initial(cls, sequences: Many, states: int, in_order: bool = False, **options: Any) -> Self:
        """Guess parameters from data, deterministically. `options` go to the constructor.

        States are clusters, by rising mean; with `in_order` they are equal parts of each sequence,
        as suits a left-to-right model. All start with the pooled variance within states. The floor
        is by default a thousandth of that.
        """
        sequences = Sequences.of(sequences)
        values = _vectors(sequences)
        seen = np.flatnonzero(~np.isnan(values).all(axis=1))
        if states < 1 or not len(seen):
            raise DataError("a first guess needs at least one state and one observed value")
        seen = seen[np.linspace(0, len(seen) - 1, min(len(seen), SAMPLE_SIZE)).astype(int)]
        sample = values[seen].astype(float)
        observed = ~np.isnan(sample)
        sample = np.where(observed, sample, np.nansum(sample, 0) / np.maximum(observed.sum(0), 1))
        if in_order:
            owner = sequences.bounds.searchsorted(seen, side="right") - 1
            groups = (seen - sequences.bounds[owner]) * states // np.diff(sequences.bounds)[owner]
        else:
            groups = k_means(sample, states)
        if not np.bincount(groups, minlength=states).all():
            raise DataError(f"the sequences are too short for {states} states in order")
        means = np.array([sample[groups == state].mean(axis=0) for state in range(states)])
        within = ((sample - means[groups]) ** 2).mean(axis=0)
        overall = sample.var(axis=0)
        # Noise-free data leave only rounding within states.
        fallback = np.where(overall > SMALLEST_VARIANCE / _FLOOR_SHARE, overall, 1) * _FLOOR_SHARE
        within = np.where(within > np.finfo(float).eps * fallback, within, fallback)
        variances = cls._uncorrelated(np.tile(np.maximum(within, SMALLEST_VARIANCE), (states, 1)))
        shape = (states, *sequences.values.shape[1:])
        return cls(means.reshape(shape), variances, **options)

    @property
    def n_states(self) -> int:
        return len(self.means)

    @property
    def dimensions(self) -> int:
        return self._centres.shape[1]

    @property
    def _centres(self) -> np.ndarray:
        return self.means.reshape(self.n_states, -1)

    @property
    def encoding(self) -> Hashable:
        return _Normal, self.dimensions

    def encode(self, sequences: Sequences) -> np.ndarray:
        values = _vectors(sequences)
        if len(values) and values.shape[1] != self.dimensions:
            raise DataError(
                f"observations have {values.shape[1]} dimensions, but the model {self.dimensions}"
            )
        return values

    def _check_block(self, block: np.ndarray, posteriors: np.ndarray | None = None) -> None:
        """Check the shapes that the kernels rely on, for a plug-in may call with its own arrays."""
        if block.shape[1:] != (self.dimensions,):
            raise ValueError(f"a block must be positions x {self.dimensions} dimensions")
        if posteriors is not None and posteriors.shape != (len(block), self.n_states):
            raise ValueError("expected a posterior for each position and state")

    def select(self, states: np.ndarray) -> Self:
        return replace(self, means=self.means[states], variances=self.variances[states])

    def _moved(self, visited: np.ndarray, shift: np.ndarray) -> np.ndarray:
        return (self._centres + np.where(visited, shift, 0)).reshape(self.means.shape)

    def to_data(self) -> Data:
        return {
            "means": self.means,
            "variances": self.variances,
            "variance_floor": self.variance_floor,
            "tied_variances": self.tied_variances,
        }


class Gaussian(_Normal):
    """Independent dimensions: `means` and `variances` are states, or states x dimensions.

    Training keeps variances at or above `variance_floor`, by default a thousandth of the smallest
    given. With `tied_variances` it estimates one variance for all states.
    """

    family = "gaussian"

    def _checked(self, variances: np.ndarray) -> np.ndarray:
        if variances.size != self.means.size or variances.shape[:1] != self.means.shape[:1]:
            raise DataError(
                f"the variances have the shape {variances.shape}, but the means "
                f"{self.means.shape}; for covariance matrices use FullGaussian"
            )
        if variances.min() < SMALLEST_VARIANCE:
            state = variances.argmin() // self.dimensions
            raise DataError(f"the variance of state {state} must be positive")
        return variances.reshape(self.means.shape)

    @property
    def _diagonals(self) -> np.ndarray:
        return self.variances.reshape(self.n_states, -1)

    @classmethod
    def _uncorrelated(cls, diagonals: np.ndarray) -> np.ndarray:
        return diagonals

    @cached_property
    def _parameters(self) -> tuple[np.ndarray, ...]:
        scales, peaks = (2 * self._diagonals) ** -0.5, -0.5 * np.log(2 * np.pi * self._diagonals)
        return _lanes(self._centres), _lanes(scales), _lanes(peaks)

    def likelihoods(self, block: np.ndarray) -> Likelihoods:
        self._check_block(block)
        means, scales, peaks = self._parameters
        log = aligned(len(block), self.n_states)
        totals = aligned(kernels.RUN * LANES)
        kernels.diagonal_densities(floats(block), means, scales, peaks, totals, log)
        return Likelihoods.per_position(log)

    def statistics(self, block: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
        self._check_block(block, posteriors)
        sums = _lanes(np.zeros((self.n_states, self.dimensions, 3)))
        kernels.diagonal_moments(floats(block), floats(posteriors), self._parameters[0], sums)
        return sums.reshape(3 * self.dimensions, -1).T[: self.n_states]

    def _moments(self, statistics: np.ndarray) -> np.ndarray:
        """Return the counts, sums and squares, each as states x dimensions."""
        return np.moveaxis(statistics.reshape(self.n_states, -1, 3), -1, 0)

    def updated(self, statistics: np.ndarray) -> Self:
        counts, sums, squares = self._moments(statistics)
        visited = counts > _FEWEST_OBSERVATIONS
        shift = sums / np.where(visited, counts, 1)
        scatter = squares - shift * sums
        if self.tied_variances:
            scatter, counts = scatter.sum(axis=0), counts.sum(axis=0)
        estimate = scatter / np.maximum(counts, _FEWEST_OBSERVATIONS)
        variances = np.where(visited, np.maximum(estimate, self.variance_floor), self._diagonals)
        return replace(self, means=self._moved(visited, shift), variances=variances)

    def prior(self, generic: Self, pseudocount: float, strength: float) -> np.ndarray:
        offset = generic._centres - self._centres
        moments = [np.ones_like(offset), offset, generic._diagonals + offset**2]
        return strength * np.stack(moments, axis=-1).reshape(self.n_states, -1)

    def log_prior(self, statistics: np.ndarray) -> float:
        counts, _, squares = self._moments(statistics)
        terms = counts * np.log(2 * np.pi * self._diagonals) + squares / self._diagonals
        return -0.5 * float(terms.sum())

    def sample(self, states: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return random.normal(self.means[states], np.sqrt(self.variances)[states])

    def widest_directions(self) -> np.ndarray:
        """Return for each state a step of one standard deviation where it varies most."""
        return np.eye(self.dimensions)[self._diagonals.argmax(axis=1)] * np.sqrt(self._diagonals)


class FullGaussian(_Normal):
    """Correlated dimensions: `variances` holds a covariance matrix for each state.

    The options are those of `Gaussian`; the floor holds in every direction.
    """

    family = "full-gaussian"

    def _checked(self, variances: np.ndarray) -> np.ndarray:
        shape = self.n_states, self.dimensions, self.dimensions
        if variances.shape != shape:
            raise DataError(f"the covariances have the shape {variances.shape}, but need {shape}")
        for state, matrix in enumerate(variances):
            scale = np.sqrt(np.abs(np.outer(matrix.diagonal(), matrix.diagonal())))
            if (
                matrix.diagonal().min() < SMALLEST_VARIANCE
                or not np.allclose(matrix / scale, matrix.T / scale)
                or np.linalg.eigvalsh(matrix / scale).min() < np.finfo(float).eps * len(matrix)
            ):
                raise DataError(
                    f"the covariance of state {state} must be symmetric and positive definite"
                )
        return variances

    @property
    def _diagonals(self) -> np.ndarray:
        return self.variances.diagonal(axis1=1, axis2=2)

    @classmethod
    def _uncorrelated(cls, diagonals: np.ndarray) -> np.ndarray:
        return diagonals[:, :, None] * np.eye(diagonals.shape[1])

    @staticmethod
    def _by_pattern(block: np.ndarray) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
        """Yield the positions that share their observed dimensions, those, and the values."""
        observed = ~np.isnan(block)
        if observed.all():
            yield slice(None), np.arange(block.shape[1]), floats(block)
            return
        packed = np.packbits(observed, axis=1)
        order = np.lexsort(packed.T)
        changes = np.flatnonzero((packed[order[1:]] != packed[order[:-1]]).any(axis=1)) + 1
        for positions in np.split(order, changes):
            seen = np.flatnonzero(observed[positions[0]])
            if len(seen):
                yield positions, seen, floats(block[positions][:, seen])

    def likelihoods(self, block: np.ndarray) -> Likelihoods:
        self._check_block(block)
        log = np.zeros((len(block), self.n_states))
        for positions, seen, values in self._by_pattern(block):
            roots = np.linalg.cholesky(self.variances[:, seen[:, None], seen])
            peaks = -np.log(math.sqrt(2 * np.pi) * roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
            means, whitening = self._centres[:, seen], np.linalg.inv(roots) / math.sqrt(2)
            part = log[positions]
            kernels.full_densities(values, _lanes(means), _lanes(whitening), _lanes(peaks), part)
            log[positions] = part
        return Likelihoods.per_position(log)

    def statistics(self, block: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
        """Return the sums of v v', where v is (1, value - mean), expected where it is missing."""
        self._check_block(block, posteriors)
        total = np.zeros((self.n_states, self.dimensions + 1, self.dimensions + 1))
        for positions, seen, values in self._by_pattern(block):
            size = len(seen) + 1
            sums, means = _lanes(np.zeros((self.n_states, size, size))), self._centres[:, seen]
            weights = floats(posteriors[positions])
            kernels.full_moments(values, weights, _lanes(means), aligned(size * LANES), sums)
            lower = np.moveaxis(sums, -1, 0)[: self.n_states]
            moments = lower + np.tril(lower, -1).mT
            if len(seen) == self.dimensions:
                total += moments
                continue
            shared = self.variances[:, seen]
            regression = np.zeros((self.n_states, self.dimensions + 1, size))
            regression[:, 0, 0] = 1
            regression[:, 1:, 1:] = np.linalg.solve(shared[:, :, seen], shared).mT
            total += regression @ moments @ regression.mT
            total[:, 1:, 1:] += moments[:, :1, :1] * (
                self.variances - regression[:, 1:, 1:] @ shared
            )
        return total.reshape(self.n_states, -1)

    def updated(self, statistics: np.ndarray) -> Self:
        statistics = statistics.reshape(self.n_states, self.dimensions + 1, -1)
        counts, sums = statistics[:, :1, :1], statistics[:, 1:, :1]
        visited = counts > _FEWEST_OBSERVATIONS
        shift = sums / np.where(visited, counts, 1)
        scatter = statistics[:, 1:, 1:] - shift @ sums.mT
        if self.tied_variances:
            scatter, counts = scatter.sum(axis=0, keepdims=True), counts.sum()
        estimate = self._floored(scatter / np.maximum(counts, _FEWEST_OBSERVATIONS))
        variances = np.where(visited, estimate, self.variances)
        return replace(self, means=self._moved(visited[:, 0], shift[:, :, 0]), variances=variances)

    def _floored(self, covariances: np.ndarray) -> np.ndarray:
        """Raise the eigenvalues, in units of the floor, to 1 and to what a float can resolve."""
        root = np.sqrt(np.broadcast_to(self.variance_floor, self.dimensions))
        units = np.outer(root, root)
        sizes, axes = np.linalg.eigh(covariances / units)
        sizes = np.maximum(sizes, np.maximum(sizes[:, -1:] / _WORST_CONDITION, 1))
        return (axes * sizes[:, None]) @ axes.mT * units

    def prior(self, generic: Self, pseudocount: float, strength: float) -> np.ndarray:
        offset = np.insert(generic._centres - self._centres, 0, 1, axis=1)
        moments = offset[:, :, None] * offset[:, None]
        moments[:, 1:, 1:] += generic.variances
        return strength * moments.reshape(self.n_states, -1)

    def log_prior(self, statistics: np.ndarray) -> float:
        statistics = statistics.reshape(self.n_states, self.dimensions + 1, -1)
        volumes = np.linalg.slogdet(2 * np.pi * self.variances).logabsdet
        distances = np.linalg.trace(np.linalg.solve(self.variances, statistics[:, 1:, 1:]))
        return -0.5 * float(np.sum(statistics[:, 0, 0] * volumes + distances))

    def sample(self, states: np.ndarray, random: np.random.Generator) -> np.ndarray:
        values = random.standard_normal((len(states), self.dimensions))
        for state, root in enumerate(np.linalg.cholesky(self.variances)):
            values[states == state] = values[states == state] @ root.T
        return values.reshape(-1, *self.means.shape[1:]) + self.means[states]

    def widest_directions(self) -> np.ndarray:
        sizes, axes = np.linalg.eigh(self.variances)
        return axes[:, :, -1] * np.sqrt(sizes[:, -1:])
