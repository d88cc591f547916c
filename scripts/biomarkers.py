import pandas as pd

from rulomics.biology.biomarkers import biomarkers, with_recurrence
from rulomics.rules.frozen import FrozenModel
from rulomics.tables import read_table, write_table
from rulomics.workflow.job import job

with job() as snakemake:
    predictions, chosen = read_table(snakemake.input.predictions), read_table(snakemake.input.chosen)
    folds = predictions[predictions["protocol"] == "nested"].groupby(["repeat", "fold"]).ngroups
    tables = {}
    for frozen in map(FrozenModel.load, snakemake.input.models):
        markers = biomarkers(frozen.model, frozen.genes, frozen.symbols, frozen.class_names)
        tables[frozen.method] = with_recurrence(markers, chosen[chosen["method"] == frozen.method], folds)
    write_table(pd.concat(tables, names=["method"]).reset_index("method"), snakemake.output.biomarkers)
