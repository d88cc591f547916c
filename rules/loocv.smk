# The DQB paper's leave-one-out study.


rule loocv_part:
    input:
        data=DATA,
    output:
        runs="results/{dataset}/dqb/parts/loocv.{part}.npz",
    log:
        "logs/{dataset}/loocv.{part}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=minutes(120),
    params:
        settings=setting("loocv"),
        dqb=setting("dqb"),
        weka=lambda wildcards: (
            plan.spec(wildcards.dataset)["weka"] if plan.has_weka(wildcards.dataset) else None
        ),
        seed=setting("seed"),
        code=code("loocv_part"),
    script:
        "../scripts/loocv_part.py"


rule loocv:
    input:
        data=DATA,
        runs=lambda wildcards: expand(
            rules.loocv_part.output.runs,
            dataset=wildcards.dataset,
            part=range(plan.spec(wildcards.dataset)["loocv"]["jobs"]),
        ),
    output:
        table="results/{dataset}/dqb/loocv.tsv",
    log:
        "logs/{dataset}/loocv.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(0.5),
        runtime=minutes(1),
    params:
        code=code("loocv"),
    script:
        "../scripts/loocv.py"
