"""Known CpG islands, from BED or GFF3."""

from collections.abc import Iterable

from hmmgenome.core.errors import DataError
from hmmgenome.formats import bed
from hmmgenome.formats.annotations import on_genome, read_annotation
from hmmgenome.formats.text import PathLike, naming
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome


def read_islands(path: PathLike, genome: Genome) -> list[Feature]:
    islands = select_islands(read_annotation(path).features)
    with naming(path):
        if not islands:
            raise DataError("there are no BED intervals, and no GFF3 rows of the type CpG_island")
        return on_genome(islands, genome, path)


def select_islands(features: Iterable[Feature]) -> list[Feature]:
    return [feature for feature in features if feature.type in (bed.TYPE, "CpG_island")]
