# The report: each data set's sections, its own page, and the page of all data sets.

from rulomics.report.contents import PARTS
from rulomics.workflow import reporting


rule report_part:
    """Draw some of a data set's sections. Each part can start as soon as its own results are there."""
    input:
        unpack(lambda wildcards: reporting.files(plan, wildcards.dataset, wildcards.topic)),
        data=DATA,
    output:
        sections="results/{dataset}/figures/{topic}.json",
        figures=directory("results/{dataset}/figures/{topic}"),
    log:
        "logs/{dataset}/report_{topic}.log",
    wildcard_constraints:
        topic="|".join(PARTS),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2, base_mb=2000),
        runtime=minutes(2),
    params:
        settings=lambda wildcards: reporting.settings(plan, wildcards.dataset, wildcards.topic),
        left_out=lambda wildcards: plan.notes(wildcards.dataset),
        code=report_code,
    script:
        "../scripts/report_part.py"


rule dataset_report:
    input:
        lambda wildcards: reporting.parts(plan, [wildcards.dataset]),
    output:
        page="results/{dataset}/report.html",
    log:
        "logs/{dataset}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=minutes(0),
    params:
        code=page_code,
    script:
        "../scripts/report.py"


rule report:
    input:
        reporting.parts(plan, plan.listed),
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
        code=page_code,
    script:
        "../scripts/report.py"
