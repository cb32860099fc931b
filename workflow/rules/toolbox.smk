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
