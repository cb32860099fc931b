rule summary:
    input:
        of_every_genome(lambda name: out(name, "overview.json")),
        comparison(),
        other_results(),
        after_partial("summary"),
    output:
        report(out("summary.tsv"), caption="../report/summary.rst", category="Overview"),
        out("index.html"),
    params:
        arguments=summary_arguments(plan.samples, comparison(), other_results()),
    log:
        out("logs", "summary.log"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("summary {params.arguments:q}")
