"""Training a model on a genome or a metagenome."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.core.threads import ordered_map
from hmmgenome.core.training import Training
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.prokaryote.classes import ContigClass, classify
from hmmgenome.genes.prokaryote.clues import Clues
from hmmgenome.genes.prokaryote.codes import BACTERIAL
from hmmgenome.genes.prokaryote.detection import CODE_SAMPLE, detect_mixture, detect_table
from hmmgenome.genes.prokaryote.fitting import fit, sample_gc, training_sample
from hmmgenome.genes.prokaryote.model import ProkaryoteModel, bundled_generic
from hmmgenome.genes.prokaryote.parameters import Generic, Species
from hmmgenome.genes.prokaryote.pieces import batches
from hmmgenome.genes.prokaryote.summary import describe_signals
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome, Record
from hmmgenome.sequence.sampling import spread_sample

_METAGENOME_SAMPLE = 60_000_000  # bases whose contigs are sorted into classes
_METAGENOME_WINDOW = 2_000


def train(
    genome: Genome,
    *,
    table: int | None = None,
    metagenome: bool | None = None,
    annotation: Sequence[Gene] | None = None,
    hints: Sequence[Feature] = (),
    adapt: ProkaryoteModel | None = None,
    threads: int | None = None,
) -> tuple[ProkaryoteModel, Data]:
    """Return a model and a report of what was decided. `None` has a choice made from the data."""
    generic = adapt.generic if adapt else bundled_generic()
    clues = Clues(annotation or (), hints)
    if annotation is not None and not len(Clues(annotation)):
        raise DataError("the annotation has no gene without introns, so none to train on")
    mixed, mixed_reason = detect_mixture(genome) if metagenome is None else (metagenome, "given")
    table_reason, table_varies = "given", mixed and table is None
    if table_varies:
        table_reason = "each sequence of a metagenome has its own detected; 11 is the default"
    elif table is None:
        table, table_reason = detect_table(generic, genome)
    if mixed:
        groups = _group(generic, genome, table, threads)
    else:
        groups = {ContigClass(table or BACTERIAL, sample_gc(genome)): genome}
    trainings = [
        fit(generic, _prior(generic, group, adapt), training_sample(part), clues, mixed, threads)
        for group, part in groups.items()
    ]
    species = tuple(training.model for training in trainings)
    model = ProkaryoteModel(table or BACTERIAL, mixed, table_varies, species, generic)
    report = {
        "table": model.table,
        "table_reason": table_reason,
        "metagenome": mixed,
        "metagenome_reason": mixed_reason,
    }
    return model, report | _describe(trainings)


def _group(
    generic: Generic, genome: Genome, table: int | None, threads: int | None
) -> dict[ContigClass, Genome]:
    windows = spread_sample(genome, _METAGENOME_SAMPLE, _METAGENOME_WINDOW)
    records = list(dict.fromkeys(window.record for window in windows))
    parts = list(batches(records, lambda record: min(record.length, CODE_SAMPLE)))
    groups: dict[ContigClass, list[Record]] = defaultdict(list)
    found = ordered_map(lambda part: classify(generic, part, table), parts, threads)
    for part, classes in zip(parts, found, strict=True):
        for record, group in zip(part, classes, strict=True):
            groups[group].append(record)
    return {group: Genome(tuple(groups[group])) for group in sorted(groups)}


def _prior(generic: Generic, group: ContigClass, adapt: ProkaryoteModel | None) -> Species:
    """Start from the given model's nearest species that has the right code, or else from none."""
    relatives = [s for s in (adapt.species if adapt else ()) if s.table == group.table]
    if not relatives:
        return generic.species(*group)
    return replace(min(relatives, key=lambda species: abs(species.gc - group.gc)), gc=group.gc)


def _describe(trainings: list[Training[Species]]) -> Data:
    """Report on the species with the most genes, and list all."""
    largest = trainings[int(np.argmax([training.model.genes for training in trainings]))]
    return {
        "training": {"history": list(largest.history), "stop_reason": largest.stop_reason},
        "trained_on": [
            {"table": s.table, "gc": round(s.gc, 4), "genes": round(s.genes)}
            for s in (training.model for training in trainings)
        ],
    } | describe_signals(largest.model)
