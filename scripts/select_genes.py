from rulomics.data.dataset import Dataset
from rulomics.evaluate.folds import make_folds
from rulomics.evaluate.selections import save_selections
from rulomics.stats.selection import Selection
from rulomics.workflow.job import job
from rulomics.workflow.parts import job_folds

with job() as snakemake:
    data, params = Dataset.load(snakemake.input.data), snakemake.params
    folds = job_folds(snakemake, make_folds(data, params.cv["folds"], params.cv["repeats"], params.seed))
    save_selections(data, folds, Selection(**params.settings), params.seed, snakemake.output.selections)
