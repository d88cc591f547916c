from rulomics.biology.matching import match
from rulomics.biology.methylation import compare_changes, describe, opposed_genes, plotted_values
from rulomics.data.dataset import Dataset
from rulomics.stats.selection import Selection
from rulomics.tables import write_table
from rulomics.workflow.job import job, write_notes

with job() as snakemake:
    output = snakemake.output
    matched = match(Dataset.load(snakemake.input.expression), Dataset.load(snakemake.input.methylation))
    changes = compare_changes(
        matched, Selection.from_settings(snakemake.params.settings), snakemake.params.seed
    )
    opposed = opposed_genes(changes)
    write_table(changes, output.genes)
    write_table(opposed, output.opposed)
    write_table(plotted_values(matched, opposed), output.samples)
    write_notes(describe(matched, opposed), output.notes)
