import json
from pathlib import Path

from rulomics.report.page import Chapter, report_text
from rulomics.result_files import write_files
from rulomics.workflow.job import job

with job() as snakemake:
    chapters = [Chapter(**json.loads(Path(file).read_bytes())) for file in snakemake.input]
    write_files({snakemake.output.page: report_text(chapters).encode()}, Path())
