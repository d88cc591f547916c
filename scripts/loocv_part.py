from rulomics.data.dataset import Dataset
from rulomics.evaluate.dqb_loocv import loocv_runs, save_runs
from rulomics.evaluate.weka_install import find_weka
from rulomics.methods import make_estimator
from rulomics.workflow.job import job

with job() as snakemake:
    data, params = Dataset.load(snakemake.input.data), snakemake.params
    settings = {key: value for key, value in params.settings.items() if key not in ("enabled", "jobs")}
    share = slice(int(snakemake.wildcards.part), None, params.settings["jobs"])
    estimator = make_estimator("dqb", params.dqb, params.seed)
    weka = find_weka(**params.weka) if params.weka else None
    found = loocv_runs(data, estimator, weka, **settings, seed=params.seed, share=share)
    save_runs(found, snakemake.output.runs)
