from pathlib import Path

from rulomics.papers.published import chapters, compare
from rulomics.report.page import write_page
from rulomics.tables import read_table, write_table
from rulomics.workflow.job import job

with job() as snakemake:
    files, reduced = [Path(file) for file in snakemake.input.quantities], snakemake.params.reduced
    comparison = compare(
        {file.parent.name: read_table(file, text=["quantity", "not_run"]) for file in files}, reduced
    )
    write_table(comparison, snakemake.output.comparison)
    pages = chapters(comparison, {file.parent.name: file.parent for file in files}, reduced)
    write_page("The papers, regenerated", pages, snakemake.output.page)
