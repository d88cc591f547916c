"""A view of some rows of a matrix, since copying a fold can take longer than fitting a model to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Samples:
    """Stands for `matrix[rows]`. Indexing it as `[:, columns]` gives an array."""

    matrix: Floats  #: read-only and in C order, so that a kernel is compiled only once
    rows: Ints
    _all_means: Callable[[], Floats]
    data: Any = (
        None  #: the `Dataset` that names the columns, if any; its classes and values are not to be read
    )

    @classmethod
    def of(cls, values: "Floats | Samples", data: Any = None) -> "Samples":
        if isinstance(values, Samples):
            return values
        matrix = np.ascontiguousarray(values, np.float64).view()
        matrix.flags.writeable = False
        return cls(matrix, np.arange(len(matrix)), cache(partial(_row_means, matrix)), data)

    def take(self, rows: Ints) -> "Samples":
        return replace(self, rows=self.rows[rows])

    @property
    def means(self) -> Floats:
        """Each sample's mean, which stands for its overall intensity; not finite if one of its values is not.

        It does not depend on other samples, so it is computed once for all folds.
        """
        return self._all_means()[self.rows]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.matrix.shape[1]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, key: tuple[slice, slice | Ints]) -> Floats:
        rows, columns = self.rows[key[0]], key[1]
        return self.matrix[(rows, columns) if isinstance(columns, slice) else np.ix_(rows, columns)]


#: Samples × genes.
Values = Floats | Samples


def plain_array(X: Any) -> Any:
    """scikit-learn checks a DataFrame column by column, which takes longer than a fit on 50,000 genes."""
    return X.to_numpy(dtype=np.float64, na_value=np.nan) if isinstance(X, pd.DataFrame) else X


def _row_means(matrix: Floats) -> Floats:
    """Missing values are skipped."""
    means = np.einsum("ij->i", matrix) / matrix.shape[1]  # twice as fast as `mean`
    for row in np.flatnonzero(np.isnan(means)):
        known = matrix[row, ~np.isnan(matrix[row])]
        with np.errstate(invalid="ignore"):
            means[row] = known.mean() if len(known) else 0
    return means
