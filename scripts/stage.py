from rulomics.workflow.job import job, run_stage

with job() as snakemake:
    run_stage(snakemake)
