"""A trained model, and its checked way to and from stored data."""

from dataclasses import asdict, dataclass, field
from functools import cache

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hmmgenome.core.archive import Data, bundled
from hmmgenome.genes.prokaryote.codes import START_CODONS
from hmmgenome.genes.prokaryote.grammar import GAP_SHAPE
from hmmgenome.genes.prokaryote.network import Network
from hmmgenome.genes.prokaryote.parameters import Generic, Species, Starts
from hmmgenome.genes.prokaryote.signals import (
    MOTIF_TRIPLETS,
    MOTIFS,
    START_CONTEXT_SHAPE,
    STOP_CONTEXT_SHAPE,
    Motif,
)
from hmmgenome.sequence.genetic_code import genetic_code

GENERIC_FILE = "generic.zip"

# Values within these ranges cannot overflow.
_SHARES = (1e-30, 1.0)
_ODDS = (1e-30, 1e9)
_LOGS = (-200.0, 200.0)
_WEIGHTS = (-1e6, 1e6)
_MOST_UNITS = 1024


@dataclass(frozen=True, eq=False)
class ProkaryoteModel:
    """One species, or if `mixed`, one for each class of contig that a metagenome's sample had.

    It holds its own copy of the generic parameters, so a later release gives the same genes.
    """

    table: int
    mixed: bool
    table_varies: bool  # each contig's genetic code is detected anew
    species: tuple[Species, ...] = field(repr=False)
    generic: Generic = field(repr=False)

    def to_data(self) -> Data:
        return asdict(self)

    @classmethod
    def from_data(cls, data: Data) -> "ProkaryoteModel":
        species, generic = tuple(map(_species, data["species"])), _generic(data["generic"])
        if not data["mixed"] and len(species) != 1:
            raise ValueError(f"the model of one genome has {len(species)} species")
        known = bundled_generic()
        unknown = set(generic.frame_network.inputs) - set(known.frame_network.inputs)
        unknown |= set(generic.start_network.inputs) - set(known.start_network.inputs)
        if unknown:
            raise ValueError(f"a network has the unknown input {unknown.pop()!r}")
        return cls(_table(data), bool(data["mixed"]), bool(data["table_varies"]), species, generic)


@cache
def bundled_generic() -> Generic:
    return _generic(bundled(__package__, GENERIC_FILE))


def _generic(data: Data) -> Generic:
    return Generic(
        _array(data, "coding_trend", (3, 64, 64), _LOGS),
        _array(data, "background_trend", (3, 64, 64), _LOGS),
        _starts(data["starts"]),
        _array(data, "stop_context", STOP_CONTEXT_SHAPE, _ODDS),
        _array(data, "gaps", GAP_SHAPE, _SHARES),
        _array(data, "lengths", (2,), _SHARES),
        _array(data, "gap_weights", GAP_SHAPE, _LOGS),
        _network(data["frame_network"]),
        _network(data["start_network"]),
    )


def _species(data: Data) -> Species:
    return Species(
        _table(data),
        float(_array(data, "gc", (), (0, 1))),
        float(_array(data, "genes", (), (0, 1e12))),
        _array(data, "coding", (64, 64), _SHARES),
        _array(data, "background", (64, 64), _SHARES),
        _starts(data["starts"]),
        _array(data, "stop_context", STOP_CONTEXT_SHAPE, _ODDS),
        _array(data, "gaps", GAP_SHAPE, _SHARES),
        _array(data, "lengths", (2,), _SHARES),
    )


def _starts(data: Data) -> Starts:
    motifs = {
        name: Motif(
            _array(data["motifs"][name], "triplets", (MOTIF_TRIPLETS, 64), _SHARES),
            _array(data["motifs"][name], "spacers", (len(range(*spacers)),), _SHARES),
        )
        for name, spacers in MOTIFS.items()
    }
    return Starts(
        _array(data, "codons", (len(START_CODONS),), _SHARES),
        _array(data, "context", START_CONTEXT_SHAPE, _ODDS),
        motifs,
        _array(data, "shares", (len(MOTIFS) + 1,), _SHARES),
    )


def _network(data: Data) -> Network:
    inputs, units = tuple(dict.fromkeys(data["inputs"])), min(len(data["bias"]), _MOST_UNITS)
    return Network(
        inputs,
        _array(data, "direct", (len(inputs),), _WEIGHTS, np.float32),
        _array(data, "hidden", (units, len(inputs)), _WEIGHTS, np.float32),
        _array(data, "bias", (units,), _WEIGHTS, np.float32),
        _array(data, "output", (units,), _WEIGHTS, np.float32),
    )


def _table(data: Data) -> int:
    return genetic_code(int(data["table"])).table


def _array(
    data: Data,
    name: str,
    shape: tuple[int, ...],
    limits: tuple[float, float],
    dtype: DTypeLike = np.float64,
) -> NDArray:
    values = np.array(data[name], dtype, order="C")
    if values.shape != shape:
        raise ValueError(f"{name} has the shape {values.shape}, not {shape}")
    if not ((limits[0] <= values) & (values <= limits[1])).all():
        raise ValueError(f"{name} has values outside {limits[0]:g} to {limits[1]:g}")
    return values
