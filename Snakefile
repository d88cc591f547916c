from glob import glob

from snakemake.utils import min_version

min_version("9.0")


configfile: f"{workflow.basedir}/config/config.yaml"


include: "rules/common.smk"


for stage in sorted(glob(f"{workflow.basedir}/rules/*.smk")):
    if not stage.endswith("common.smk"):

        include: stage


rule all:
    default_target: True
    input:
        "results/report.html",
        [f"results/{name}/report.html" for name in plan.listed if name not in plan.errors],
