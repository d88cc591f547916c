from rulomics.data.dataset import Dataset
from rulomics.methods import make_estimator
from rulomics.rules.estimator import rules_table
from rulomics.rules.frozen import FrozenModel
from rulomics.tables import write_table
from rulomics.workflow.job import job, write_notes

with job() as snakemake:
    data, method = Dataset.load(snakemake.input.data), snakemake.wildcards.method
    estimator = make_estimator(method, snakemake.params.settings, snakemake.params.seed)
    estimator.fit(data.X, data.y, data.groups)
    FrozenModel.of(estimator, data, method).save(snakemake.output.model)
    write_table(rules_table(estimator, data), snakemake.output.rules)
    write_notes(getattr(estimator, "notes_", []), snakemake.output.notes)
