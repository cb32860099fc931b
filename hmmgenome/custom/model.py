"""A user's model: an HMM whose states emit bases."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self, cast

from numpy.typing import ArrayLike

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.hmm import HMM, Markov, Reading
from hmmgenome.hmm.naming import unknown_name
from hmmgenome.sequence.alphabet import IUPAC_CLASSES, encode_iupac

BASES = "ACGT"
MAX_ORDER = 8
DEFAULT_TYPE = "biological_region"


def base_emissions(probabilities: ArrayLike) -> Markov:
    """Return emissions from states x contexts x ACGT that sum over what IUPAC codes stand for."""
    return Markov(probabilities, IUPAC_CLASSES)


@dataclass(frozen=True, eq=False)
class CustomModel:
    """`hmm` has `base_emissions`. `types` gives some labels their own GFF3 type."""

    hmm: HMM
    types: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        emissions = self.hmm.emissions
        on_bases = isinstance(emissions, Markov) and emissions.n_symbols == len(BASES)
        if not on_bases or self.emissions.classes != IUPAC_CLASSES:
            raise DataError("a model of DNA needs the emissions of `base_emissions`")
        for label, name in self.types.items():
            if label not in self.hmm.label_names:
                raise unknown_name("label", label, self.hmm.label_names)
            if not isinstance(name, str) or not name:
                raise DataError(f"the type of {label!r} must be a word")

    @property
    def emissions(self) -> Markov:
        return cast(Markov, self.hmm.emissions)

    def labelled(self) -> Reading:
        return Reading(self.hmm, lambda letters: (encode_iupac(letters), None))

    def describe_states(self) -> list[str]:
        """Return a line about each state's emissions, averaged over the contexts."""
        table = self.emissions.probabilities.reshape(self.hmm.n_states, -1, len(BASES))
        order = f" (order {self.emissions.order})" if self.emissions.order else ""
        return [
            "  ".join(f"{base} {share:.2f}" for base, share in zip(BASES, row, strict=True)) + order
            for row in table.mean(axis=1)
        ]

    def to_data(self) -> Data:
        return {"hmm": self.hmm.to_data(), "types": dict(self.types)}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(HMM.from_data(data["hmm"]), dict(data["types"]))
