"""Which site may follow which, and at what cost."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmgenome.lattice.duration import Duration
from hmmgenome.lattice.kernels import RULE, Rules


class Link(NamedTuple):
    """Lets an outlet precede an inlet. `duration` indexes the grammar's; `weight` is a log."""

    outlet: int
    inlet: int
    duration: int
    weight: float = 0.0


class Grammar:
    """Links between kinds of site, numbered from 0, and the durations that they share."""

    def __init__(self, links: Sequence[Link], durations: Sequence[Duration]) -> None:
        self.links, self.durations = tuple(links), tuple(durations)
        if min(min(link[:3]) for link in links) < 0:
            raise ValueError("outlets, inlets and durations are numbered from 0")
        self.kinds = 1 + max(max(link.outlet, link.inlet) for link in links)
        self.link_between = np.full((self.kinds, self.kinds), -1)
        for index, link in enumerate(links):
            if self.link_between[link.outlet, link.inlet] >= 0:
                raise ValueError(f"outlet {link.outlet} is linked twice to inlet {link.inlet}")
            self.link_between[link.outlet, link.inlet] = index
        # Each duration's row is its table, then a cell for its tail and one for the tail's excess.
        self.rows = np.cumsum([0] + [len(duration.table) + 2 for duration in durations])
        self.rules = self._flatten()

    def _flatten(self) -> Rules:
        tails: list[list[int]] = [[] for _ in range(self.kinds)]
        rules = []
        for index, link in sorted(enumerate(self.links), key=lambda pair: pair[1].inlet):
            duration, slots = self.durations[link.duration], tails[link.outlet]
            if duration.tail > -np.inf and link.duration not in slots:
                slots.append(link.duration)
            slot = slots.index(link.duration) if link.duration in slots else -1
            row, size = self.rows[link.duration], len(duration.table)
            rules.append((index, link.outlet, slot, duration.shortest, size, row, link.weight))
        tail_cells = np.full((self.kinds, max(map(len, tails))), -1, np.int64)
        for outlet, slots in enumerate(tails):
            tail_cells[outlet, : len(slots)] = [self.rows[index + 1] - 2 for index in slots]
        inlets = sorted(link.inlet for link in self.links)
        return Rules(
            np.array(rules, RULE),
            np.searchsorted(inlets, np.arange(self.kinds + 1)).astype(np.int64),
            np.concatenate([np.append(d.table, [d.tail, d.decay]) for d in self.durations]),
            tail_cells,
        )
