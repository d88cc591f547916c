# Cross-validation of every classifier on the same folds, and the evidence that goes with it.
# These jobs are the longest and have the most jobs after them, so they start before the other analyses.

from rulomics.workflow import inputs


rule select_genes:
    """StatBicRM's tests on each training fold, once for all the jobs that start from them."""
    input:
        data=DATA,
    output:
        selections="results/{dataset}/cv/parts/selected.{part}.npz",
    log:
        "logs/{dataset}/select_genes.{part}.log",
    priority: 2
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3, base_mb=2000),
        runtime=minutes(5, base=30),
    params:
        settings=lambda wildcards: plan.selection(wildcards.dataset),
        cv=fold_settings,
        seed=setting("seed"),
        code=code("select_genes"),
    script:
        "../scripts/select_genes.py"


rule cross_validate:
    input:
        data=DATA,
        selections=lambda wildcards: inputs.selections(wildcards.dataset, wildcards.method, [wildcards.part]),
    output:
        predictions="results/{dataset}/cv/parts/{method}.{part}.predictions.tsv",
        genes="results/{dataset}/cv/parts/{method}.{part}.genes.tsv",
        rules="results/{dataset}/cv/parts/{method}.{part}.rules.tsv",
    log:
        "logs/{dataset}/cv_{method}.{part}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3, base_mb=2000),
        runtime=minutes(5, base=30),
    params:
        settings=method_settings,
        weka=weka_settings,
        cv=cv_settings,
        seed=setting("seed"),
        code=code("cross_validate"),
    script:
        "../scripts/cross_validate.py"


rule summarise:
    input:
        data=DATA,
        predictions=lambda wildcards: inputs.cv_parts(plan, wildcards.dataset, "predictions"),
        genes=lambda wildcards: inputs.cv_parts(plan, wildcards.dataset, "genes"),
        rules=lambda wildcards: inputs.cv_parts(plan, wildcards.dataset, "rules"),
    output:
        predictions="results/{dataset}/cv/predictions.tsv",
        summary="results/{dataset}/cv/summary.tsv",
        repeats="results/{dataset}/cv/repeats.tsv",
        anova="results/{dataset}/cv/anova.tsv",
        confusion="results/{dataset}/cv/confusion.tsv",
        chosen="results/{dataset}/cv/chosen.tsv",
        gene_stability="results/{dataset}/cv/gene_stability.tsv",
        rule_stability="results/{dataset}/cv/rule_stability.tsv",
    log:
        "logs/{dataset}/summarise.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(0.5, base_mb=2000),
        runtime=minutes(1),
    params:
        seed=setting("seed"),
        code=code("summarise"),
    script:
        "../scripts/summarise.py"


rule challenge:
    """Repeat a classifier's CV on shuffled labels, and with fewer or more genes."""
    input:
        data=DATA,
        selections=lambda wildcards: inputs.size_selections(plan, wildcards.dataset, wildcards.method),
    output:
        shuffled="results/{dataset}/cv/parts/{method}.{part}.shuffled.tsv",
        sizes="results/{dataset}/cv/parts/{method}.{part}.sizes.tsv",
    log:
        "logs/{dataset}/challenge_{method}.{part}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3, base_mb=2000),
        runtime=minutes(15, base=30),
    params:
        settings=method_settings,
        weka=weka_settings,
        cv=challenge_settings,
        shuffles=lambda wildcards: plan.spec(wildcards.dataset)["permutations"].get(wildcards.method, 0),
        seed=setting("seed"),
        code=code("challenge"),
    script:
        "../scripts/challenge.py"


rule evidence:
    input:
        data=DATA,
        repeats=rules.summarise.output.repeats,
        shuffled=lambda wildcards: inputs.evidence_parts(plan, wildcards.dataset, "shuffled"),
        sizes=lambda wildcards: inputs.evidence_parts(plan, wildcards.dataset, "sizes"),
    output:
        permutation="results/{dataset}/cv/permutation.tsv",
        sizes="results/{dataset}/cv/sizes.tsv",
    log:
        "logs/{dataset}/evidence.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(0),
        runtime=minutes(0),
    params:
        code=code("evidence"),
    script:
        "../scripts/evidence.py"
