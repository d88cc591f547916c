# Differential genes by the unified framework.


rule unified:
    input:
        data=DATA,
    output:
        genes="results/{dataset}/unified/genes.tsv",
        levels="results/{dataset}/unified/levels.tsv",
        star="results/{dataset}/unified/star.tsv",
        validation="results/{dataset}/unified/validation.tsv",
        notes="results/{dataset}/unified/notes.txt",
    log:
        "logs/{dataset}/unified.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3, base_mb=2000),
        runtime=minutes(2),
    params:
        settings=setting("unified"),
        seed=setting("seed"),
        code=code("unified"),
    script:
        "../scripts/unified.py"
