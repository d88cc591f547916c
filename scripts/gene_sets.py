from pathlib import Path

from rulomics.biology.libraries import TRY_AGAIN, gather_libraries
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
    if failed := [note for note in left_out if note.endswith(TRY_AGAIN)]:
        with Path(snakemake.params.outages["log"]).open("a", encoding="utf-8") as log:
            print(*failed, sep="\n", file=log)
