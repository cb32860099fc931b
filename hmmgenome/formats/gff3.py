"""Writing GFF3, specification 1.26."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import Protocol

from hmmgenome.sequence.features import Feature, feature_id

HEADER = "##gff-version 3\n"
SOURCE = "hmmgenome"

_RESERVED_IN_NAMES = re.compile(r"[^a-zA-Z0-9.:^*$@!+_?|-]")
_RESERVED_IN_TEXT = re.compile(r"[\x00-\x1f\x7f%;=&,]")


class Landmark(Protocol):
    """The sequence that features lie on, such as a `Record`."""

    @property
    def name(self) -> str: ...
    @property
    def length(self) -> int: ...
    @property
    def circular(self) -> bool: ...


def format_record(record: Landmark, features: Iterable[Feature]) -> str:
    """Return one sequence's part of a file. A file is `HEADER` followed by such parts."""
    name, length = record.name, record.length
    if record.circular:
        attributes = {"ID": feature_id(name, "region"), "Is_circular": "true"}
        features = chain([Feature(name, "region", 0, length, attributes=attributes)], features)
    region = format_region(name, length)
    return region + "".join(map(format_feature, features)) if features else region


def format_region(name: str, length: int) -> str:
    return f"##sequence-region {escape_name(name)} 1 {length}\n"


def format_feature(feature: Feature) -> str:
    return (
        f"{_opening(feature.sequence, feature.type)}\t{feature.start + 1}\t{feature.end}\t"
        f"{format_score(feature.score)}\t{feature.strand}\t"
        f"{'.' if feature.phase is None else feature.phase}\t"
        f"{_format_attributes(feature.attributes)}\n"
    )


def format_score(score: float | None) -> str:
    return "." if score is None else f"{score:.4f}"


@lru_cache
def escape_name(name: str) -> str:
    """Return a sequence's name as column 1 spells it."""
    return _RESERVED_IN_NAMES.sub(_percent, name)


@lru_cache
def _opening(sequence: str, type: str) -> str:
    return f"{escape_name(sequence)}\t{SOURCE}\t{_escape(type)}"


def _format_attributes(attributes: Mapping[str, str | int | float]) -> str:
    pairs = []
    for key, value in attributes.items():
        if not isinstance(value, str):
            value = f"{value:.6g}" if isinstance(value, float) else str(value).lower()
        elif not value.isidentifier():  # Far quicker than a search for what is reserved.
            value = _escape(value)
        pairs.append(f"{key if key.isidentifier() else _escape(key)}={value}")
    return ";".join(pairs) or "."


def _escape(text: str) -> str:
    return _RESERVED_IN_TEXT.sub(_percent, text)


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())
