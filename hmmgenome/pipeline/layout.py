"""The files in a genome's results folder, by the step that writes them."""

from hmmgenome.formats.names import EXPORT_FORMATS

DECODED = {
    "cpg": ["cpg_islands.gff3", "cpg_islands.bed", "cpg.model", "cpg.json"],
    "genes": ["genes.gff3", "proteins.faa", "cds.fna", "genes.model", "genes.json"],
}
INDEXED = ["genome.fa", "genome.fa.fai"]
MERGED = ["annotation.gff3", "annotation.gff3.gz"]
REPORTED = ["report.html", "overview.json"]
EXPORTED = {endings[0].lstrip("."): name for name, endings in EXPORT_FORMATS.items()}
"""The formats that `annotation.ENDING` can have, by ending."""

SHARED_FILES = [
    *("summary.tsv", "index.html"),
    *("comparison.tsv", "comparison_windows.gff3", "comparison_windows.bed"),
]
_SHARED_FOLDERS = ["models", "logs", "segments", "alignments", "custom", ".snakemake"]
RESERVED = {*SHARED_FILES, *_SHARED_FOLDERS, ".", ".."}
"""What lies beside the genomes' folders, so that no genome can have these names."""
