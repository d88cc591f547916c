from rulomics.evaluate.permutation import permutation_test
from rulomics.tables import join_tables, read_table, write_table
from rulomics.workflow.job import job

with job() as snakemake:
    shuffled = join_tables(snakemake.input.shuffled, ["repeat"])
    write_table(permutation_test(read_table(snakemake.input.repeats), shuffled), snakemake.output.permutation)
    write_table(join_tables(snakemake.input.sizes, ["setting"]), snakemake.output.sizes)
