"""Annotated stretches of a sequence, as the writers take them and the readers give them."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Feature:
    """One row of an annotation. `ID` and `Parent` attributes tie rows together, as in GFF3."""

    sequence: str
    type: str
    start: int
    end: int
    strand: str = "."
    score: float | None = None
    phase: int | None = None
    attributes: Mapping[str, str | int | float] = field(default_factory=dict)
