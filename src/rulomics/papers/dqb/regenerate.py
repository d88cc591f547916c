"""Alshamlan (2018): Tables 1 to 18. Its figures are all diagrams.

The paper's accuracies behave as scores on the training samples, so those are what is compared with
it. Beside each stand the leave-one-out figure that the paper describes, and the nested one.
"""

from collections.abc import Mapping

from rulomics.papers.dqb import comparisons, tables
from rulomics.papers.dqb.needs import DATASETS
from rulomics.papers.dqb.study import Study
from rulomics.papers.results import PaperResults
from rulomics.papers.setup import Setup

_SHARED_TABLES = ("table_01", "table_03", "table_17", "table_18")


def regenerate(studies: Mapping[str, Study | str], setup: Setup) -> PaperResults:
    """The tables, from each data set's `run_study` or a sentence on why there is none."""
    results, done = PaperResults(), {}
    tables.add_parameters(results, setup.reduced)
    for at, name in enumerate(DATASETS):
        study, rules, searches = studies[name], f"table_{4 + at:02}", f"table_{10 + at}"
        if isinstance(study, str):
            results.not_run(rules, study)
            results.not_run(searches, study)
            for item in _SHARED_TABLES:
                results.not_run(item, study, quantity=name)
        else:
            done[name] = study
            tables.add_rules(results, rules, study)
            tables.add_searches(results, searches, study)
    if not done:
        results.not_run("table_16", "None of the data sets could be had.")
        return results
    tables.add_datasets(results, done)
    tables.add_selection(results, done)
    comparisons.add_times(results, done)
    comparisons.add_accuracies(results, done)
    if isinstance(setup.weka, str):
        for item in ("table_16", "table_17", "table_18"):
            results.not_run(item, setup.weka)
    return results
