"""Tables 7 to 10: the paper's worked example, in which gene 245 predicts gene 249."""

from itertools import pairwise

import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints, Texts
from rulomics.data.dataset import Dataset
from rulomics.discretise.mdl import cut_points
from rulomics.papers.results import PaperResults

_SAMPLES = np.array([1, 2, 61, 62])
_TARGET, _SOURCE = 249, 245
_STATES = np.array(["Downregulation", "Upregulation"], dtype=object)


def add_examples(results: PaperResults, colon: Dataset) -> None:
    target = colon.values[:, _TARGET - 1]
    states = _intervals(target, cut_points(target, colon.labels))
    _add_pair(results, ("table_07", "table_08"), colon, _TARGET, "class", colon.classes)
    _add_pair(results, ("table_09", "table_10"), colon, _SOURCE, f"gene {_TARGET}", _STATES[states])
    results.record("table_08", "leave-one-out accuracy", 100 * _leave_one_out(target, colon.labels))


def _add_pair(
    results: PaperResults, items: tuple[str, str], colon: Dataset, gene: int, heading: str, decisions: Texts
) -> None:
    """An excerpt of a decision table, as measured and as cut, and the rules of `gene`."""
    labels = np.unique(decisions, return_inverse=True)[1]
    columns = {f"gene {number}": colon.values[:, number - 1] for number in (1, gene, colon.values.shape[1])}
    cut = {name: _interval_names(values, cut_points(values, labels)) for name, values in columns.items()}
    for item, cells in zip(items, (pd.DataFrame(columns), pd.DataFrame(cut)), strict=True):
        results.tables[item] = cells.assign(**{heading: decisions}).iloc[_SAMPLES - 1]
        results.tables[item].insert(0, "sample", _SAMPLES)

    values = columns[f"gene {gene}"]
    for sample in _SAMPLES:
        results.record(items[0], f"gene {gene}, sample {sample}", values[sample - 1])
    cuts = cut_points(values, labels)
    results.record(items[1], f"gene {gene}, cut", cuts[0])
    for side, members in (("low", values <= cuts[0]), ("high", values > cuts[0])):
        confidence = np.bincount(labels[members]).max() / members.sum()
        results.record(items[1], f"gene {gene} {side}, confidence", 100 * confidence)


def _intervals(values: Floats, cuts: Floats) -> Ints:
    return np.searchsorted(cuts, values)


def _interval_names(values: Floats, cuts: Floats) -> Texts:
    bounds = ["-inf", *(f"{cut:.4f}" for cut in cuts), "inf"]
    names = [f"({low}, {high}]" for low, high in pairwise(bounds)] if len(cuts) else ["All"]
    return np.array(names, dtype=object)[_intervals(values, cuts)]


def _leave_one_out(values: Floats, labels: Ints) -> float:
    """The accuracy of one gene's rules, with the cut fitted again without each sample."""
    right = 0
    for sample in range(len(values)):
        others = np.arange(len(values)) != sample
        intervals = _intervals(values, cut_points(values[others], labels[others]))
        right += np.bincount(labels[others & (intervals == intervals[sample])]).argmax() == labels[sample]
    return right / len(values)
