"""Self-training hidden Markov models that find genes and CpG islands in a genome.

Names are imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hmmgenome.core.errors import DataError as DataError
    from hmmgenome.formats.sequences import read_genome as read_genome

__version__ = "0.1.0"

_NAMES = {
    "core.errors": ["DataError"],
    "formats.sequences": ["read_genome"],
    "hmm": ["HMM", "Categorical"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
