# Differential genes, and each method's rules on all samples.


rule genes:
    input:
        data=DATA,
    output:
        genes="results/{dataset}/genes.tsv",
    log:
        "logs/{dataset}/genes.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=minutes(2),
    params:
        settings=lambda wildcards: plan.selection(wildcards.dataset),
        seed=setting("seed"),
        code=code("genes"),
    script:
        "../scripts/genes.py"


rule fit:
    input:
        data=DATA,
    output:
        rules="results/{dataset}/{method}/rules.tsv",
        model="results/{dataset}/{method}/model.json",
        notes="results/{dataset}/{method}/notes.txt",
    log:
        "logs/{dataset}/fit_{method}.log",
    wildcard_constraints:
        method="|".join(RULE_METHODS),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=minutes(2),
    params:
        settings=method_settings,
        seed=setting("seed"),
        code=code("fit"),
    script:
        "../scripts/fit.py"
