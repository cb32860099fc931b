"""A gene model of either kind. Each grammar is imported only when it is needed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from hmmgenome.core.archive import Data

if TYPE_CHECKING:
    from hmmgenome.genes.eukaryote import EukaryoteModel
    from hmmgenome.genes.prokaryote import ProkaryoteModel

Kind = Literal["prokaryote", "eukaryote"]


@dataclass(frozen=True)
class GeneModel:
    """A trained grammar, and which of the two it is."""

    kind: Kind
    grammar: "ProkaryoteModel | EukaryoteModel"

    @property
    def table(self) -> int:
        return self.grammar.table

    def to_data(self) -> Data:
        return {"kind": self.kind, "grammar": self.grammar.to_data()}

    @classmethod
    def from_data(cls, data: Data) -> "GeneModel":
        if data["kind"] == "prokaryote":
            from hmmgenome.genes.prokaryote import ProkaryoteModel

            return cls("prokaryote", ProkaryoteModel.from_data(data["grammar"]))
        if data["kind"] == "eukaryote":
            from hmmgenome.genes.eukaryote import EukaryoteModel

            return cls("eukaryote", EukaryoteModel.from_data(data["grammar"]))
        raise ValueError(f"there is no gene grammar called {data['kind']!r}")
