import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.evaluate.folds import make_folds
from rulomics.evaluate.protocols import predictions_table
from rulomics.evaluate.stability import Choices
from rulomics.tables import write_table
from rulomics.workflow.job import job
from rulomics.workflow.parts import job_classifier, job_folds, with_selections

with job() as snakemake:
    data, cv = Dataset.load(snakemake.input.data), snakemake.params.cv
    folds = job_folds(snakemake, make_folds(data, cv["folds"], cv["repeats"], snakemake.params.seed))
    folds, choices = with_selections(snakemake, folds), Choices(data)
    results = job_classifier(snakemake).outcomes(data, dict.fromkeys(cv["protocols"], folds))
    tables = [
        predictions_table(
            choices.watch(found, method) if protocol == "nested" else found, data, method, protocol
        )
        for protocol, method, found in results
    ]
    write_table(pd.concat(tables), snakemake.output.predictions)
    write_table(choices.genes(), snakemake.output.genes)
    write_table(choices.rules(), snakemake.output.rules)
