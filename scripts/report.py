import json
from collections import defaultdict
from pathlib import Path

from rulomics.report.page import Chapter, write_page
from rulomics.workflow.job import job

with job() as snakemake:
    page = Path(snakemake.output.page)
    datasets: dict[Path, dict] = defaultdict(dict)
    for part in map(Path, snakemake.input):
        datasets[part.parents[1]] |= json.loads(part.read_bytes())
    chapters = [
        Chapter.of_dataset(folder.name, sections, folder.relative_to(page.parent).as_posix())
        for folder, sections in datasets.items()
    ]
    write_page("rulomics report", chapters, page)
