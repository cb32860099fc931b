"""Choosing a bounded training sample that is spread over a genome."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hmmgenome.sequence.genome import Genome, Record


class Window(NamedTuple):
    record: Record
    start: int
    end: int

    def letters(self) -> bytes:
        return self.record.letters(self.start, self.end)


def spread_sample(genome: Genome, bases: int, width: int) -> list[Window]:
    """Return evenly spaced windows of at most `width`, about `bases` long in all.

    A genome of at most `bases` is returned whole. The order of records makes no difference.
    """
    records = genome.longest_first
    lengths = np.fromiter(map(attrgetter("length"), records), np.int64, len(records))
    firsts = np.append(0, np.cumsum(-(-lengths // width)))  # each record's first window
    count = int(firsts[-1])
    chosen = np.arange(count)
    if genome.length > bases:
        wanted = max(1, round(count * bases / genome.length))
        chosen = ((np.arange(wanted) + 0.5) * count / wanted).astype(int)
    owners = firsts.searchsorted(chosen, "right") - 1
    starts = (chosen - firsts[owners]) * width
    ends = np.minimum(starts + width, lengths[owners])
    return list(map(Window, (records[i] for i in owners.tolist()), starts.tolist(), ends.tolist()))
