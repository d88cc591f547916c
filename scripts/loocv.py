from rulomics.data.dataset import Dataset
from rulomics.evaluate.dqb_loocv import loocv_table
from rulomics.evaluate.weka_install import find_weka
from rulomics.methods import make_estimator
from rulomics.tables import write_table
from rulomics.workflow.job import job

with job() as snakemake:
    data, params = Dataset.load(snakemake.input.data), snakemake.params
    settings = {key: value for key, value in params.settings.items() if key != "enabled"}
    estimator = make_estimator("dqb", params.dqb, params.seed)
    weka = find_weka(**params.weka) if params.weka else None
    write_table(loocv_table(data, estimator, weka, **settings, seed=params.seed), snakemake.output.table)
