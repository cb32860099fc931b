"""Finding genes from Python."""

from typing import Literal

from hmmgenome.api.results import Genes
from hmmgenome.api.sources import Source, as_genome
from hmmgenome.core.errors import DataError
from hmmgenome.formats.hints import read_hints
from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.models import as_model
from hmmgenome.formats.text import PathLike
from hmmgenome.genes import finder
from hmmgenome.genes.model import GeneModel


def find_genes(
    genome: Source,
    *,
    model: GeneModel | PathLike | None = None,
    kind: Literal["auto", "prokaryote", "eukaryote"] = "auto",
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
    records = as_genome(genome, circular)
    evidence = read_hints(hints, records) if hints else ()
    if model is None:
        trained, report = finder.train(
            records,
            kind=None if kind == "auto" else kind,
            table=None if table == "auto" else table,
            metagenome=metagenome,
            annotation=read_genes(annotation, records).genes if annotation else None,
            hints=evidence,
            adapt=as_model(adapt, GeneModel, "genes").model if adapt else None,
            threads=threads,
        )
    else:
        trained, report = as_model(model, GeneModel, "genes")
        agrees = kind in ("auto", trained.kind) and table in ("auto", trained.table)
        if annotation or adapt or metagenome is not None or not agrees:
            raise DataError("`model` skips training, so the options that direct it do not apply")
    found = finder.decode(trained, records, hints=evidence, threads=threads)
    return Genes(tuple(gene for _, genes in found for gene in genes), records, trained, report)
