# CpG islands and genes: train on the genome, then decode it, whole or in shards that are gathered
# to the same bytes. The rules are train_cpg, decode_cpg, train_genes, decode_genes and so on.

# Megabases per thread; then megabytes and minutes, as a fixed part and a part per megabase.
COSTS = {
    "cpg": dict(share=20, memory=(1000, 2), training=(5, 0.01), decoding=(5, 0.01)),
    "genes": dict(share=1, memory=(1500, 50), training=(30, 0.01), decoding=(10, 0.1)),
}
MOST_MEMORY = 4000  # Training takes a sample, and decoding streams.
SHARD = "shard-{number}-of-{total}"

for step, cost in COSTS.items():

    rule:
        name:
            f"train_{step}"
        input:
            genome=genome,
            files=training_files(step),
        output:
            out("{name}", "training", f"{step}.model"),
        params:
            step=step,
            options=training_options(step),
        log:
            log_of(f"train_{step}"),
        threads: threads_for(cost["share"])
        resources:
            mem_mb=scaled(*cost["memory"], most=MOST_MEMORY),
            runtime=scaled(*cost["training"]),
        conda:
            ENVIRONMENT
        shell:
            hmmgenome("train {params.step} {input.genome:q} -o {output:q} {params.options:q}")

    rule:
        name:
            f"decode_{step}"
        input:
            genome=genome,
            model=model_for(step),
            files=decoding_files(step),
        output:
            in_folder(layout.DECODED[step]),
        wildcard_constraints:
            name=WHOLE,
        params:
            step=step,
            folder=output_folder,
            options=decoding_options(step),
        log:
            log_of(step),
        threads: threads_for(cost["share"])
        resources:
            mem_mb=scaled(*cost["memory"], most=MOST_MEMORY),
            runtime=scaled(*cost["decoding"]),
        conda:
            ENVIRONMENT
        shell:
            hmmgenome(
                "{params.step} {input.genome:q} --model {input.model:q} -o {params.folder:q}"
                " {params.options:q}"
            )

    rule:
        name:
            f"decode_{step}_shard"
        input:
            genome=genome,
            model=model_for(step),
            files=decoding_files(step),
        output:
            temp(directory(out("{name}", f"{step}-{SHARD}"))),
        params:
            step=step,
            options=decoding_options(step),
        log:
            log_of(f"{step}-{SHARD}"),
        threads: threads_for(cost["share"], shard_size)
        resources:
            mem_mb=scaled(*cost["memory"], most=MOST_MEMORY),
            # Shards hold whole sequences, so one may be far above its share.
            runtime=scaled(*cost["decoding"], size=lambda wildcards: 4 * shard_size(wildcards)),
        conda:
            ENVIRONMENT
        shell:
            hmmgenome(
                "{params.step} {input.genome:q} --model {input.model:q} -o {output:q}"
                " {params.options:q} --shard {wildcards.number}/{wildcards.total}"
            )

    rule:
        name:
            f"gather_{step}"
        input:
            shards_of(step),
        output:
            in_folder(layout.DECODED[step]),
        wildcard_constraints:
            name=SHARDED,
        params:
            folder=output_folder,
            # The shards are gone by the next run, so a change of options must show here.
            options=decoding_options(step),
            model=model_for(step),
        log:
            log_of(f"gather_{step}"),
        resources:
            mem_mb=scaled(500),
            runtime=scaled(5, 0.002),
        conda:
            ENVIRONMENT
        shell:
            hmmgenome("gather {input:q} -o {params.folder:q}")
