"""What calls and scores are worth on held-out samples: predictive values, calibration, a zone of no call.

The functions take rows of a `predictions.tsv`. Classes weigh the same, as they do in the panel's scores.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulomics.arrays import Floats
from rulomics.errors import InputError

BANDS = (0, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1)
LIMITS = (0.6, 0.7, 0.8, 0.9, 0.95)
SURE = 0.9

_RATES = [f"{rate}{end}" for rate in ("sensitivity", "specificity") for end in ("", "_low", "_high")]
_VALUES = [f"{value}{end}" for value in ("ppv", "npv") for end in ("", "_low", "_high")]


def operating_points(
    summary: pd.DataFrame, classes: list[str], panel: Mapping[str, Any], prevalence: float | None
) -> pd.DataFrame:
    """The table of `operating_point.tsv`, from rows of `summary.tsv` and the panel's settings."""
    if prevalence and len(classes) > 2:
        raise InputError(
            f"`prevalence` is that of one class among two, but there are {len(classes)}. Leave it out."
        )
    table = summary.loc[np.full(len(summary), len(classes) == 2), ["method", *_RATES]].reset_index(drop=True)
    target = next((rate for rate in ("sensitivity", "specificity") if panel.get(rate)), "")
    table.insert(1, "target", np.where(table["method"] == "panel", target, ""))
    table.insert(2, "target_value", np.where(table["target"] != "", panel.get(target, np.nan), np.nan))
    table["prevalence"] = prevalence = prevalence or np.nan
    sensitivity, specificity = table[_RATES[:3]].to_numpy().T, table[_RATES[3:]].to_numpy().T
    table[_VALUES[:3]] = _predictive_value(sensitivity, specificity, prevalence).T
    table[_VALUES[3:]] = _predictive_value(specificity, sensitivity, 1 - prevalence).T
    return table


def _bayes(own: Any, other: Any, prevalence: float) -> Any:
    """The chance that a call of a class is right, from how often it and the rest are called rightly."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return own * prevalence / (own * prevalence + (1 - other) * (1 - prevalence))


def _predictive_value(own: Floats, other: Floats, prevalence: float) -> Floats:
    """Each array has three rows: estimates, and their intervals' lower and upper ends.

    The rates come from different patients, so their errors add in squares on the log scale (MOVER).
    An estimate of 0 or 1 has no logarithm, and there both rates are taken at their ends.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        hits, false = np.log(own), np.log(1 - other)
        reach = np.hypot(hits[1:] - hits[0], false[1:] - false[0]) * [[-1], [1]]
        bounds = 1 / (1 + np.exp(false[0] - hits[0] - reach) * (1 - prevalence) / prevalence)
    values = _bayes(own, other, prevalence)
    values[1:] = np.where(np.isfinite(reach), bounds, values[1:])
    return values


def calibration_table(predictions: pd.DataFrame, classes: list[str], case: str) -> pd.DataFrame:
    """For each band of scores: their mean, and how often the class was `observed`.

    With two classes these are the case's scores, and with more, those of every class.
    """
    scored = [case] if len(classes) == 2 else classes
    scores = _scores(predictions, classes, case)[scored].to_numpy()
    observed = predictions["truth"].to_numpy()[:, None] == np.array(scored, dtype=object)
    weights = np.broadcast_to(_class_weights(predictions)[:, None], scores.shape)
    bands = np.digitize(scores, BANDS[1:-1])
    repeats = len(predictions) / predictions["sample"].nunique()
    rows = []
    for at in np.unique(bands):
        inside = bands == at
        means = [np.average(part[inside], weights=weights[inside]) for part in (scores, observed)]
        rows.append((BANDS[at], BANDS[at + 1], inside.sum() / repeats, *means))
    return pd.DataFrame(rows, columns=["low", "high", "samples", "score", "observed"])


def no_call_table(
    predictions: pd.DataFrame, classes: list[str], case: str, asked: float | None, prevalence: float | None
) -> pd.DataFrame:
    """For each `no_call_below`: the share of samples that still get a call, and how good those calls are."""
    truth, own = predictions["truth"], _called_scores(predictions, classes, case)
    right, rows = truth == predictions["predicted"], []
    for limit in sorted({0, *LIMITS, asked or 0}):
        called = own >= limit
        recall = right[called].groupby(truth[called]).mean().reindex(classes)
        row = {"no_call_below": limit, "chosen": limit == (asked or 0), "called": called.mean()}
        row["balanced_accuracy"] = recall.mean(skipna=False)
        if len(classes) == 2:
            rates, shares = (
                recall.to_numpy(),
                pd.Series(called, truth).groupby(level=0).mean()[classes].to_numpy(),
            )
            at = classes.index(case)
            # A class that gets fewer calls is rarer among the called samples than in the population.
            among_called = _bayes(shares[at], 1 - shares[1 - at], prevalence or np.nan)
            row |= {"sensitivity": rates[at], "specificity": rates[1 - at]}
            row["ppv"] = _bayes(rates[at], rates[1 - at], among_called)
            row["npv"] = _bayes(rates[1 - at], rates[at], 1 - among_called)
        rows.append(row)
    return pd.DataFrame(rows)


def worth_sentence(predictions: pd.DataFrame, classes: list[str], case: str) -> str:
    """How often the surest calls of samples of known class were right; empty if there are none."""
    judged = predictions[(predictions[["truth", "predicted"]] != "").all(axis=1)]
    own = _called_scores(judged, classes, case)
    if not (sure := own >= SURE).any():
        return ""
    right = (judged["truth"] == judged["predicted"])[sure]
    return (
        f"Of the calls with a score of {SURE} or more (on average {own[sure].mean():.2f}), {right.sum()} of "
        f"{len(right)} were right ({right.mean():.0%})."
    )


def _scores(predictions: pd.DataFrame, classes: list[str], case: str) -> pd.DataFrame:
    if len(classes) > 2:
        return pd.DataFrame({name: predictions[f"score_{name}"] for name in classes})
    return pd.DataFrame(
        {name: predictions["score"] if name == case else 1 - predictions["score"] for name in classes}
    )


def _called_scores(predictions: pd.DataFrame, classes: list[str], case: str) -> Floats:
    columns = pd.Index(classes).get_indexer(predictions["predicted"])
    return _scores(predictions, classes, case).to_numpy()[np.arange(len(predictions)), columns]


def _class_weights(predictions: pd.DataFrame) -> Floats:
    return 1 / predictions.groupby("truth")["truth"].transform("size").to_numpy()
