"""The tables and figures of Maulik et al. 2015."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.evaluate.folds import make_folds
from rulomics.papers.results import PaperResults
from rulomics.papers.setup import Setup
from rulomics.papers.statbicrm import accuracy, biology
from rulomics.papers.statbicrm.genes import add_genes, add_integration
from rulomics.papers.statbicrm.itemsets import add_itemsets
from rulomics.papers.statbicrm.studies import HALVES, STUDIES, Study, prepared
from rulomics.statbicrm.estimator import StatBicRM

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
            "figure_08": accuracy.bar_charts(repeats),
            "figure_09": accuracy.box_plots(repeats),
        }
    results.tables |= joined
    expression, methylation = (ready[name] for name in HALVES)
    add_integration(results, expression, methylation, setup.seed)
    add_itemsets(results, range(18, 21, 2) if setup.reduced else range(8, 19, 2), setup.seed)
    return results


def _add_accuracy(results: PaperResults, parts: Parts, study: Study, data: Dataset, setup: Setup) -> None:
    reduced, seed, weka = setup.reduced, setup.seed, setup.weka
    folds = make_folds(data, 2, 1, seed) if reduced else make_folds(data, 4, 10, seed)
    predicted = accuracy.predictions(study, data, folds, weka, 20 if reduced else None, seed)
    parts["repeats"][study.label] = accuracy.add_accuracy(results, study, data, predicted)
    if study.label == "DS4":
        first_repeats = [fold for fold in folds if fold.repeat <= 3]
        results.tables["table_09_no_shift"] = accuracy.noise_table(study, data, first_repeats, seed)
    if isinstance(weka, str):
        results.not_run(study.accuracy_table, weka, "Weka")
        results.not_run("table_10", weka, study.label)
    else:
        parts["table_10"][study.label] = accuracy.anova_rows(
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
    parts["table_11"][study.label] = biology.biomarker_rows(results, study, data, fitted)
    parts["text_S2"][study.label] = biology.top_rules(data, fitted)
    if study.label == "DS1":
        biology.add_biclusters(results, data, fitted)
    if setup.libraries:
        parts["table_12"][study.label] = biology.add_enrichment(results, study, data, fitted, setup.libraries)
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
