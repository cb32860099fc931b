"""An annotation in the formats that other tools take: GenBank, GTF, BED12 and NCBI's table."""

from collections.abc import Callable, Iterable
from typing import TextIO

from hmmgenome.formats.export.bed12 import write_bed12
from hmmgenome.formats.export.gtf import write_gtf
from hmmgenome.formats.export.insdc import to_seqrecord, write_feature_table, write_genbank
from hmmgenome.formats.export.loci import Annotated, arrange

WRITERS: dict[str, Callable[[Iterable[Annotated], TextIO], None]] = {
    "genbank": write_genbank,
    "gtf": write_gtf,
    "bed12": write_bed12,
    "tbl": write_feature_table,
}

__all__ = ["WRITERS", "arrange", "to_seqrecord"]
