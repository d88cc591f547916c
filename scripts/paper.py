from importlib import import_module
from pathlib import Path

from rulomics.evaluate.weka_install import weka_or_reason
from rulomics.papers.catalogue import PAPERS
from rulomics.papers.dqb_runs import DQBRuns
from rulomics.papers.paper_inputs import Setup, load_dataset, load_gene_sets
from rulomics.tables import read_table
from rulomics.workflow.job import job

with job() as snakemake:
    params, folder = snakemake.params, Path(snakemake.input.folder)
    given: dict[str, object] = {name: load_dataset(folder, name) for name in PAPERS[params.paper].datasets}
    lacking = " ".join(reason for reason in given.values() if isinstance(reason, str))
    for study in map(Path, snakemake.input.studies):
        if not isinstance(given[study.name], str):
            given[study.name] = DQBRuns.load(study)

    setup = Setup(params.reduced, params.seed, weka_or_reason(params.weka), load_gene_sets(folder))
    results = import_module(f"rulomics.papers.{params.paper}_paper").regenerate(given, setup)
    for file in map(Path, snakemake.input.quoted):
        results.quote(file.stem.removeprefix(f"{params.paper}_"), read_table(file))
    results.save(map(Path, snakemake.output.files), Path(snakemake.output.quantities), lacking)
