"""Emissions as plain data."""

from collections.abc import Iterable
from typing import Any

from hmmgenome.core.archive import Data
from hmmgenome.hmm.emissions.base import Emissions, Precomputed
from hmmgenome.hmm.emissions.combined import Combined
from hmmgenome.hmm.emissions.discrete import Categorical, Markov
from hmmgenome.hmm.emissions.gaussian import FullGaussian, Gaussian
from hmmgenome.hmm.emissions.mixture import Mixture
from hmmgenome.hmm.naming import unknown_name

_BUILT_IN: tuple[type[Emissions], ...] = (
    Categorical,
    Markov,
    Gaussian,
    FullGaussian,
    Mixture,
    Combined,
    Precomputed,
)


def emissions_to_data(emissions: Emissions) -> Data:
    """Store the family's name and parameters, which may themselves be emissions."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return [plain(item) for item in value]
        return emissions_to_data(value) if isinstance(value, Emissions) else value

    parameters = {name: plain(value) for name, value in emissions.to_data().items()}
    return {"family": emissions.family, **parameters}


def emissions_from_data(data: Data, families: Iterable[type[Emissions]] = ()) -> Emissions:
    known = {family.family: family for family in (*_BUILT_IN, *families)}

    def rebuilt(value: Any) -> Any:
        if isinstance(value, list):
            return [rebuilt(item) for item in value]
        return build(value) if isinstance(value, dict) and "family" in value else value

    def build(stored: Data) -> Emissions:
        if stored["family"] not in known:
            raise unknown_name("emission type", stored["family"], list(known))
        parameters = {name: rebuilt(value) for name, value in stored.items() if name != "family"}
        return known[stored["family"]].from_data(parameters)

    return build(data)
