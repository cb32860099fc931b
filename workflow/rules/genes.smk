# Train on the genome, then decode it: whole, or in shards that are gathered to the same bytes.


rule train_genes:
    input:
        genome=genome,
        files=lambda wildcards: sample(wildcards).training("genes").files,
    output:
        out("{name}", "training", "genes.model"),
    params:
        options=lambda wildcards: sample(wildcards).training("genes").words,
    log:
        log_of("train_genes"),
    threads: threads_for(1)
    resources:
        mem_mb=scaled(1500, 100, most=4000),
        runtime=scaled(30, 0.01),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("train genes {input.genome:q} -o {output:q} {params.options:q}")


rule decode_genes:
    input:
        genome=genome,
        model=model_for("genes"),
        files=lambda wildcards: sample(wildcards).decoding("genes").files,
    output:
        in_folder(layout.DECODED["genes"]),
    wildcard_constraints:
        name=WHOLE,
    params:
        folder=output_folder,
        options=lambda wildcards: sample(wildcards).decoding("genes").words,
    log:
        log_of("genes"),
    threads: threads_for(1)
    resources:
        mem_mb=scaled(1500, 10, most=8000),
        runtime=scaled(10, 0.1),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome(
            "genes {input.genome:q} --model {input.model:q} -o {params.folder:q} {params.options:q}"
        )


rule decode_genes_shard:
    input:
        genome=genome,
        model=model_for("genes"),
        files=lambda wildcards: sample(wildcards).decoding("genes").files,
    output:
        temp(directory(out("{name}", "genes-shard-{number}-of-{total}"))),
    params:
        options=lambda wildcards: sample(wildcards).decoding("genes").words,
    log:
        log_of("genes-shard-{number}-of-{total}"),
    threads: threads_for(1, shard_size)
    resources:
        mem_mb=scaled(1500, 10, most=8000),
        runtime=scaled(10, 0.1, size=shard_size),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome(
            "genes {input.genome:q} --model {input.model:q} -o {output:q} {params.options:q}"
            " --shard {wildcards.number}/{wildcards.total}"
        )


rule gather_genes:
    input:
        shards_of("genes"),
    output:
        in_folder(layout.DECODED["genes"]),
    wildcard_constraints:
        name=SHARDED,
    params:
        folder=output_folder,
        # The shards are gone by the next run, so a change of options must show here.
        options=lambda wildcards: sample(wildcards).decoding("genes").words,
    log:
        log_of("gather_genes"),
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5, 0.002),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("gather {input:q} -o {params.folder:q}")
