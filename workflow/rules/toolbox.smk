# Tracks, users' own models and forced alignment.


rule segment:
    input:
        lambda wildcards: plan.tracks[wildcards.label],
    output:
        out("segments", "{label}.gff3"),
    wildcard_constraints:
        label=one_of(plan.tracks),
    params:
        options=Options(settings["segment"]).words,
    log:
        out("logs", "segments", "{label}.log"),
    threads: threads_for(50, track_size)
    resources:
        mem_mb=scaled(1000, 10, size=track_size),
        runtime=scaled(5, 0.02, size=track_size),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("segment {input:q} -o {output:q} {params.options:q}")


rule train_custom:
    input:
        genome=genome,
        files=lambda wildcards: plan.custom_training(wildcards.label).files,
    output:
        out("custom", "{label}", "{name}.model"),
    wildcard_constraints:
        label=one_of(filter(plan.custom_training, settings["custom"])),
    params:
        options=lambda wildcards: plan.custom_training(wildcards.label).words,
    log:
        out("logs", "custom", "{label}", "{name}.train.log"),
    threads: threads_for(5)
    resources:
        mem_mb=scaled(1000, 10, most=8000),
        runtime=scaled(10, 0.1),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("train custom {input.genome:q} -o {output:q} {params.options:q}")


rule decode_custom:
    input:
        genome=genome,
        model=custom_model,
    output:
        out("custom", "{label}", "{name}.gff3"),
    wildcard_constraints:
        label=one_of(settings["custom"]),
    params:
        options=custom_decoding,
    log:
        out("logs", "custom", "{label}", "{name}.decode.log"),
    threads: threads_for(20)
    resources:
        mem_mb=scaled(1000, 10, most=8000),
        runtime=scaled(5, 0.05),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("decode {input.genome:q} --model {input.model:q} -o {output:q} {params.options:q}")


rule draw_custom:
    input:
        lambda wildcards: settings["custom"][wildcards.label]["model"],
    output:
        out("custom", "{label}.{ending,svg|png|pdf|dot}"),
    wildcard_constraints:
        label=one_of(settings["custom"]),
    log:
        out("logs", "custom", "{label}.{ending}.log"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("draw {input:q} -o {output:q}")


rule align:
    input:
        sequences=alignment("sequences"),
        model=alignment("model"),
    output:
        out("alignments", "{label}.gff3"),
    wildcard_constraints:
        label=one_of(settings["align"]),
    params:
        path=alignment("path"),
    log:
        out("logs", "alignments", "{label}.log"),
    threads: threads_for(20, alignment_size)
    resources:
        mem_mb=scaled(1000, 10, most=8000, size=alignment_size),
        runtime=scaled(5, 0.05, size=alignment_size),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome(
            "align {input.sequences:q} --model {input.model:q} --path {params.path:q} -o {output:q}"
        )
