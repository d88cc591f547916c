from rulomics.reading.read import fetch_sources
from rulomics.workflow.job import job

with job() as snakemake:
    fetch_sources(snakemake.params.source)
