"""Annotated stretches of a sequence, as the writers take them and the readers give them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

_UNSAFE_IN_IDS = re.compile(r"[^a-zA-Z0-9_.:|+-]")


@dataclass(slots=True)  # Not frozen, which is slow for millions of rows.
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


def feature_id(sequence: str, label: str) -> str:
    """Return an ID such as `chr1_gene7`, which every file format spells the same way."""
    return f"{_id_prefix(sequence)}_{label}"


@lru_cache
def _id_prefix(sequence: str) -> str:
    return _UNSAFE_IN_IDS.sub(lambda match: f"~{match[0].encode().hex('~').upper()}", sequence)
