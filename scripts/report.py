import json
from collections import defaultdict
from pathlib import Path

from rulomics.report.page import Chapter, page_text
from rulomics.workflow.job import job

with job() as snakemake:
    topics = defaultdict(list)
    for file in map(Path, snakemake.input):
        topics[file.parents[1].name].append(json.loads(file.read_bytes()))
    chapters = [Chapter.of_dataset(name, sections, name) for name, sections in topics.items()]
    Path(snakemake.output.page).write_text(page_text("rulomics report", chapters), encoding="utf-8")
