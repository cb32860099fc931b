"""Finding CpG islands from Python, and what the options mean for every interface."""

from logging import getLogger

from hmmgenome.api.results import Islands
from hmmgenome.api.sources import Source, as_genome
from hmmgenome.core.errors import OptionError
from hmmgenome.cpg import IslandModel, decode, train
from hmmgenome.formats.islands import read_islands
from hmmgenome.formats.models import Stored, as_model
from hmmgenome.formats.text import PathLike
from hmmgenome.sequence.genome import Genome

logger = getLogger(__name__)


def find_islands(
    genome: Source,
    *,
    model: IslandModel | PathLike | None = None,
    annotation: PathLike | None = None,
    adapt: IslandModel | PathLike | None = None,
    threads: int | None = None,
) -> Islands:
    """Train on a genome, unless given a `model`, and return its CpG islands.

    The genome may be a file, a `Genome`, Biopython records or plain strings. Where it is of a
    kind that has no islands, the result's `report["reason"]` says why.
    """
    options, records = IslandOptions(model, annotation, adapt), as_genome(genome)
    trained, report = options.model_for(records, threads)
    found = decode(trained, records, threads)
    return Islands(tuple(i for _, islands in found for i in islands), records, trained, report)


class IslandOptions:
    """Options that agree with each other, with their models loaded once for all genomes."""

    def __init__(
        self,
        model: IslandModel | PathLike | None = None,
        annotation: PathLike | None = None,
        adapt: IslandModel | PathLike | None = None,
    ) -> None:
        if model and (annotation or adapt):
            raise OptionError("--model skips training, so --annotation and --adapt do not apply")
        self._annotation = annotation
        self._adapt = as_model(adapt, IslandModel, "cpg").model if adapt else None
        self._given = as_model(model, IslandModel, "cpg") if model else None

    def model_for(self, genome: Genome, threads: int | None) -> Stored[IslandModel]:
        """Return the given model, or train one."""
        if not self._given:
            known = read_islands(self._annotation, genome) if self._annotation else None
            return Stored(*train(genome, annotation=known, adapt=self._adapt, threads=threads))
        model, report = self._given
        if not model.has_islands and report.get("genome_bases") != genome.length:
            logger.warning("the model is of a genome without islands, so it finds none here")
        return self._given
