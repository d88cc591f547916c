from pathlib import Path

from rulomics.evaluate.weka_install import weka_or_reason
from rulomics.papers.dqb_runs import run_dataset
from rulomics.papers.paper_inputs import load_dataset
from rulomics.workflow.job import job

with job() as snakemake:
    data, params = load_dataset(Path(snakemake.input.folder), snakemake.wildcards.name), snakemake.params
    weka = weka_or_reason(params.weka)
    Path(snakemake.output.study).mkdir()
    if not isinstance(data, str):
        usable = None if isinstance(weka, str) else weka
        run_dataset(data, reduced=params.reduced, seed=params.seed, weka=usable).save(snakemake.output.study)
