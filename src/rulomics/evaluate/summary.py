"""From predictions to the tables that compare methods."""

from itertools import product

import numpy as np
import pandas as pd

from rulomics.arrays import Texts
from rulomics.data.confounding import in_mixed_levels, shuffling_strata, technical_strata, units
from rulomics.data.dataset import Dataset
from rulomics.evaluate.across_cohorts import (
    cohort_table,
    gain_reach,
    mean_over_cohorts,
    with_cohort_intervals,
)
from rulomics.evaluate.metrics import (
    METRICS,
    WORTH_IN_CV,
    Predictions,
    interval,
    measure,
    metric_draws,
    metric_intervals,
)
from rulomics.methods import RULE_METHODS
from rulomics.stats.between_methods import anova, corrected_t_test
from rulomics.stats.permutations import share_unchanged

_RUN = ["protocol", "method"]
_FOLD = ["method", "repeat", "fold"]
_COMPARISON = [
    *_RUN,
    "against",
    "accuracy_difference",
    "anova_f",
    "anova_p",
    "corrected_t",
    "corrected_p",
    "balanced_difference",
    "balanced_p",
]


def repeat_metrics(predictions: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """The metrics of each protocol, method and repeat, with the repeat's folds pooled."""
    keys = [*_RUN, "repeat"]
    rows = [(*key, *_measured(table, data).values()) for key, table in predictions.groupby(keys, sort=False)]
    return pd.DataFrame(rows, columns=[*keys, *METRICS])


def _measured(repeat: pd.DataFrame, data: Dataset) -> dict[str, float]:
    predictions = Predictions.of(repeat, data.class_names, data.case)
    if data.cohorts is None:
        return measure(predictions)
    return mean_over_cohorts(predictions, data.cohorts[data.sheet.index.get_indexer(repeat["sample"])])


def summarise(predictions: pd.DataFrame, data: Dataset, seed: int = 0) -> pd.DataFrame:
    """The table of `summary.tsv`: each metric's mean over repeats, with `_sd`, `_low` and `_high`."""
    rows = []
    for (protocol, method), table in predictions.groupby(_RUN, sort=False):
        repeats = _repeats(table, data, data.samples)
        measured = pd.DataFrame(_measured(repeat, data) for _, repeat in table.groupby("repeat"))
        row = {"protocol": protocol, "method": method, **measured.mean()}
        for name, (low, high) in metric_intervals(repeats, data.patients, seed, WORTH_IN_CV).items():
            row[f"{name}_sd"] = measured[name].std()
            row[f"{name}_low"], row[f"{name}_high"] = min(low, row[name]), max(high, row[name])
        rows.append(row)
    return with_cohort_intervals(pd.DataFrame(rows), cohort_table(predictions, data, seed))


def compare_methods(predictions: pd.DataFrame) -> pd.DataFrame:
    """The table of `anova.tsv`: each rule method against each other method.

    The ANOVA is the StatBicRM paper's, on the repeats' accuracies. It takes repeats for independent,
    so its p is too small. The corrected resampled t-test is on the folds' accuracies, and again on
    their balanced accuracies.
    """
    rows = []
    for protocol, table in predictions.groupby("protocol", sort=False):
        table = table.assign(right=table["truth"] == table["predicted"])
        by_repeat = table.groupby(["method", "repeat"])["right"].mean()
        by_fold = table.groupby(_FOLD)["right"].mean()
        balanced = table.groupby([*_FOLD, "truth"])["right"].mean().groupby(_FOLD).mean()
        methods, folds = table["method"].unique(), table["fold"].max()
        for method, other in product(methods, methods):
            if method in RULE_METHODS and method != other:
                ours, theirs = by_repeat[method].to_numpy(), by_repeat[other].to_numpy()
                plain, fair = (
                    (each[method] - each[other]).to_numpy().round(12) for each in (by_fold, balanced)
                )
                on_accuracy = (
                    np.mean(ours - theirs).round(12),
                    *anova(ours, theirs),
                    *corrected_t_test(plain, folds),
                )
                rows.append(
                    (
                        protocol,
                        method,
                        other,
                        *on_accuracy,
                        fair.mean().round(12),
                        corrected_t_test(fair, folds)[1],
                    )
                )
    return pd.DataFrame(rows, columns=_COMPARISON)


def confusion_table(predictions: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """The table of `confusion.tsv`: the samples of each true and predicted class, averaged over repeats."""
    classes = pd.CategoricalDtype(data.class_names)
    table = predictions.astype({"truth": classes, "predicted": classes})
    parts = {
        key: run.groupby(["truth", "predicted"], observed=False).size() / run["repeat"].nunique()
        for key, run in table.groupby(_RUN, sort=False)
    }
    return pd.concat(parts, names=_RUN).rename("samples").reset_index()


def permutation_table(repeats: pd.DataFrame, shuffled: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """The table of `permutation.tsv`: p = (b + 1) / (n + 1), with b of n shuffles at least as good.

    Each shuffle gets one round of folds, so it is held against the first round on the true labels. No p is
    below the chance that a shuffle gives the true split again, which few shuffles can miss.
    """
    first = repeats.query("protocol == 'nested' and repeat == 1").set_index("method")["balanced_accuracy"]
    least, rows = share_unchanged(data.labels, data.patients, shuffling_strata(data)), []
    for method, null in shuffled.groupby("method", sort=False)["balanced_accuracy"]:
        as_good = (null >= first[method] - 1e-9).sum()  # the tolerance covers rounding in the tables
        p_value = max((as_good + 1) / (len(null) + 1), least)
        rows.append((method, first[method], len(null), null.mean(), p_value))
    return pd.DataFrame(rows, columns=["method", "balanced_accuracy", "shuffles", "shuffled_mean", "p_value"])


def sample_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """The table of `samples.tsv`: how each method did on each sample, over the repeats."""
    nested = predictions.query("protocol == 'nested'")
    by_sample = nested.assign(right=nested["truth"] == nested["predicted"]).groupby(
        ["method", "sample"], sort=False
    )
    table = by_sample.agg(
        truth=("truth", "first"), mean_score=("score", "mean"), share_right=("right", "mean")
    )
    table = table.reset_index().assign(order=lambda rows: pd.factorize(rows["method"])[0])
    return table.sort_values(["order", "share_right", "sample"])[
        ["sample", "method", "truth", "mean_score", "share_right"]
    ]


def batch_table(predictions: pd.DataFrame, data: Dataset, seed: int = 0) -> pd.DataFrame:
    """The table of `batches.tsv`: balanced accuracy where the classes weigh the same within every batch.

    Knowing a sample's batch is then worth nothing. A batch of one class is left out, and the others count
    by how precisely they measure the accuracy.
    """
    strata = technical_strata(data)
    used = in_mixed_levels(data.labels, strata) & strata.any()
    columns = ["method", "samples", *(f"balanced_accuracy{end}" for end in ("", "_low", "_high")), "chance"]
    if not used.any():
        return pd.DataFrame(columns=columns)
    labels, batches = pd.Series(data.labels[used]), strata[used]
    shares = 1 / labels.groupby([batches, labels]).transform("size")
    classes = labels.groupby(batches).transform("nunique")
    weights = (shares * classes / (shares**2).groupby(batches).transform("sum")).to_numpy()
    weights = weights * weights.sum() / (weights**2).sum()  # they add up to the effective number of samples
    chance, patients = np.average(1 / classes, weights=weights), units(data)[used]
    rows = []
    for method, table in predictions.query("protocol == 'nested'").groupby("method", sort=False):
        repeats = _repeats(table, data, data.samples[used])
        mean = np.mean([np.average(one.truth == one.predicted, weights=weights) for one in repeats])
        low, high = interval(metric_draws(repeats, patients, seed, WORTH_IN_CV, weights)["accuracy"])
        rows.append((method, used.sum(), mean, min(low, mean), max(high, mean), chance))
    return pd.DataFrame(rows, columns=columns)


def gain_table(predictions: pd.DataFrame, data: Dataset, seed: int = 0) -> pd.DataFrame:
    """The table of `gain.tsv`: what the panel, alone and with the covariates, gains on those alone."""
    runs = dict(list(predictions.query("protocol == 'nested'").groupby("method")))
    metrics, rows = ("balanced_accuracy", "auc"), []
    for method in ("panel", "panel_clinical") if "panel_clinical" in runs else ():
        both = [_repeats(runs[name], data, data.samples) for name in (method, "clinical")]
        ours, theirs = (
            repeat_metrics(runs[name], data)[list(metrics)].mean() for name in (method, "clinical")
        )
        cohorts = cohort_table(pd.concat([runs[method], runs["clinical"]]), data, seed)
        drawn, against = (metric_draws(repeats, data.patients, seed, WORTH_IN_CV) for repeats in both)
        row: list[object] = [method, "clinical"]
        for name in metrics:
            gain, (low, high) = ours[name] - theirs[name], interval((drawn[name] - against[name])[:1])
            if len(cohorts):
                reach = gain_reach(cohorts, method, "clinical", name)
                low, high = gain - reach, gain + reach
            row += [gain, min(low, gain), max(high, gain)]
        rows.append(row)
    gains = [f"{name}_gain{end}" for name in metrics for end in ("", "_low", "_high")]
    return pd.DataFrame(rows, columns=["method", "against", *gains])


def _repeats(run: pd.DataFrame, data: Dataset, samples: Texts) -> list[Predictions]:
    """One method's predictions of `samples`, in that order, for each repeat."""
    return [
        Predictions.of(repeat.set_index("sample").loc[samples], data.class_names, data.case)
        for _, repeat in run.groupby("repeat")
    ]
