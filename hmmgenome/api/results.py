"""What was found in a genome, and the forms in which it can be had."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from hmmgenome.api.tables import feature_table, table
from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.formats import gff3
from hmmgenome.formats.models import Storable, write_model
from hmmgenome.formats.names import EXPORT_FORMATS, ending, export_format
from hmmgenome.formats.output import output_text
from hmmgenome.formats.text import PathLike
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Genome, Record

if TYPE_CHECKING:
    import pandas as pd
    from Bio.SeqRecord import SeqRecord

    from hmmgenome.cpg import IslandModel  # noqa: F401
    from hmmgenome.genes.model import GeneModel  # noqa: F401

Item = TypeVar("Item", Gene, Feature)
Model = TypeVar("Model", bound=Storable)

_GENE_FIELDS = (
    *("sequence", "start", "end", "strand", "probability"),
    *("parts", "has_start", "has_stop"),
)


@dataclass(frozen=True, repr=False)
class Annotation(Sequence[Item], Generic[Item, Model]):
    """What was found, with the `model` that found it and a `report` of its training."""

    items: tuple[Item, ...]
    genome: Genome = field(compare=False)
    model: Model = field(compare=False)
    report: Data = field(compare=False)

    _KIND: ClassVar[str]

    @property
    @abstractmethod
    def features(self) -> list[Feature]:
        """The rows of the GFF3 file."""

    @abstractmethod
    def to_dataframe(self) -> "pd.DataFrame":
        """Return a row each. As in Python's slices, `start` counts from 0 and `end` is left out."""

    def to_seqrecords(
        self, *others: "Annotation[Any, Any]", locus_tag: str | None = None
    ) -> "list[SeqRecord]":
        """Return a new Biopython record per sequence, with these features and those of `others`."""
        from hmmgenome.formats.export import arrange, to_seqrecord

        features = chain.from_iterable(annotation.features for annotation in (self, *others))
        return list(map(to_seqrecord, arrange(self.genome, features, locus_tag)))

    def write(
        self, path: PathLike, format: str | None = None, locus_tag: str | None = None
    ) -> None:
        """Write gff3, genbank, gtf, bed12 or tbl: by default, what the file's ending says."""
        from hmmgenome.formats.export import WRITERS, arrange

        path = Path(path)
        format = format or ("gff3" if ending(path) in (".gff3", ".gff") else export_format(path))
        if not format or format not in ("gff3", *EXPORT_FORMATS):
            raise DataError(f"{path}: give the format gff3, {', '.join(EXPORT_FORMATS)}")
        with output_text(path) as handle:
            if format == "gff3":
                handle.write(gff3.HEADER)
                for record, features in _by_record(self.genome, self.features):
                    handle.write(gff3.format_record(record, features))
            else:
                WRITERS[format](arrange(self.genome, self.features, locus_tag), handle)

    def save_model(self, path: PathLike) -> None:
        """Write the model file that `model=` and `--model` take."""
        write_model(path, self._KIND, self.model, self.report)

    def __getitem__(self, index: Any) -> Any:
        return self.items[index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} in {self.genome.length:,} bases>"


class Islands(Annotation[Feature, "IslandModel"]):
    """CpG islands in genome order."""

    _KIND = "cpg"

    @property
    def features(self) -> list[Feature]:
        return list(self)

    def to_dataframe(self) -> "pd.DataFrame":
        return feature_table(self)


class Genes(Annotation[Gene, "GeneModel"]):
    """Protein-coding genes in genome order."""

    _KIND = "genes"

    @property
    def features(self) -> list[Feature]:
        from hmmgenome.genes.rows import gene_features

        by_record = _by_record(self.genome, self)
        return [row for _, genes in by_record for row in gene_features(self.model, genes)]

    def proteins(self) -> dict[str, str]:
        """Return each gene's protein by the ID of its CDS."""
        from hmmgenome.genes.products import coding_letters, proteins
        from hmmgenome.genes.rows import cds_id

        names, genes, coding = [], [], []
        for record, own in _by_record(self.genome, self):
            genes += own
            names += [cds_id(gene, rank) for rank, gene in enumerate(own, 1)]
            coding += [coding_letters(gene, record) for gene in own]
        translated = proteins(genes, coding, self.model.table)
        return dict(zip(names, map(bytes.decode, translated), strict=True))

    def to_dataframe(self) -> "pd.DataFrame":
        rows = [
            {"id": name, "protein": protein, **gene.attributes}
            | {column: getattr(gene, column) for column in _GENE_FIELDS}
            for gene, (name, protein) in zip(self, self.proteins().items(), strict=True)
        ]
        return table(rows, ["id", *_GENE_FIELDS, "protein"])


def _by_record(genome: Genome, items: Sequence[Item]) -> Iterator[tuple[Record, list[Item]]]:
    groups = defaultdict(list)
    for item in items:
        groups[item.sequence].append(item)
    return ((record, groups.get(record.name, [])) for record in genome)
