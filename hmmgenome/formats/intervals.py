"""Known stretches of one type, such as CpG islands, from BED or GFF3."""

from dataclasses import replace

from hmmgenome.core.errors import DataError
from hmmgenome.formats.annotations import AnnotationFile, on_genome, read_annotation
from hmmgenome.formats.text import PathLike, naming
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome


def read_intervals(
    path: PathLike, genome: Genome | None = None, type: str = "CpG_island"
) -> list[Feature]:
    """Return every row of a BED file, or the rows of one type in a GFF3 file."""
    features = select_intervals(read_annotation(path), type)
    with naming(path):
        if not features:
            raise DataError(f"there are no BED rows, and no GFF3 rows of the type {type}")
        return features if genome is None else on_genome(features, genome, path)


def select_intervals(annotation: AnnotationFile, type: str = "CpG_island") -> list[Feature]:
    if annotation.is_bed:
        return [replace(feature, type=type) for feature in annotation.features]
    return [feature for feature in annotation.features if feature.type == type]
