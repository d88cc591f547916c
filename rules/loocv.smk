# The DQB paper's leave-one-out study.


rule loocv:
    input:
        data=DATA,
    output:
        table="results/{dataset}/dqb/loocv.tsv",
    log:
        "logs/{dataset}/loocv.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=minutes(120),
    params:
        settings=setting("loocv", {}),
        dqb=setting("dqb"),
        weka=lambda wildcards: (
            plan.spec(wildcards.dataset)["weka"] if plan.has_weka(wildcards.dataset) else None
        ),
        seed=setting("seed"),
        code=code("loocv"),
    script:
        "../scripts/loocv.py"
