from rulomics.biology.methylation import (
    compare_changes,
    describe,
    match,
    mined_rules,
    opposed_genes,
    plotted_values,
)
from rulomics.data.dataset import Dataset
from rulomics.stats.selection import Selection
from rulomics.tables import write_table
from rulomics.workflow.job import job, write_notes

with job() as snakemake:
    output, settings, seed = snakemake.output, snakemake.params.settings, snakemake.params.seed
    matched = match(Dataset.load(snakemake.input.expression), Dataset.load(snakemake.input.methylation))
    changes = compare_changes(matched, Selection.from_settings(settings), seed)
    opposed = opposed_genes(changes)
    write_table(changes, output.genes)
    write_table(opposed, output.opposed)
    write_table(plotted_values(matched, opposed), output.samples)
    write_table(mined_rules(matched, settings, seed), output.rules)
    write_notes(describe(matched, changes), output.notes)
