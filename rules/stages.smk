# A rule for each stage of rulomics/stages, and the page of all data sets.

for stage in STAGES:
    log_file = f"logs/{{dataset}}/{stage.log or stage.name}.log"

    rule:
        name:
            stage.name
        input:
            results=of_job(plan.needed, stage),
        output:
            outputs(stage),
        log:
            log_file,
        priority: stage.priority
        localrule: stage.local
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(stage.matrices),
            runtime=minutes(stage.minutes, base=30),
        params:
            settings=of_job(plan.settings, stage),
            contents=of_job(plan.own_contents, stage),
            outages=outages_of(log_file),
            code=CODE,
        script:
            "../scripts/run_stage.py"


rule report:
    input:
        plan.sections(),
    output:
        page="results/report.html",
    log:
        "logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=minutes(0),
    params:
        code=CODE,
    script:
        "../scripts/report.py"
