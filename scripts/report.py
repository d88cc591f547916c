import json
from pathlib import Path

from rulomics.report.page import Chapter, report_text
from rulomics.workflow.job import job

with job() as snakemake:
    chapters = [Chapter(**json.loads(Path(file).read_bytes())) for file in snakemake.input]
    Path(snakemake.output.page).write_text(report_text(chapters), encoding="utf-8")
