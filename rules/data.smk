# From an accession or files to a stored data set.


rule fetch:
    """Fill the download cache. A cluster's nodes may have no internet, so this runs on the submitting host."""
    output:
        touch("results/{dataset}/.fetched"),
    log:
        "logs/{dataset}/fetch.log",
    priority: 4
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(0),
        runtime=minutes(0, base=60),
    params:
        source=lambda wildcards: plan.source(wildcards.dataset),
        outages=outages_of("logs/{dataset}/fetch.log"),
    script:
        "../scripts/fetch.py"


rule read:
    """Parse and check a data set. It goes first, so that bad input stops the run before long work."""
    input:
        lambda wildcards: ancient(plan.source_files(wildcards.dataset)),
        lambda wildcards: plan.downloads(wildcards.dataset),
        lambda wildcards: first_seen(wildcards.dataset),
    output:
        data=directory("results/{dataset}/data"),
    log:
        "logs/{dataset}/read.log",
    priority: 3
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(8, base_mb=4000),
        runtime=minutes(2),
    params:
        source=lambda wildcards: plan.source(wildcards.dataset),
        contents=lambda wildcards: contents(plan.source_files(wildcards.dataset)),
        code=CODE,
        outages=outages_of("logs/{dataset}/read.log"),
    script:
        "../scripts/read_dataset.py"
