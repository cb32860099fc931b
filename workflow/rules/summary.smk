rule summary:
    input:
        of_every_genome(lambda name: out(name, "overview.json")),
        comparison(),
        other_results(),
    output:
        report(out("summary.tsv"), caption="../report/summary.rst", category="Overview"),
        out("index.html"),
    params:
        folder=output_folder,
        genomes=[out(name) for name in plan.samples],
        options=[f"--comparison={path}" for path in comparison()]
        + [f"--link={path}" for path in other_results()],
    log:
        out("logs", "summary.log"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("summary {params.genomes:q} -o {params.folder:q} {params.options:q}")
