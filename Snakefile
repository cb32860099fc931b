# snakemake --cores 8                             the bundled examples
# snakemake --cores 8 --config genome=my.fa.gz    your genome; config.yaml has the other settings

import os

packaged = os.path.join(os.path.dirname(workflow.snakefile), "config.yaml")


configfile: "config.yaml" if os.path.exists("config.yaml") else packaged


# Unlike the `include:` directive, this lets the included `rule all` be the default target.
workflow.include("workflow/Snakefile", overwrite_default_target=True)
