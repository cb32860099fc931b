$schema: https://json-schema.org/draft/2020-12/schema
description: >
  The settings of the hmmgenome workflow. A section's keys are its command's options, and an option
  that is left out keeps the command's own default. `format: input` marks a path that must exist.
type: object
additionalProperties: false
properties:
  genome:
    description: FASTA or GenBank files, or folders of them. They replace the bundled examples.
    type: array
    items: &input {type: string, format: input}
    default: []
  samples:
    description: A TSV with the columns name and genome; further columns set options for one genome.
    <<: *input
  outdir:
    description: The folder for the results.
    type: string
    default: results
  input_folder:
    description: Where relative input paths start; by default, the working directory.
    <<: *input
  annotate:
    description: The steps to run on each genome. With none, genomes only serve the comparison.
    type: array
    items: {type: string, enum: [cpg, genes]}
    default: [cpg, genes]

  cpg:
    description: Options of `hmmgenome cpg` and `hmmgenome train cpg`.
    <<: &section {type: object, additionalProperties: false, default: {}}
    properties:
      model: *input
      annotation: *input
      adapt: *input
  genes:
    description: Options of `hmmgenome genes` and `hmmgenome train genes`.
    <<: *section
    properties:
      kind: {type: string, enum: [auto, prokaryote, eukaryote]}
      table:
        type: string
        enum: [auto, "1", "2", "3", "4", "5", "6", "9", "10", "11", "12", "13", "14", "15", "16",
               "21", "22", "23", "24", "25", "26", "27", "28", "29", "30", "31", "32", "33"]
      circular: {type: boolean}
      metagenome: {type: boolean}
      hints: *input
      model: *input
      annotation: *input
      adapt: *input
  export:
    description: Options of `hmmgenome export`, which runs once for each format.
    <<: *section
    properties:
      format:
        type: array
        items: {type: string, enum: [genbank, gtf, bed12, tbl]}
      locus_tag: {type: string, pattern: "^[A-Za-z][A-Za-z0-9]*$"}
  evaluate:
    description: A known annotation for `hmmgenome evaluate` to score the results against.
    <<: *section
    properties:
      reference: *input
      verified_starts: *input

  queries:
    description: FASTA or FASTQ sequences to compare with every genome's model.
    <<: *input
  models:
    description: Earlier genome models to compare with too, as files, folders or results folders.
    type: array
    items: *input
    default: []
  genome_model:
    description: Options of `hmmgenome train genome`.
    <<: *section
    properties:
      adapt: *input
  compare:
    description: Options of `hmmgenome compare`.
    <<: *section
    properties:
      top: &count {type: integer, minimum: 1}
      all_scores: {type: boolean}
      windows:
        description: Also write comparison_windows.gff3 or .bed.
        type: string
        enum: [gff3, bed]
      window: {type: integer, minimum: 100}

  tracks:
    description: bedGraph files to segment.
    type: array
    items: *input
    default: []
  segment:
    description: Options of `hmmgenome segment`.
    <<: *section
    properties:
      states: {type: integer, minimum: 1, maximum: 32}

  custom:
    description: Your own models by label. Each is decoded on every genome.
    <<: *section
    additionalProperties:
      type: object
      additionalProperties: false
      required: [model]
      properties:
        model: *input
        method: {type: string, enum: [viterbi, posterior]}
        paths: *count
        train:
          description: Options of `hmmgenome train custom`, or true, to train on each genome first.
          type: [object, boolean]
          additionalProperties: false
          properties:
            annotation: *input
            elsewhere: {type: string}
            adapt: *input
            strength: {type: number, minimum: 0}
            iterations: {type: integer, minimum: 0}
            method: {type: string, enum: [baum-welch, viterbi]}
        draw:
          description: Also draw the state graph, in this format.
          type: string
          enum: [svg, png, pdf, dot]
  align:
    description: Forced alignments by label, each with the arguments of `hmmgenome align`.
    <<: *section
    additionalProperties:
      type: object
      additionalProperties: false
      required: [sequences, model, path]
      properties:
        sequences: *input
        model: *input
        path: {type: string}

  shard_size:
    description: A genome of more megabases than this is decoded in shards.
    type: number
    exclusiveMinimum: 0
    default: 250
  batch_size:
    description: With more small genomes than this, each job takes about this many or more.
    <<: *count
    default: 10
