from rulomics.errors import InputError
from rulomics.reading.read import build_dataset
from rulomics.workflow.job import job

with job() as snakemake:
    if "error" in snakemake.params.source:
        raise InputError(snakemake.params.source["error"])
    build_dataset(snakemake.params.source).save(snakemake.output.data)
