from rulomics.data.dataset import Dataset
from rulomics.evaluate.dqb_loocv import joined_runs, loocv_table
from rulomics.tables import write_table
from rulomics.workflow.job import job

with job() as snakemake:
    data = Dataset.load(snakemake.input.data)
    write_table(loocv_table(data, joined_runs(snakemake.input.runs)), snakemake.output.table)
