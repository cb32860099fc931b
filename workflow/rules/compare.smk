# One model per genome, and unknown sequences scored against all of them.


rule train_genome:
    input:
        genome=genome,
        files=lambda wildcards: Options(sample(wildcards).settings["genome_model"]).files,
    output:
        genome_model("{name}"),
    wildcard_constraints:
        name=one_of(plan.samples),
    params:
        options=lambda wildcards: Options(sample(wildcards).settings["genome_model"]).words,
    log:
        log_of("train_genome"),
    threads: threads_for(2)
    resources:
        mem_mb=scaled(1000, 1, most=2000),
        runtime=scaled(5, 0.005),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("train genome {input.genome:q} -o {output:q} {params.options:q}")


if "queries" in settings:

    rule compare:
        input:
            queries=settings["queries"],
            models=of_every_genome(genome_model) + plan.earlier_models,
            partial=after_partial("compare"),
        output:
            table=report(
                out("comparison.tsv"), caption="../report/comparison.rst", category="Overview"
            ),
            windows=comparison_windows(),
        params:
            arguments=compare_arguments(plan.samples),
        log:
            out("logs", "compare.log"),
        threads: threads_for(100, comparison_size)
        resources:
            mem_mb=scaled(2000, size=comparison_size),
            runtime=scaled(5, 0.001, size=comparison_size),
        conda:
            ENVIRONMENT
        shell:
            hmmgenome("compare {params.arguments:q}")
