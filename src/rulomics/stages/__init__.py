"""The stages of an analysis. `analyse` runs them in one process, and Snakemake as jobs.

The Snakefile reads their declarations on every start, so a stage imports what it needs when it runs.
"""

from rulomics.stages import (
    accuracy,
    classifiers,
    gene_networks,
    gene_statistics,
    gene_terms,
    reporting,
    rule_models,
    thresholds,
)
from rulomics.stages.stage import Stage

STAGES = [
    stage
    for module in (
        gene_statistics,
        classifiers,
        rule_models,
        accuracy,
        gene_networks,
        gene_terms,
        thresholds,
        reporting,
    )
    for stage in vars(module).values()
    if isinstance(stage, Stage)
]


def stage_of(file: str) -> tuple[Stage, dict[str, str]] | None:
    """The stage that makes a file of a data set's results, with its wildcards; None for any other file."""
    return next(((stage, found) for stage in STAGES if (found := stage.wildcards(file)) is not None), None)
