"""Choosing a bounded training sample that is spread over a genome."""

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
    windows = [
        Window(record, start, min(start + width, record.length))
        for record in sorted(genome, key=lambda record: (-record.length, record.name))
        for start in range(0, record.length, width)
    ]
    total = genome.length
    if total <= bases:
        return windows
    count = max(1, round(len(windows) * bases / total))
    return [windows[i] for i in ((np.arange(count) + 0.5) * len(windows) / count).astype(int)]
