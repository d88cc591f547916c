from pathlib import Path

from rulomics.biology.libraries import gather_libraries
from rulomics.data.dataset import Dataset
from rulomics.tables import write_table
from rulomics.workflow.job import job, write_notes

with job() as snakemake:
    folder, settings = Path(snakemake.output.folder), snakemake.params.settings
    folder.mkdir(exist_ok=True)
    has_symbols = Dataset.load(snakemake.input.data).symbols.any()
    sources, left_out = gather_libraries(folder=folder, **(settings if has_symbols else {"wanted": []}))
    write_table(sources, folder / "sources.tsv")
    write_notes(left_out, folder / "notes.txt")
    if left_out:
        with Path(snakemake.params.failure_log).open("a", encoding="utf-8") as log:
            print(*left_out, sep="\n", file=log)
