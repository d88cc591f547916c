from rulomics.data.dataset import Dataset
from rulomics.evaluate.evidence import accuracy_by_size, shuffled_accuracy
from rulomics.evaluate.folds import make_folds, shuffled_folds
from rulomics.methods import RULE_METHODS
from rulomics.tables import write_table
from rulomics.workflow.job import job
from rulomics.workflow.parts import job_classifier, job_folds, with_selections

with job() as snakemake:
    data, classifier = Dataset.load(snakemake.input.data), job_classifier(snakemake)
    cv, seed = snakemake.params.cv, snakemake.params.seed
    shuffled = job_folds(snakemake, shuffled_folds(data, cv["folds"], snakemake.params.shuffles, seed))
    write_table(shuffled_accuracy(classifier, data, shuffled), snakemake.output.shuffled)

    sizes = RULE_METHODS[classifier.name].sizes if classifier.name in RULE_METHODS else ()
    folds = with_selections(snakemake, make_folds(data, cv["folds"], cv["repeats"], seed))
    by_size = accuracy_by_size(classifier, data, folds, sizes[int(snakemake.wildcards.part) :: cv["jobs"]])
    write_table(by_size, snakemake.output.sizes)
