# snakemake --cores 8                             the bundled examples
# snakemake --cores 8 --config genome=my.fa.gz    your genome; config.yaml has the other settings


configfile: os.path.join(os.path.dirname(workflow.snakefile), "config.yaml")


include: "workflow/Snakefile"


workflow.default_target = "all"
