"""Whether a classifier beats chance."""

import pandas as pd

_COLUMNS = ["method", "balanced_accuracy", "shuffles", "shuffled_mean", "p_value"]


def permutation_test(repeats: pd.DataFrame, shuffled: pd.DataFrame, least: float = 0) -> pd.DataFrame:
    """The table of `permutation.tsv`: p = (b + 1) / (n + 1), with b of n shuffles at least as good.

    Each shuffle gets one round of folds, so it is held against the first round on the true labels.
    `least` is the chance that a shuffle gives the true split again, which few shuffles can miss.
    """
    first = repeats.query("protocol == 'nested' and repeat == 1").set_index("method")["balanced_accuracy"]
    rows = []
    for method, null in shuffled.groupby("method", sort=False)["balanced_accuracy"]:
        as_good = (null >= first[method] - 1e-9).sum()  # the tolerance covers rounding in the tables
        rows.append(
            (method, first[method], len(null), null.mean(), max((as_good + 1) / (len(null) + 1), least))
        )
    return pd.DataFrame(rows, columns=_COLUMNS)
