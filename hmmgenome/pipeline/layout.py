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

SHARED = {
    *("models", "logs", "segments", "alignments", "custom"),
    *("summary.tsv", "index.html", "comparison.tsv", "comparison_matrix.tsv"),
    *("comparison_windows.gff3", ".snakemake", ".", ".."),
}
"""What lies beside the genomes' folders, so that no genome can have these names."""
