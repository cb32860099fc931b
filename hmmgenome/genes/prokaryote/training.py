"""Training a model on a genome or a metagenome."""

from collections import defaultdict
from collections.abc import Sequence
from logging import getLogger

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.core.progress import track
from hmmgenome.core.threads import ordered_map
from hmmgenome.core.training import Training
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.prokaryote.adaptation import adapted_prior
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

logger = getLogger(__name__)

_METAGENOME_SAMPLE = 40_000_000  # bases whose contigs are sorted into classes
_METAGENOME_WINDOW = 5_000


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
    mixed, mixed_reason = (
        detect_mixture(generic, genome) if metagenome is None else (metagenome, "given")
    )
    table, table_reason = _choose_table(generic, genome, table, mixed)
    if mixed:
        groups = _group(generic, genome, table, threads)
    else:
        groups = {ContigClass(table or BACTERIAL, sample_gc(genome)): genome}
    if adapt and adapt.species and not any(_relative(adapt, group) for group in groups):
        logger.warning("the model to adapt has another genetic code, so training starts afresh")

    def train_group(group: ContigClass) -> tuple[Training[Species], Data]:
        sample, prior, adapted = training_sample(groups[group]), generic.species(*group), {}
        if relative := _relative(adapt, group):
            prior, adapted["adapted_weight"] = adapted_prior(generic, prior, relative, sample)
        training = fit(generic, prior, sample, clues, mixed, 1 if len(groups) > 1 else threads)
        genes = round(training.model.genes - prior.genes)
        return training, {"table": group.table, "gc": round(group.gc, 4), "genes": genes} | adapted

    results = ordered_map(train_group, groups, threads if len(groups) > 1 else 1)
    trainings, summaries = zip(
        *track(results, "Training", len(groups), "classes of contig"), strict=True
    )
    species = tuple(training.model for training in trainings)
    model = ProkaryoteModel(table or BACTERIAL, mixed, table is None, species, generic)
    largest = max(trainings, key=lambda training: training.model.genes)
    report = {
        "table": model.table,
        "table_reason": table_reason,
        "metagenome": mixed,
        "metagenome_reason": mixed_reason,
        "trained_on": list(summaries),
        "training": {"history": list(largest.history), "stop_reason": largest.stop_reason},
    }
    return model, report | describe_signals(largest.model)


def _choose_table(
    generic: Generic, genome: Genome, given: int | None, mixed: bool
) -> tuple[int | None, str]:
    if given is not None:
        return given, "given"
    if mixed:
        return None, "each sequence of a metagenome has its own detected; 11 is the default"
    return detect_table(generic, genome)


def _group(
    generic: Generic, genome: Genome, table: int | None, threads: int | None
) -> dict[ContigClass, Genome]:
    """Sort a sample of a metagenome's contigs into classes."""
    windows = spread_sample(genome, _METAGENOME_SAMPLE, _METAGENOME_WINDOW)
    records = list(dict.fromkeys(window.record for window in windows))
    parts = list(batches(records, lambda record: min(record.length, CODE_SAMPLE)))
    groups: dict[ContigClass, list[Record]] = defaultdict(list)
    found = ordered_map(lambda part: classify(generic, part, table), parts, threads)
    for part, classes in zip(parts, found, strict=True):
        for record, group in zip(part, classes, strict=True):
            groups[group].append(record)
    return {group: Genome(tuple(groups[group])) for group in sorted(groups)}


def _relative(model: ProkaryoteModel | None, group: ContigClass) -> Species | None:
    """Return the model's species of this genetic code that is nearest in GC content."""
    relatives = [s for s in (model.species if model else ()) if s.table == group.table]
    return min(relatives, key=lambda species: abs(species.gc - group.gc), default=None)
