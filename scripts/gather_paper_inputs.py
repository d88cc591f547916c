from pathlib import Path

from rulomics.papers.paper_inputs import gather_datasets, gather_gene_sets
from rulomics.workflow.job import job

with job() as snakemake:
    folder = Path(snakemake.output.folder)
    folder.mkdir()
    gather_datasets(snakemake.params.datasets, folder)
    gather_gene_sets(folder=folder, **snakemake.params.gene_sets)
