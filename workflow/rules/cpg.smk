# Train on the genome, then decode it: whole, or in shards that are gathered to the same bytes.


rule train_cpg:
    input:
        genome=genome,
        files=lambda wildcards: sample(wildcards).training("cpg").files,
    output:
        out("{name}", "training", "cpg.model"),
    params:
        options=lambda wildcards: sample(wildcards).training("cpg").words,
    log:
        log_of("train_cpg"),
    threads: threads_for(20)
    resources:
        mem_mb=scaled(1000, 2, most=4000),
        runtime=scaled(5, 0.01),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("train cpg {input.genome:q} -o {output:q} {params.options:q}")


rule decode_cpg:
    input:
        genome=genome,
        model=model_for("cpg"),
        files=lambda wildcards: sample(wildcards).decoding("cpg").files,
    output:
        in_folder(layout.DECODED["cpg"]),
    wildcard_constraints:
        name=WHOLE,
    params:
        folder=output_folder,
        options=lambda wildcards: sample(wildcards).decoding("cpg").words,
    log:
        log_of("cpg"),
    threads: threads_for(20)
    resources:
        mem_mb=scaled(1000, 2, most=4000),
        runtime=scaled(5, 0.01),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome(
            "cpg {input.genome:q} --model {input.model:q} -o {params.folder:q} {params.options:q}"
        )


rule decode_cpg_shard:
    input:
        genome=genome,
        model=model_for("cpg"),
        files=lambda wildcards: sample(wildcards).decoding("cpg").files,
    output:
        temp(directory(out("{name}", "cpg-shard-{number}-of-{total}"))),
    params:
        options=lambda wildcards: sample(wildcards).decoding("cpg").words,
    log:
        log_of("cpg-shard-{number}-of-{total}"),
    threads: threads_for(20, shard_size)
    resources:
        mem_mb=scaled(1000, 2, most=4000),
        runtime=scaled(5, 0.01, size=shard_size),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome(
            "cpg {input.genome:q} --model {input.model:q} -o {output:q} {params.options:q}"
            " --shard {wildcards.number}/{wildcards.total}"
        )


rule gather_cpg:
    input:
        shards_of("cpg"),
    output:
        in_folder(layout.DECODED["cpg"]),
    wildcard_constraints:
        name=SHARDED,
    params:
        folder=output_folder,
        # The shards are gone by the next run, so a change of options must show here.
        options=lambda wildcards: sample(wildcards).decoding("cpg").words,
    log:
        log_of("gather_cpg"),
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5, 0.002),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("gather {input:q} -o {params.folder:q}")
