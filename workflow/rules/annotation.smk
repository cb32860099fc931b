# A genome's results put together: for genome browsers, for people and for other tools.


rule index_genome:
    input:
        genome,
    output:
        fasta=out("{name}", "genome.fa"),
        index=out("{name}", "genome.fa.fai"),
    log:
        log_of("index"),
    resources:
        mem_mb=scaled(500, 1, most=2000),
        runtime=scaled(5, 0.005),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("index {input:q} -o {output.fasta:q}")


rule merge_annotation:
    input:
        of_each_step(lambda step: layout.DECODED[step][0]),
    output:
        gff3=out("{name}", "annotation.gff3"),
        # Its index is .tbi or .csi, as the sequences' lengths demand.
        bgzip=out("{name}", "annotation.gff3.gz"),
    log:
        log_of("merge"),
    resources:
        mem_mb=scaled(500, 2),
        runtime=scaled(5, 0.005),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("merge {input:q} -o {output.gff3:q}")


rule report_genome:
    input:
        in_folder(layout.INDEXED),
        lambda wildcards: in_folder(layout.MERGED) if sample(wildcards).steps else [],
        of_each_step("{}.json".format),
    output:
        page=report(
            out("{name}", "report.html"),
            caption="../report/genome.rst",
            category="Genomes",
            labels={"genome": "{name}"},
        ),
        overview=out("{name}", "overview.json"),
    params:
        folder=output_folder,
        steps=lambda wildcards: sample(wildcards).steps or "none",
    log:
        log_of("report"),
    resources:
        mem_mb=scaled(500, 2),
        runtime=scaled(5, 0.005),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("report {params.folder:q} --steps {params.steps}")


rule export_annotation:
    input:
        genome=genome,
        gff3=out("{name}", "annotation.gff3"),
    output:
        out("{name}", "annotation.{ending}"),
    wildcard_constraints:
        ending=one_of(layout.EXPORTED),
    params:
        options=lambda wildcards: sample(wildcards).exporting(wildcards.ending).words,
    log:
        log_of("export-{ending}"),
    resources:
        mem_mb=scaled(1000, 5, most=8000),
        runtime=scaled(5, 0.02),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("export {input.genome:q} {input.gff3:q} -o {output:q} {params.options:q}")


rule evaluate_annotation:
    input:
        predicted=out("{name}", "annotation.gff3"),
        reference=lambda wildcards: sample(wildcards).settings["evaluate"]["reference"],
        files=lambda wildcards: sample(wildcards).evaluating().files,
    output:
        out("{name}", "accuracy.tsv"),
    params:
        options=lambda wildcards: sample(wildcards).evaluating().words,
    log:
        log_of("evaluate"),
    resources:
        mem_mb=scaled(1000, 1),
        runtime=scaled(5, 0.005),
    conda:
        ENVIRONMENT
    shell:
        hmmgenome("evaluate {input.predicted:q} {input.reference:q} -o {output:q} {params.options:q}")
