# With many small genomes, one job does all of the other rules' work for several of them.


rule batch:
    input:
        batch_inputs,
    output:
        touch(out("logs", "batch-{number}.done")),
    params:
        work=lambda wildcards: [encode(one, plan.outdir) for one in BATCHES[wildcards.number]],
    log:
        out("logs", "batch-{number}.log"),
    resources:
        mem_mb=scaled(1500, 20, most=4000, size=batch_size),
        runtime=scaled(10, 0.5, size=batch_size),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("batch {params.work:q}")
