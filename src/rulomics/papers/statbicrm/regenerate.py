"""The tables and figures of Maulik et al. 2015."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from rulomics.biology.gene_sets import Library
from rulomics.data.dataset import Dataset
from rulomics.evaluate.splits import make_folds
from rulomics.evaluate.weka_install import Weka
from rulomics.papers.results import PaperResults
from rulomics.papers.statbicrm import accuracy, biology
from rulomics.papers.statbicrm.genes import add_genes, add_integration
from rulomics.papers.statbicrm.itemsets import add_itemsets
from rulomics.papers.statbicrm.studies import HALVES, STUDIES, Study, prepared
from rulomics.statbicrm.estimator import StatBicRM

#: Table → data set → its rows.
Parts = dict[str, dict[str, pd.DataFrame]]


def regenerate(
    datasets: Mapping[str, Dataset | str],
    *,
    reduced: bool = False,
    seed: int = 0,
    weka: Weka | str = "Weka was not given.",
    libraries: Sequence[Library] = (),
) -> PaperResults:
    """`datasets` holds those of `needs.DATASETS`, or for each a sentence on why it cannot be had.

    So does `weka`. `libraries` are those of `needs.LIBRARIES` that can be had.
    """
    results, ready = PaperResults(), prepared(datasets)
    parts: Parts = defaultdict(dict)
    for name, study in STUDIES.items():
        data = ready[name]
        if isinstance(data, str):
            _skip(results, study, data)
            continue
        add_genes(results, study, data, seed)
        _add_accuracy(results, parts, study, data, weka, reduced, seed)
        if study.rules_table:
            _add_real_study(results, parts, study, data, libraries, seed)

    joined = {item: pd.concat(rows, names=["dataset"]).reset_index(level=0) for item, rows in parts.items()}
    if (repeats := joined.pop("repeats", None)) is not None:
        results.figures |= {
            "figure_08": accuracy.bar_charts(repeats),
            "figure_09": accuracy.box_plots(repeats),
        }
    results.tables |= joined
    expression, methylation = (ready[name] for name in HALVES)
    add_integration(results, expression, methylation, seed)
    add_itemsets(results, range(18, 21, 2) if reduced else range(8, 19, 2), seed)
    return results


def _add_accuracy(
    results: PaperResults,
    parts: Parts,
    study: Study,
    data: Dataset,
    weka: Weka | str,
    reduced: bool,
    seed: int,
) -> None:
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
        parts["table_10"][study.label] = accuracy.anova_rows(results, study, predicted)


def _add_real_study(
    results: PaperResults, parts: Parts, study: Study, data: Dataset, libraries: Sequence[Library], seed: int
) -> None:
    sizes = data.y.value_counts()
    parts["table_01"][study.label] = sizes.rename("samples").reset_index().assign(name=data.name)
    results.record("table_01", f"{study.label}, experimental samples", sizes[data.case])
    results.record("table_01", f"{study.label}, control samples", sizes.sum() - sizes[data.case])

    fitted = StatBicRM(**study.literal, vote="paper", random_state=seed).fit(data.X, data.y, data.groups)
    parts["table_11"][study.label] = biology.biomarker_rows(results, study, data, fitted)
    if study.label == "DS1":
        biology.add_biclusters(results, data, fitted)
    if libraries:
        parts["table_12"][study.label] = biology.add_enrichment(results, study, data, fitted, libraries)
    # These hold only for what has not been recorded.
    results.not_run(
        "table_12", "No gene sets at hand have this term with any of the rules' genes.", study.label
    )
    results.not_run(study.rules_table, "These gene sets could not be had.")


def _skip(results: PaperResults, study: Study, reason: str) -> None:
    for item in filter(None, (study.genes_table, study.accuracy_table, study.rules_table)):
        results.not_run(item, reason)
    for item in ("table_01", "table_10", "table_11", "table_12"):
        results.not_run(item, reason, study.label)
