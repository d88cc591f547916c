from importlib import import_module
from inspect import signature
from pathlib import Path

from rulomics.papers.dqb.study import Study
from rulomics.papers.inputs import load_dataset, load_gene_sets, weka_or_reason
from rulomics.tables import read_table
from rulomics.workflow.job import job

with job() as snakemake:
    params, folder = snakemake.params, Path(snakemake.input.folder)
    package = f"rulomics.papers.{params.paper}"
    given: dict[str, object] = {
        name: load_dataset(folder, name) for name in import_module(f"{package}.needs").DATASETS
    }
    lacking = " ".join(reason for reason in given.values() if isinstance(reason, str))
    for study in map(Path, snakemake.input.studies):
        if not isinstance(given[study.name], str):
            given[study.name] = Study.load(study)

    regenerate = import_module(f"{package}.regenerate").regenerate
    offered = {
        "reduced": params.reduced,
        "seed": params.seed,
        "weka": weka_or_reason(params.weka),
        "libraries": load_gene_sets(folder),
    }
    results = regenerate(
        given, **{key: offered[key] for key in offered.keys() & signature(regenerate).parameters}
    )
    for file in map(Path, snakemake.input.quoted):
        results.quote(file.stem.removeprefix(f"{params.paper}_"), read_table(file))
    results.save(map(Path, snakemake.output.files), Path(snakemake.output.quantities), lacking)
