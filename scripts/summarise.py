from rulomics.data.dataset import Dataset
from rulomics.evaluate.stability import fold_shares
from rulomics.evaluate.summary import compare_methods, confusion_table, repeat_metrics, summarise
from rulomics.tables import join_tables, write_table
from rulomics.workflow.job import job

with job() as snakemake:
    data, output = Dataset.load(snakemake.input.data), snakemake.output
    predictions = join_tables(snakemake.input.predictions, ["protocol", "repeat", "fold"])
    write_table(predictions, output.predictions)
    write_table(summarise(predictions, data, snakemake.params.seed), output.summary)
    write_table(repeat_metrics(predictions, data), output.repeats)
    write_table(compare_methods(predictions), output.anova)
    write_table(confusion_table(predictions, data), output.confusion)

    folds = predictions.groupby(["repeat", "fold"]).ngroups
    genes = join_tables(snakemake.input.genes, ["repeat", "fold"])
    rules = join_tables(snakemake.input.rules, ["repeat", "fold"])
    write_table(genes, output.chosen)
    write_table(fold_shares(genes, ["gene"], folds), output.gene_stability)
    write_table(fold_shares(rules, ["class", "rule"], folds), output.rule_stability)
