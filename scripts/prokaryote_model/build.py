"""The generic model, from a set of references."""

from collections.abc import Sequence
from dataclasses import replace

from hmmgenome.genes.prokaryote.parameters import Generic
from scripts.prokaryote_model.examples import genome_examples, mixture_examples
from scripts.prokaryote_model.labels import Labeller
from scripts.prokaryote_model.networks import fit_networks
from scripts.prokaryote_model.references import Reference
from scripts.prokaryote_model.tables import generic_tables

_ROUNDS = ({"fits": 1, "epochs": 4}, {"fits": 3, "epochs": 12})
"""The examples come from self-training, which needs networks: a rough round goes first."""


def build_generic(references: Sequence[Reference]) -> Generic:
    """The networks see each genome through tables made without it, as they will see a user's."""
    label, generic = Labeller(references), generic_tables(references)
    without = {
        r: generic_tables([other for other in references if other is not r]) for r in references
    }
    for effort in _ROUNDS:
        examples = mixture_examples(generic, references, label)
        for reference, tables in without.items():
            stranger = replace(
                tables,
                gap_weights=generic.gap_weights,
                frame_network=generic.frame_network,
                start_network=generic.start_network,
            )
            examples += genome_examples(stranger, reference, label)
        generic = fit_networks(generic, examples, **effort)
    return generic
