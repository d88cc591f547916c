from pathlib import Path

from rulomics.errors import InputError
from rulomics.reading.read import build_dataset
from rulomics.workflow.job import job
from rulomics.workflow.results_folder import start_afresh

with job() as snakemake:
    if "error" in snakemake.params.source:
        raise InputError(snakemake.params.source["error"])
    data = build_dataset(snakemake.params.source)
    start_afresh(Path(snakemake.output.data).parent, Path(snakemake.params.source["file"]))
    data.save(snakemake.output.data)
