from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/config/config.yaml"


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/stages.smk"
include: "rules/papers.smk"


rule all:
    default_target: True
    input:
        "results/report.html",
        [f"results/{name}/report.html" for name in plan.listed if name not in plan.errors],
