# Settings for `snakemake --cores 8`. `--config KEY=VALUE` and `--configfile FILE` override them.
# Until you name a genome, the bundled examples run. docs/workflow.md describes every key.

genome:                 # a FASTA or GenBank file, a folder of them, or a list
samples:                # a TSV with the columns name and genome, and options for each genome
outdir: results
annotate: [cpg, genes]

genes:
  kind:                 # auto (the default), prokaryote or eukaryote
  table:                # auto (the default), or an NCBI genetic code
  circular:             # true: every sequence is circular
  metagenome:           # true: contigs of many species
  hints:                # GFF3 of intron and coding evidence
  annotation:           # train from these known genes
  adapt:                # start training from this model
  model:                # use this model and skip training

cpg:
  annotation:
  adapt:
  model:

export:
  format:               # any of genbank, gtf, bed12, tbl
  locus_tag:

queries:                # unknown sequences, to compare with each genome
models:                 # earlier genome models to compare them with too

tracks:                 # bedGraph files to segment
