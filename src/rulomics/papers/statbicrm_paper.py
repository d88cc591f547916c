"""Maulik et al. (2015): every table and figure, of which those on differential genes are made here."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rulomics.biology.methylation import PATTERNS, compare_changes, match, opposed_genes, with_patterns
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.evaluate.folds import make_folds
from rulomics.papers import statbicrm_accuracy, statbicrm_rules
from rulomics.papers.catalogue import HALVES, STUDIES, Study
from rulomics.papers.paper_inputs import Setup, two_classes
from rulomics.papers.paper_results import PaperResults
from rulomics.papers.statbicrm_figures import heat_map, volcano
from rulomics.papers.statbicrm_itemsets import add_itemsets
from rulomics.statbicrm.statbicrm import StatBicRM
from rulomics.stats.differential import filter_table
from rulomics.stats.selection import NORMAL_TESTS, OTHER_TESTS, Selection

#: Table → data set → its rows.
Parts = dict[str, dict[str, pd.DataFrame]]


def regenerate(datasets: Mapping[str, Dataset | str], setup: Setup) -> PaperResults:
    results, ready = PaperResults(), prepared(datasets)
    parts: Parts = defaultdict(dict)
    for name, study in STUDIES.items():
        data = ready[name]
        if isinstance(data, str):
            _skip(results, study, data)
            continue
        add_genes(results, study, data, setup.seed)
        _add_accuracy(results, parts, study, data, setup)
        if study.rules_table:
            _add_real_study(results, parts, study, data, setup)

    joined = {item: pd.concat(rows, names=["dataset"]).reset_index(level=0) for item, rows in parts.items()}
    if (repeats := joined.pop("repeats", None)) is not None:
        results.figures |= {
            "figure_08": statbicrm_accuracy.bar_charts(repeats),
            "figure_09": statbicrm_accuracy.box_plots(repeats),
        }
    results.tables |= joined
    expression, methylation = (ready[name] for name in HALVES)
    add_integration(results, expression, methylation, setup.seed)
    add_itemsets(results, range(18, 21, 2) if setup.reduced else range(8, 19, 2), setup.seed)
    return results


def _add_accuracy(results: PaperResults, parts: Parts, study: Study, data: Dataset, setup: Setup) -> None:
    reduced, seed, weka = setup.reduced, setup.seed, setup.weka
    folds = make_folds(data, 2, 1, seed) if reduced else make_folds(data, 4, 10, seed)
    predicted = statbicrm_accuracy.predictions(study, data, folds, weka, 20 if reduced else None, seed)
    parts["repeats"][study.label] = statbicrm_accuracy.add_accuracy(results, study, data, predicted)
    if study.label == "DS4":
        first_repeats = [fold for fold in folds if fold.repeat <= 3]
        results.tables["table_09_no_shift"] = statbicrm_accuracy.noise_table(study, data, first_repeats, seed)
    if isinstance(weka, str):
        results.not_run(study.accuracy_table, weka, "Weka")
        results.not_run("table_10", weka, study.label)
    else:
        parts["table_10"][study.label] = statbicrm_accuracy.anova_rows(
            results, study, predicted, parts["repeats"][study.label]
        )


def _add_real_study(results: PaperResults, parts: Parts, study: Study, data: Dataset, setup: Setup) -> None:
    sizes = data.y.value_counts()
    parts["table_01"][study.label] = sizes.rename("samples").reset_index().assign(name=data.name)
    results.record("table_01", f"{study.label}, experimental samples", sizes[data.case])
    results.record("table_01", f"{study.label}, control samples", sizes.sum() - sizes[data.case])

    fitted = StatBicRM(**study.literal, vote="paper", random_state=setup.seed).fit(
        data.X, data.y, data.groups
    )
    parts["table_11"][study.label] = statbicrm_rules.biomarker_rows(results, study, data, fitted)
    parts["text_S2"][study.label] = statbicrm_rules.top_rules(data, fitted)
    if study.label == "DS1":
        statbicrm_rules.add_biclusters(results, data, fitted)
    if setup.libraries:
        parts["table_12"][study.label] = statbicrm_rules.add_enrichment(
            results, study, data, fitted, setup.libraries
        )
    # These hold only for what has not been recorded.
    results.not_run("table_12", "The gene sets at hand lack this term.", study.label)
    results.not_run(
        study.rules_table, "KEGG was not at hand; it needs a mirror or `papers: {kegg: true}`.", "kegg"
    )
    for item in (study.rules_table, study.terms_file):
        results.not_run(item, "These gene sets could not be had; the log of paper_inputs says why.")


def _skip(results: PaperResults, study: Study, reason: str) -> None:
    for item in filter(None, (study.genes_table, study.accuracy_table, study.rules_table, study.terms_file)):
        results.not_run(item, reason)
    for item in ("table_01", "table_10", "table_11", "table_12"):
        results.not_run(item, reason, study.label)


def prepared(datasets: Mapping[str, Dataset | str]) -> dict[str, Dataset | str]:
    """Each study's data, or why there is none. DS2 and DS3 are cut down to the genes that both have."""
    ready = {name: two_classes(datasets[name]) for name in STUDIES}
    first, second = (ready[name] for name in HALVES)
    if isinstance(first, Dataset) and isinstance(second, Dataset):
        shared = np.intersect1d(first.gene_names, second.gene_names)
        for name, data in zip(HALVES, (first, second), strict=True):
            means = data.X.T.groupby(data.gene_names).mean().loc[shared].T.to_numpy()
            on_shared = replace(data, values=means, genes=shared, symbols=shared)
            ready[name] = on_shared if len(shared) else "The two halves of GSE31699 share no gene symbol."
    return ready


def add_genes(results: PaperResults, study: Study, data: Dataset, seed: int) -> None:
    """The corrected counts use a Pearson test that can see a difference between means."""
    genes, corrected = (
        filter_table(data, Selection(**settings), seed) for settings in (study.literal, study.settings)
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
        table = genes.reset_index()
        results.figures["figure_06"] = volcano(table, table["selected"], p="p_sam")


def _counts(genes: pd.DataFrame, level: float) -> pd.DataFrame:
    """The genes of each branch that pass each of its tests, and all of them."""
    rows = []
    for branch, normal, tests in (("normal", True, NORMAL_TESTS), ("non-normal", False, OTHER_TESTS)):
        tested = genes[(genes["normal"] == normal) & genes["p_t"].notna()]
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
    """The genes whose expression and methylation change in opposite directions; corrected, by q-value."""
    if isinstance(expression, str) or isinstance(methylation, str):
        results.not_run("integration", expression if isinstance(expression, str) else str(methylation))
        return
    try:
        matched = match(expression, methylation)
    except InputError as error:
        results.not_run("integration", str(error))
        return
    selection = Selection(**STUDIES[HALVES[0]].literal)
    expressed, methylated = (
        filter_table(side, selection, seed)["direction"] for side in (matched.expression, matched.methylation)
    )
    changes = compare_changes(matched)
    literal = with_patterns(changes, expressed.to_numpy(), methylated.to_numpy())
    found = [opposed_genes(table) for table in (literal, changes)]
    results.tables["integration"] = found[0]
    for pattern in PATTERNS.values():
        results.record("integration", pattern, *((table["pattern"] == pattern).sum() for table in found))
