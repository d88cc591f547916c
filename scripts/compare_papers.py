from pathlib import Path

from rulomics.papers.published import chapters, compare
from rulomics.report.page import page_text
from rulomics.tables import read_table, write_table
from rulomics.workflow.job import job

with job() as snakemake:
    files, reduced = [Path(file) for file in snakemake.input.quantities], snakemake.params.reduced
    comparison = compare(
        {file.parent.name: read_table(file, text=["quantity", "not_run"]) for file in files}, reduced
    )
    write_table(comparison, snakemake.output.comparison)
    pages = chapters(comparison, {file.parent.name: file.parent for file in files}, reduced)
    Path(snakemake.output.page).write_text(page_text("The papers, regenerated", pages), encoding="utf-8")
