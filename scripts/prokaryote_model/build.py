"""The generic model, from a set of references."""

from collections.abc import Sequence

from hmmgenome.genes.prokaryote.parameters import Generic
from scripts.prokaryote_model.examples import genome_examples, mixture_examples
from scripts.prokaryote_model.labels import Labeller
from scripts.prokaryote_model.networks import fit_networks
from scripts.prokaryote_model.references import Reference
from scripts.prokaryote_model.tables import generic_tables


def build_generic(references: Sequence[Reference]) -> Generic:
    """The networks see each genome through tables made without it, as they will see a user's."""
    label, tables = Labeller(references), generic_tables(references)
    examples = mixture_examples(tables, references, label)
    for reference in references:
        others = [other for other in references if other is not reference]
        examples += genome_examples(generic_tables(others), reference, label)
    return fit_networks(tables, examples)
