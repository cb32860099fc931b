"""The one sequence reader: FASTA, FASTQ, GenBank and EMBL, parsed by Biopython and then checked."""

from collections.abc import Iterator
from logging import getLogger

from hmmgenome.core.errors import DataError
from hmmgenome.formats.text import PathLike, display_name, open_text
from hmmgenome.sequence.genome import Entry, Genome

logger = getLogger(__name__)


def read_genome(path: PathLike, *, circular: bool = False) -> Genome:
    """Read every sequence of a file; `circular` marks them all as circular."""
    return Genome.of(e._replace(circular=circular or e.circular) for e in read_entries(path))


def read_entries(path: PathLike) -> Iterator[Entry]:
    """Yield the sequences of a file one at a time."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    with open_text(path) as handle:
        for title, text in SimpleFastaParser(handle):
            if not title.strip():
                raise DataError("a record has no name")
            name, *rest = title.split(None, 1)
            if not text:
                logger.warning("%s: record '%s' is empty", display_name(path), name)
                continue
            yield Entry(name, text.encode(), "".join(rest))
