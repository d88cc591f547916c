# Each rule method's saved model on the cohorts of `validate_on`.


rule validate:
    input:
        data=DATA,
        models=lambda wildcards: expand(
            "results/{dataset}/{method}/model.json",
            dataset=wildcards.dataset,
            method=plan.rule_methods(wildcards.dataset),
        ),
        cohorts=lambda wildcards: expand(
            DATA, dataset=dict.fromkeys(map(plan.add, plan.spec(wildcards.dataset).get("validate_on") or []))
        ),
    output:
        predictions="results/{dataset}/validation/predictions.tsv",
        summary="results/{dataset}/validation/summary.tsv",
        notes="results/{dataset}/validation/notes.txt",
    log:
        "logs/{dataset}/validate.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=minutes(2),
    params:
        seed=setting("seed"),
        code=code("validate"),
    script:
        "../scripts/validate.py"
