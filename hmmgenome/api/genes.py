"""Finding genes from Python, and what the options mean for every interface."""

from collections.abc import Sequence
from typing import Literal

from hmmgenome.api.results import Genes
from hmmgenome.api.sources import Source, as_genome
from hmmgenome.core.errors import OptionError
from hmmgenome.formats.hints import read_hints
from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.models import Stored, as_model
from hmmgenome.formats.text import PathLike
from hmmgenome.genes import finder
from hmmgenome.genes.model import GeneModel, Kind
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome


def find_genes(
    genome: Source,
    *,
    model: GeneModel | PathLike | None = None,
    kind: Kind | Literal["auto"] = "auto",
    table: int | Literal["auto"] = "auto",
    circular: bool = False,
    metagenome: bool | None = None,
    hints: PathLike | None = None,
    annotation: PathLike | None = None,
    adapt: GeneModel | PathLike | None = None,
    threads: int | None = None,
) -> Genes:
    """Train on a genome, unless given a `model`, and return its protein-coding genes.

    The genome may be a file, a `Genome`, Biopython records or plain strings. The options are
    those of `hmmgenome genes`.
    """
    options = GeneOptions(model, kind, table, metagenome, hints, annotation, adapt)
    records = as_genome(genome, circular)
    evidence = options.read_hints(records)
    trained, report = options.model_for(records, evidence, threads)
    found = finder.decode(trained, records, hints=evidence, threads=threads)
    return Genes(tuple(gene for _, genes in found for gene in genes), records, trained, report)


class GeneOptions:
    """Options that agree with each other, with their models loaded once for all genomes."""

    def __init__(
        self,
        model: GeneModel | PathLike | None = None,
        kind: Kind | Literal["auto"] = "auto",
        table: int | str = "auto",
        metagenome: bool | None = None,
        hints: PathLike | None = None,
        annotation: PathLike | None = None,
        adapt: GeneModel | PathLike | None = None,
    ) -> None:
        if model and (annotation or adapt):
            raise OptionError("--model skips training, so --annotation and --adapt do not apply")
        if metagenome and kind == "eukaryote":
            raise OptionError("--metagenome is for prokaryotes, so not for --kind eukaryote")
        self._kind = None if kind == "auto" else kind
        self._table = None if table == "auto" else int(table)
        self._metagenome, self._hints, self._annotation = metagenome, hints, annotation
        self._adapt = as_model(adapt, GeneModel, "genes").model if adapt else None
        self._given = as_model(model, GeneModel, "genes") if model else None
        if self._given:
            self._check_agreement(self._given.model)

    def read_hints(self, genome: Genome) -> list[Feature]:
        return read_hints(self._hints, genome) if self._hints else []

    def model_for(
        self, genome: Genome, hints: Sequence[Feature], threads: int | None
    ) -> Stored[GeneModel]:
        """Return the given model, or train one."""
        if self._given:
            return self._given
        known = read_genes(self._annotation, genome) if self._annotation else None
        model, report = finder.train(
            genome,
            kind=self._kind,
            table=self._table,
            metagenome=self._metagenome,
            annotation=known.genes if known else None,
            hints=hints,
            adapt=self._adapt,
            threads=threads,
        )
        if known:
            report["annotation"] = {"genes": len(known.genes), "skipped": known.skipped}
        return Stored(model, report)

    def _check_agreement(self, model: GeneModel) -> None:
        """Refuse options that the model would silently overrule."""
        if self._kind not in (None, model.kind):
            raise OptionError(f"--kind is {self._kind}, but the model is of a {model.kind}")
        if self._table not in (None, model.table):
            raise OptionError(f"--table is {self._table}, but the model has table {model.table}")
        mixed = getattr(model.grammar, "mixed", False)
        if self._metagenome not in (None, mixed):
            species = "several" if mixed else "one"
            raise OptionError(f"--metagenome contradicts the model, which is of {species} species")
