"""Finding CpG islands from Python."""

from logging import getLogger

from hmmgenome.api.results import Islands
from hmmgenome.api.sources import Source, as_genome
from hmmgenome.core.errors import DataError
from hmmgenome.cpg import IslandModel, decode, train
from hmmgenome.formats.islands import read_islands
from hmmgenome.formats.models import as_model
from hmmgenome.formats.text import PathLike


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
    records = as_genome(genome)
    if model is None:
        trained, report = train(
            records,
            annotation=read_islands(annotation, records) if annotation else None,
            adapt=as_model(adapt, IslandModel, "cpg").model if adapt else None,
            threads=threads,
        )
    elif annotation or adapt:
        raise DataError("`model` skips training, so the options that direct it do not apply")
    else:
        trained, report = as_model(model, IslandModel, "cpg")
        if not trained.has_islands:
            getLogger(__name__).warning("the model was trained on a genome without islands")
    found = decode(trained, records, threads)
    return Islands(tuple(i for _, islands in found for i in islands), records, trained, report)
