import json
from importlib import import_module
from pathlib import Path

from rulomics.data.dataset import Dataset
from rulomics.report.contents import PARTS
from rulomics.report.results import Results
from rulomics.workflow.job import job

with job() as snakemake:
    data, figures = Path(snakemake.input.data), Path(snakemake.output.figures)
    figures.mkdir()
    files, params = dict(snakemake.input.items()), snakemake.params
    results = Results(Dataset.load(data), params.settings, files, data.parent, figures, params.left_out)
    sections = {
        name: list(import_module(f"rulomics.report.{name}_section").blocks(results))
        for name in PARTS[snakemake.wildcards.topic]
    }
    Path(snakemake.output.sections).write_text(json.dumps(sections), encoding="utf-8")
