"""Tables 2 to 5, Figures 5 and 6, and the integration of DS2 with DS3: the differential genes."""

from typing import Any

import numpy as np
import pandas as pd

from rulomics.biology.methylation import PATTERNS, compare_changes, match, opposed_genes
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.papers.results import PaperResults
from rulomics.papers.statbicrm.studies import HALVES, STUDIES, Study
from rulomics.report.genes_section import heat_map, volcano
from rulomics.stats.differential import differential_genes
from rulomics.stats.selection import NORMAL_TESTS, OTHER_TESTS, Selection


def add_genes(results: PaperResults, study: Study, data: Dataset, seed: int) -> None:
    """The corrected counts use a Pearson test that can see a difference between means."""
    options: dict[str, Any] = {
        "case": data.case,
        "groups": data.groups,
        "symbols": data.symbols,
        "random_state": seed,
    }
    genes, corrected = (
        differential_genes(data.X, data.y, **options, **settings)
        for settings in (study.literal, study.settings)
    )
    counts, mended = (_counts(table, study.settings["p_value"]) for table in (genes, corrected))
    results.tables[study.genes_table] = counts.join(
        mended[["up", "down"]].add_suffix("_corrected")
    ).reset_index()
    for branch, test in counts.index:
        for direction in ("up", "down"):
            ours, other = (table.loc[(branch, test), direction] for table in (counts, mended))
            results.record(study.genes_table, f"{branch}, {test}, {direction}", ours, other)
    for branch, tested in counts.groupby("branch")["tested"].first().items():
        results.record(study.genes_table, f"{branch} genes", tested)
    results.record(study.genes_table, "selected genes", genes["selected"].sum(), corrected["selected"].sum())

    if study.label == "DS1" and genes["selected"].any():
        results.figures["figure_05"] = heat_map(data, np.flatnonzero(genes["selected"]))
        results.figures["figure_06"] = volcano(genes.reset_index(), p="p_sam")


def _counts(genes: pd.DataFrame, level: float) -> pd.DataFrame:
    """The genes of each branch that pass each of its tests, and all of them."""
    rows = []
    for branch, normal, tests in (("normal", True, NORMAL_TESTS), ("non-normal", False, OTHER_TESTS)):
        tested = genes[(genes["normal"] == normal) & genes["p_value"].notna()]
        run = [test for test in tests if tested[f"p_{test}"].notna().any()]
        passes = {test: tested[f"p_{test}"] < level for test in run} | {"common": tested["selected"]}
        for test, passed in passes.items():
            change = tested.loc[passed, "log_fold_change"]
            rows.append((branch, test, len(tested), (change > 0).sum(), (change < 0).sum()))
    return pd.DataFrame(rows, columns=["branch", "test", "tested", "up", "down"]).set_index(
        ["branch", "test"]
    )


def add_integration(
    results: PaperResults, expression: Dataset | str, methylation: Dataset | str, seed: int
) -> None:
    """The genes whose expression and methylation change in opposite directions."""
    if isinstance(expression, str) or isinstance(methylation, str):
        results.not_run("integration", expression if isinstance(expression, str) else str(methylation))
        return
    try:
        matched = match(expression, methylation)
    except InputError as error:
        results.not_run("integration", str(error))
        return
    study = STUDIES[HALVES[0]]
    found = [
        opposed_genes(compare_changes(matched, Selection(**settings), seed))
        for settings in (study.literal, study.settings)
    ]
    results.tables["integration"] = found[0]
    for pattern in PATTERNS.values():
        results.record("integration", pattern, *((table["pattern"] == pattern).sum() for table in found))
