# What the genes mean: enrichment, biomarkers, and expression beside methylation.

from rulomics.workflow import biology


rule gene_sets:
    """Gather the libraries. A cluster's nodes may have no internet, so this runs on the submitting host."""
    input:
        data=DATA,
        files=lambda wildcards: biology.gmt_files(plan, wildcards.dataset),
    output:
        folder=directory("results/{dataset}/gene_sets"),
    log:
        "logs/{dataset}/gene_sets.log",
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(0),
        runtime=minutes(0, base=60),
    params:
        settings=lambda wildcards: biology.fetch_settings(plan, wildcards.dataset),
        outages=lambda wildcards: biology.outages(wildcards.dataset),
        code=code("gene_sets"),
    script:
        "../scripts/gene_sets.py"


rule enrich:
    input:
        data=DATA,
        gene_sets=rules.gene_sets.output.folder,
        models=lambda wildcards: biology.models(plan, wildcards.dataset),
        nodes=lambda wildcards: biology.network_nodes(plan, wildcards.dataset),
    output:
        terms="results/{dataset}/enrichment/terms.tsv",
        rules="results/{dataset}/enrichment/rules.tsv",
        libraries="results/{dataset}/enrichment/libraries.tsv",
        notes="results/{dataset}/enrichment/notes.txt",
    log:
        "logs/{dataset}/enrich.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(0, base_mb=2000),
        runtime=minutes(0),
    params:
        settings=lambda wildcards: biology.enrichment_settings(plan, wildcards.dataset),
        code=code("enrich"),
    script:
        "../scripts/enrich.py"


rule biomarkers:
    input:
        models=lambda wildcards: biology.models(plan, wildcards.dataset),
        chosen="results/{dataset}/cv/chosen.tsv",
        predictions="results/{dataset}/cv/predictions.tsv",
    output:
        biomarkers="results/{dataset}/biomarkers.tsv",
    log:
        "logs/{dataset}/biomarkers.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(10),
        runtime=minutes(0),
    params:
        code=code("biomarkers"),
    script:
        "../scripts/biomarkers.py"


rule methylation:
    input:
        expression=DATA,
        methylation=lambda wildcards: biology.paired_data(plan, wildcards.dataset),
    output:
        genes="results/{dataset}/methylation/genes.tsv",
        opposed="results/{dataset}/methylation/opposed.tsv",
        samples="results/{dataset}/methylation/values.tsv",
        rules="results/{dataset}/methylation/rules.tsv",
        notes="results/{dataset}/methylation/notes.txt",
    log:
        "logs/{dataset}/methylation.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(6, base_mb=2000),
        runtime=minutes(2),
    params:
        settings=setting("statbicrm"),
        seed=setting("seed"),
        code=code("methylation"),
    script:
        "../scripts/methylation.py"
