"""A protein-coding gene, from either grammar or from a known annotation."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Gene:
    """The coding parts of one transcript, stop codon included.

    `parts` run left to right on either strand; a gene across the origin ends beyond its sequence.
    `phase` counts the bases before the first whole codon at the 5' end. `probability` is the
    posterior of a spliced gene's whole structure, or that a prokaryotic gene ends at this stop.
    """

    sequence: str
    strand: str
    parts: tuple[tuple[int, int], ...]
    has_start: bool = True
    has_stop: bool = True
    phase: int = 0
    probability: float = 1.0
    part_probabilities: tuple[float, ...] = ()
    attributes: Mapping[str, str | int | float] = field(default_factory=dict)

    @property
    def start(self) -> int:
        return self.parts[0][0]

    @property
    def end(self) -> int:
        return self.parts[-1][1]

    @property
    def coding_length(self) -> int:
        length = 0
        for start, end in self.parts:  # Thrice as fast as `sum`, and most genes have one part.
            length += end - start
        return length
