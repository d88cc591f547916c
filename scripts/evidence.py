from rulomics.data.dataset import Dataset
from rulomics.evaluate.permutation import permutation_test
from rulomics.stats.permutations import share_unchanged
from rulomics.tables import join_tables, read_table, write_table
from rulomics.workflow.job import job

with job() as snakemake:
    data, shuffled = Dataset.load(snakemake.input.data), join_tables(snakemake.input.shuffled, ["repeat"])
    least = share_unchanged(data.labels, data.patients)
    write_table(
        permutation_test(read_table(snakemake.input.repeats), shuffled, least), snakemake.output.permutation
    )
    write_table(join_tables(snakemake.input.sizes, ["setting"]), snakemake.output.sizes)
