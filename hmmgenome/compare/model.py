"""A genome's model: non-coding DNA, and two classes of gene in three phases on both strands."""

from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Self

import numpy as np

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.hmm import HMM, Markov, Reading
from hmmgenome.hmm.probabilities import stationary
from hmmgenome.sequence.alphabet import IUPAC_CLASSES, encode_iupac

MAX_ORDER = 5
ANY_BASE = IUPAC_CLASSES[:1]
"""The class of N. Tables with no other are a third of the size, and serve nearly every query."""

GENE_CLASSES = ("typical", "atypical")
_CODON_POSITIONS = {"+": (1, 2, 3), "-": (3, 2, 1)}
CYCLES = {
    (kind, strand): tuple(f"{kind}{strand}{position}" for position in _CODON_POSITIONS[strand])
    for kind, strand in product(GENE_CLASSES, "+-")
}
"""The states of one codon, from left to right."""
NONCODING = "noncoding"
STATES = (NONCODING, *(state for cycle in CYCLES.values() for state in cycle))
LABELS = (NONCODING, *("forward" if "+" in state else "reverse" for state in STATES[1:]))

_GENE_CODONS, _SPACER_BASES = 250, 125


def build(emissions: Markov) -> HMM:
    """Return a model with these emissions, and with genes and spacers of ordinary length."""
    transitions = {NONCODING: {NONCODING: 1 - 1 / _SPACER_BASES}}
    for first, second, third in CYCLES.values():
        transitions[NONCODING][first] = 1 / _SPACER_BASES / len(CYCLES)
        transitions[first], transitions[second] = {second: 1.0}, {third: 1.0}
        transitions[third] = {first: 1 - 1 / _GENE_CODONS, NONCODING: 1 / _GENE_CODONS}
    return start_anywhere(HMM({NONCODING: 1.0}, transitions, emissions, STATES, labels=LABELS))


def start_anywhere(hmm: HMM) -> HMM:
    """Start in each state as often as the chain is in it, for a query is cut out at random."""
    return replace(hmm, start=stationary(hmm.transitions))


def at_order(emissions: Markov, order: int) -> Markov:
    """Return the same emissions written out for longer contexts, or averaged over shorter ones."""
    assert emissions.context_weights is not None
    if order == emissions.order:
        return emissions
    words = emissions.probabilities * emissions.context_weights[:, :, None]
    if order < emissions.order:
        words = words.reshape(len(words), -1, 4**order, 4).sum(axis=1)
    else:
        words = np.tile(words, (1, 4 ** (order - emissions.order), 1))
    weights = words.sum(axis=2)
    return Markov(words / weights[:, :, None], ANY_BASE, weights)


@dataclass(frozen=True, eq=False)
class GenomeModel:
    """`probabilities[state, context, base]`, and how common each context is in each state."""

    transitions: np.ndarray
    probabilities: np.ndarray
    context_weights: np.ndarray

    @classmethod
    def of(cls, hmm: HMM) -> Self:
        """Keep a trained model, in single precision to halve its file."""
        tables = hmm.emissions.to_data()
        return cls(
            hmm.transitions,
            tables["probabilities"].astype(np.float32),
            tables["context_weights"].astype(np.float32),
        )

    @property
    def emissions(self) -> Markov:
        return Markov(self.probabilities, ANY_BASE, self.context_weights)

    def hmm(self, emissions: Markov | None = None) -> HMM:
        uniform = np.full(len(STATES), 1 / len(STATES))
        return start_anywhere(
            HMM(uniform, self.transitions, emissions or self.emissions, STATES, labels=LABELS)
        )

    def labelled(self) -> Reading:
        """Return the model as `align` takes it, with the labels noncoding, forward and reverse."""
        hmm = self.hmm(replace(self.emissions, classes=IUPAC_CLASSES))
        return Reading(hmm, lambda letters: (encode_iupac(letters), None))

    def to_data(self) -> Data:
        return {"states": list(STATES)} | vars(self)

    @classmethod
    def from_data(cls, data: Data) -> Self:
        model = cls(*(np.asarray(data[field.name]) for field in fields(cls)))
        emissions = model.emissions
        if (
            tuple(data["states"]) != STATES
            or emissions.n_symbols != 4
            or emissions.order > MAX_ORDER
            or emissions.probabilities.min() <= 0
        ):
            raise DataError("the model file is damaged: it lacks the states of a genome model")
        model.hmm(emissions)  # Checks the transitions.
        return model
