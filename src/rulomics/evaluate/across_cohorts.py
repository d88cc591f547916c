"""Accuracy on cohorts that were left out: each one's, and their mean."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, softmax

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.evaluate.metrics import (
    BOUNDS,
    LEVEL,
    METRICS,
    Predictions,
    measure_weighted,
    measure_with_intervals,
)

_COLUMNS = ["cohort", "method", "samples", *METRICS, *BOUNDS, "left_out"]
_OF_SEVERAL_CLASSES = ("balanced_accuracy", "mcc", "auc")
#: The scale of the half-normal prior on the deviation between cohorts, which differ by about ten points.
_USUAL_SPREAD = 0.1
_INTERVAL_IN_ERRORS = 2 * ndtri((1 + LEVEL) / 2)


def mean_over_cohorts(predictions: Predictions, cohorts: Ints) -> dict[str, float]:
    """Each of `METRICS`, with every cohort counting once in each class that it has.

    Pooled metrics would follow the largest cohort, and reward a model for recognising a cohort.
    """
    truth = predictions.truth
    cells = np.unique(np.column_stack([cohorts, truth]), axis=0, return_inverse=True)[1].ravel()
    weights = 1 / np.vstack([np.bincount(cells)[cells], np.bincount(cohorts)[cohorts]])
    weighted = measure_weighted(predictions, np.vstack([weights, cohorts == np.unique(cohorts)[:, None]]))
    means = {
        name: float(values[0 if name not in ("accuracy", "mcc") else 1]) for name, values in weighted.items()
    }
    areas = weighted["auc"][2:]
    return means | {"auc": float(np.nanmean(areas)) if np.isfinite(areas).any() else means["auc"]}


def cohort_table(predictions: pd.DataFrame, data: Dataset, seed: int = 0) -> pd.DataFrame:
    """The table of `cohorts.tsv`. `left_out` is false for a cohort that training could not do without."""
    nested = predictions.query("protocol == 'nested' and repeat == 1")
    at = pd.Index(data.samples).get_indexer(nested["sample"])
    rows = []
    if data.cohorts is not None:
        for (method, cohort), table in nested.assign(at=at).groupby(["method", data.cohorts[at]], sort=False):
            found = Predictions.of(table, data.class_names, data.case)
            patients = None if data.patients is None else pd.factorize(data.patients[table["at"]])[0]
            row = measure_with_intervals(found, patients, seed)
            if table["truth"].nunique() == 1:
                row = {name: value for name, value in row.items() if not name.startswith(_OF_SEVERAL_CLASSES)}
            about = {"cohort": data.cohort_names[cohort], "method": method, "samples": len(table)}
            rows.append(about | row | {"left_out": table["fold"].nunique() == 1})
    return pd.DataFrame(rows, columns=_COLUMNS)


def with_cohort_intervals(summary: pd.DataFrame, cohorts: pd.DataFrame) -> pd.DataFrame:
    """`summary` with intervals that allow for the differences between cohorts."""
    summary = summary.copy()
    for method, table in cohorts.groupby("method"):
        rows = summary["method"] == method
        for name in METRICS:
            known = table[[name, f"{name}_low", f"{name}_high"]].dropna().to_numpy(float)
            reach = _half_width(known[:, 0], (known[:, 2] - known[:, 1]) / _INTERVAL_IN_ERRORS)
            summary.loc[rows, f"{name}_low"] = (summary[name] - reach).clip(-1 if name == "mcc" else 0)
            summary.loc[rows, f"{name}_high"] = (summary[name] + reach).clip(upper=1)
    return summary


def gain_reach(cohorts: pd.DataFrame, method: str, against: str, name: str) -> float:
    """The half width of the interval of one method's mean gain on another, from `cohort_table`'s rows.

    The two methods' errors count as independent, which errs on the wide side.
    """
    rows = cohorts.set_index(["method", "cohort"])
    errors = (rows[f"{name}_high"] - rows[f"{name}_low"]) / _INTERVAL_IN_ERRORS
    gains = (rows[name][method] - rows[name][against]).dropna()
    return _half_width(gains.to_numpy(), np.hypot(errors[method], errors[against])[gains.index].to_numpy())


def _half_width(figures: Floats, errors: Floats) -> float:
    """Of the interval of the figures' mean, under a random-effects model.

    A few cohorts say little of their spread: its estimate is often 0, and Student's interval of two spans
    everything. So the spread is averaged over its posterior.
    """
    if not len(figures):
        return np.nan
    spreads = np.linspace(0.001, 5 * _USUAL_SPREAD, 200)
    variances = errors**2 + spreads[:, None] ** 2
    precision = (1 / variances).sum(axis=1)
    centres = (figures / variances).sum(axis=1) / precision
    misfit = ((figures - centres[:, None]) ** 2 / variances + np.log(variances)).sum(axis=1) + np.log(
        precision
    )
    posterior = softmax(-(misfit + (spreads / _USUAL_SPREAD) ** 2) / 2)
    deviations = np.sqrt(variances.sum(axis=1)) / len(figures)
    return float(brentq(lambda reach: posterior @ ndtr(reach / deviations) - (1 + LEVEL) / 2, 0, 10))
