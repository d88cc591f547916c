"""Checking the samples × genes and the classes that a caller passes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Floats, Ints
from rulomics.errors import InputError
from rulomics.stats.blocks import gene_blocks


class Labelled(NamedTuple):
    values: Floats
    labels: Ints
    groups: Ints | None
    classes: np.ndarray
    case: int  #: the label of the positive class
    genes: pd.DataFrame  #: indexed by gene, with the column `symbol`


def labelled(
    X: ArrayLike, y: ArrayLike, case: Any, groups: ArrayLike | None, symbols: ArrayLike | None
) -> Labelled:
    """Arrays from what the caller gave. Without `case`, the first class in sorted order is the case."""
    values = _numbers(X)
    for name, given in (("y", y), ("groups", groups)):
        _check_order(X, name, given)
    classes, labels = _coded("y", y, len(values))
    if len(classes) < 2:
        raise InputError(f"Tests need two classes or more, and y has only one class: {classes[0]}.")
    if case is not None and case not in classes.tolist():
        raise InputError(f"case is {case!r}; it must be one of {', '.join(map(str, classes))}.")
    if symbols is not None and np.shape(symbols) != values.shape[1:]:
        raise InputError(
            f"X has {values.shape[1]} genes but symbols has {np.size(symbols)}; pass one per gene."
        )
    index = X.columns.to_flat_index() if isinstance(X, pd.DataFrame) else pd.RangeIndex(values.shape[1])
    genes = pd.DataFrame({"symbol": "" if symbols is None else np.asarray(symbols)}, index.rename("gene"))
    patients = None if groups is None else _coded("groups", groups, len(values))[1]
    return Labelled(
        values, labels, patients, classes, 0 if case is None else classes.tolist().index(case), genes
    )


def _numbers(X: ArrayLike) -> Floats:
    try:
        values = (
            X.to_numpy(np.float64, na_value=np.nan)
            if isinstance(X, pd.DataFrame)
            else np.asarray(X, np.float64)
        )
    except ValueError as error:
        raise InputError(f"X must hold only numbers ({error}); drop its columns of text.") from error
    if values.ndim != 2 or not values.size:
        raise InputError(f"X has the shape {values.shape}; pass a table of samples × genes.")
    if any(np.isinf(values[:, block]).any() for block in gene_blocks(values.shape[1], len(values))):
        raise InputError("X holds infinite values; replace them with NaN, which counts as missing.")
    return values


def _check_order(X: ArrayLike, name: str, given: ArrayLike | None) -> None:
    """Samples are matched by position, so names that say otherwise are a mistake."""
    if not isinstance(X, pd.DataFrame) or not isinstance(given, pd.Series):
        return
    if not given.index.equals(X.index) and set(given.index) == set(X.index):
        raise InputError(f"X and {name} list their samples in different orders; pass {name}.loc[X.index].")


def _coded(name: str, given: ArrayLike, samples: int) -> tuple[np.ndarray, Ints]:
    entries = np.asarray(given)
    if entries.shape != (samples,):
        raise InputError(
            f"X has {samples} samples (rows) but {name} has {entries.size}; pass one per sample."
        )
    if pd.isna(entries).any():
        raise InputError(
            f"{name} is missing for sample {pd.isna(entries).argmax()}; fill it in or drop the sample."
        )
    try:
        return np.unique(entries, return_inverse=True)
    except TypeError as error:
        raise InputError(f"{name} mixes numbers and text; use one or the other.") from error
