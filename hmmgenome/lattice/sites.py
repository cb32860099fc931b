"""The nodes of a lattice."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

TERMINAL = -1
"""The inlet of a source, where a parse may begin, and the outlet of a sink, where it may end."""


class Sites(NamedTuple):
    """Candidate sites, in an order that every parse follows.

    Site j may precede a later site i when the grammar links `outlet[j]` to `inlet[i]` and
    `outlet_region[j] == inlet_region[i]`, at the distance `begin[i] - end[j]`. Regions are how a
    barrier cuts links. Among the sites of one outlet, neither the region nor `end` ever falls.
    Sites `bounds[k]` to `bounds[k + 1]` are sequence k, which is parsed on its own.
    """

    begin: NDArray[np.int64]
    end: NDArray[np.int64]
    score: NDArray[np.float64]
    inlet: NDArray[np.int32]
    outlet: NDArray[np.int32]
    inlet_region: NDArray[np.int32]
    outlet_region: NDArray[np.int32]
    bounds: NDArray[np.int64]

    @classmethod
    def of(
        cls,
        begin: ArrayLike,
        end: ArrayLike,
        score: ArrayLike,
        inlet: ArrayLike,
        outlet: ArrayLike,
        inlet_region: ArrayLike | None = None,
        outlet_region: ArrayLike | None = None,
        bounds: ArrayLike | None = None,
    ) -> "Sites":
        """Convert arrays to the kernels' types; by default, one region and one sequence."""
        count = np.size(score)
        one_region = np.zeros(count, np.int32)
        return cls(
            np.ascontiguousarray(begin, np.int64),
            np.ascontiguousarray(end, np.int64),
            np.ascontiguousarray(score, np.float64),
            np.ascontiguousarray(inlet, np.int32),
            np.ascontiguousarray(outlet, np.int32),
            np.ascontiguousarray(one_region if inlet_region is None else inlet_region, np.int32),
            np.ascontiguousarray(one_region if outlet_region is None else outlet_region, np.int32),
            np.ascontiguousarray([0, count] if bounds is None else bounds, np.int64),
        )

    def check(self, kinds: int) -> None:
        """Refuse sites that would take a kernel out of bounds."""
        count = len(self.score)
        if any(column.shape != (count,) for column in self[:-1]):
            raise ValueError("every column of the sites must have one value per site")
        if self.bounds[0] != 0 or self.bounds[-1] != count or (np.diff(self.bounds) < 0).any():
            raise ValueError("bounds must rise from 0 to the number of sites")
        if max(self.inlet.max(initial=TERMINAL), self.outlet.max(initial=TERMINAL)) >= kinds:
            raise ValueError(f"a site has an inlet or outlet beyond the grammar's {kinds} kinds")
