from rulomics.data.dataset import Dataset
from rulomics.evaluate.validation import validate
from rulomics.rules.frozen import FrozenModel
from rulomics.tables import write_table
from rulomics.workflow.job import job, write_notes

with job() as snakemake:
    models = [FrozenModel.load(path) for path in snakemake.input.models]
    cohorts = [Dataset.load(path) for path in snakemake.input.cohorts]
    validation = validate(models, Dataset.load(snakemake.input.data), cohorts, snakemake.params.seed)
    write_table(validation.predictions, snakemake.output.predictions)
    write_table(validation.summary, snakemake.output.summary)
    write_notes(validation.notes, snakemake.output.notes)
