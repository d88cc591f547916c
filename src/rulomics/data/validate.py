"""The checks that every way of giving samples and genes passes."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset, origin_of
from rulomics.errors import InputError
from rulomics.names import numbered, repeated
from rulomics.words import listed

TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average|median):?", re.IGNORECASE)

MOST_GENES = 2_000_000
MOST_SAMPLES = 20_000
MOST_VALUES = 2_000_000_000


def check_size(source: object, *, genes: int, samples: int) -> None:
    """Stop as soon as the part read so far is past a limit."""
    sizes = [(genes, MOST_GENES, "genes"), (samples, MOST_SAMPLES, "samples")]
    for count, most, what in [*sizes, (genes * samples, MOST_VALUES, "values")]:
        if count > most:
            raise InputError(
                f"{source} has more than {most:,} {what}, which is the limit. Filter it first, without "
                "using the classes. If its samples are in rows, a sample sheet's ids will show that."
            )


def check_table(data: Dataset) -> Dataset:
    """Drop the totals and the genes with no id, and check the samples' ids."""
    if totals := list(filter(TOTAL.fullmatch, data.samples)):
        data = data.noted(f"Not read as samples: {listed(totals)}.")
        data = data.take(~np.isin(data.samples, totals), overwrite=True)
    samples = data.samples.tolist()
    if not samples:
        raise InputError(f"{data.name} holds no samples. Check that it is the whole file.")
    if "" in samples:
        raise InputError(f"{data.name}: sample number {samples.index('') + 1} has no id. Give it one.")
    if twice := repeated(samples):
        raise InputError(
            f"{data.name} has more than one sample named {listed(twice)}. Give each its own id, and name "
            "their patient with `group_from` if they are repeats."
        )
    keep = np.array([bool(gene) and not TOTAL.fullmatch(gene) for gene in data.genes], dtype=bool)
    if dropped := [gene or "(blank)" for gene in data.genes[~keep]]:
        data = data.take(columns=keep, overwrite=True).noted(
            f"Dropped as having no id, or being a total ({len(dropped):,}): {listed(dropped)}."
        )
    check_has_values(data)
    return data


def check_has_values(data: Dataset) -> None:
    if len(data.genes):
        return
    if "type" not in data.about:
        raise InputError(f"{data.name} holds no genes. Each needs an id and a number for every sample.")
    raise InputError(
        f"{Path(data.name).name} has no table of values, as for all sequencing and some methylation series. "
        "Name the series with `geo` instead; `rulomics inspect` on its accession prints a config."
    )


def check_gene_ids(data: Dataset) -> Dataset:
    """Number the ids that are repeated."""
    if twice := repeated(data.genes):
        data = replace(data, genes=np.array(numbered(data.genes.tolist()), dtype=object)).noted(
            f"Gene ids that occur more than once ({len(twice):,}): {listed(twice)}. All are kept as separate "
            f"genes, numbered in the file's order: {twice[0]}, {twice[0]}#2, …"
        )
    return data


def drop_empty_samples(data: Dataset) -> Dataset:
    keep = np.array([not np.isnan(row).all() for row in data.values])
    if not keep.any():
        raise InputError(f"{data.name} holds no values: every cell is missing. Check how it was exported.")
    if len(empty := data.samples[~keep]):
        data = data.warned(
            f"Samples left out because they have no values ({len(empty)}): {listed(empty, 20)}."
        )
    return data.take(keep, overwrite=True)


def drop_empty_genes(data: Dataset) -> Dataset:
    """Drop the genes with no values, and count the constant ones and the missing values."""
    lowest, highest = np.fmin.reduce(data.values), np.fmax.reduce(data.values)
    if not (lowest < highest).any():
        raise InputError(f"{data.name}: no gene differs between samples. Check the file and `transform`.")
    if len(constant := data.genes[lowest == highest]):
        data = data.noted(
            f"Constant genes, which every method ignores ({len(constant):,}): {listed(constant)}."
        )
    if len(empty := data.genes[np.isnan(lowest)]):
        data = data.noted(f"Genes dropped because they have no values ({len(empty):,}): {listed(empty)}.")
        data = data.take(columns=~np.isnan(lowest), overwrite=True)
    missing = count_missing(data.values)
    return data.noted(f"Missing values: {missing:,} of {data.values.size:,}.") if missing else data


def count_missing(values: Floats) -> int:
    return sum(int(np.isnan(row).sum()) for row in values)


def as_dataset(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    cohorts: ArrayLike | None = None,
    *,
    case: Any = None,
    symbols: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    covariates: pd.DataFrame | None = None,
) -> Dataset:
    """Check the arguments of an estimator or a test. The values are neither copied nor transformed.

    Without `case`, the first class in sorted order is the case. A data set's own `X`, or a part of it,
    brings its symbols and, unless its values were changed, its kind and transform.
    """
    data = as_unlabelled(X)
    check_symbols(symbols, len(data.genes))
    given = {"y": y, "groups": groups, "cohorts": cohorts, "batches": batches}
    labels = {
        name: _per_sample(X, data, name, cells)
        for name, cells in given.items()
        if cells is not None or name == "y"
    }
    data = data.with_labels(classes=labels.pop("y"), **labels)
    if len(data.class_names) < 2:
        raise InputError(f"Two classes or more are needed, and y has only one class: {data.class_names[0]}.")
    if case is not None and case not in data.class_names:
        raise InputError(f"case is {case!r}; it must be one of {listed(data.class_names)}.")
    if covariates is not None:
        more = {
            f"covariate {name}": _per_sample(X, data, name, cells)
            for name, cells in pd.DataFrame(covariates).items()
        }
        data = replace(
            data, sheet=data.sheet.assign(**more), roles=replace(data.roles, covariates=tuple(more))
        )
    named = data.symbols if symbols is None else np.asarray(symbols, dtype=object)
    return replace(data, case=data.class_names[0] if case is None else case, symbols=named)


def as_numbers(X: Any, name: str) -> Floats:
    if hasattr(X, "toarray"):
        raise InputError(f"{name} is sparse; pass {name}.toarray().")
    try:
        is_table = isinstance(X, pd.DataFrame)
        values = X.to_numpy(np.float64, na_value=np.nan) if is_table else np.asarray(X, np.float64)
    except ValueError as error:
        raise InputError(f"{name} must hold only numbers ({error}); drop its columns of text.") from error
    if values.ndim != 2 or not values.size:
        raise InputError(f"{name} has the shape {values.shape}; pass a table of samples × genes.")
    if np.isinf(values).any():
        raise InputError(f"{name} holds infinite values; replace them with NaN, which counts as missing.")
    return values


def check_symbols(symbols: Any, genes: int) -> None:
    if symbols is not None and np.shape(symbols) != (genes,):
        raise InputError(f"There are {genes} genes but symbols has {np.size(symbols)}; pass one per gene.")


def as_unlabelled(X: Any) -> Dataset:
    """A table of numbers, with what is known of it if it stems from a data set's `X`."""
    values = as_numbers(X, "X")
    table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(values, copy=False)
    data, whole = Dataset.of("", values, table.columns.to_flat_index(), table.index), origin_of(X)
    if whole is None:
        return data
    rows = whole.sheet.index.get_indexer_for(table.index)
    columns = whole.gene_table.index.get_indexer(table.columns)
    data = replace(data, name=whole.name, symbols=np.where(columns < 0, "", whole.symbols[columns]))
    if not np.array_equal(values[0], whole.values[rows[0], columns], equal_nan=True):
        return data
    sizes = None if whole.library_sizes is None or (rows < 0).any() else whole.library_sizes[rows]
    data = replace(data, kind=whole.kind, transform=whole.transform)
    return replace(data, library_sizes=sizes, reference_genes=whole.reference_genes)


def _per_sample(X: Any, data: Dataset, name: object, given: Any) -> np.ndarray:
    """Samples are matched by position, so labels that say otherwise are a mistake."""
    cells, samples = np.asarray(given), len(data.values)
    if cells.shape != (samples,):
        raise InputError(f"X has {samples} samples (rows) but {name} has {cells.size}; pass one per sample.")
    if isinstance(X, pd.DataFrame) and isinstance(given, pd.Series) and not given.index.equals(X.index):
        own, other = set(X.index), set(given.index)
        is_unnamed = any(index.equals(pd.RangeIndex(samples)) for index in (X.index, given.index))
        if own == other or (own & other and not is_unnamed):
            raise InputError(
                f"X and {name} list their samples in different orders; pass {name}.loc[X.index]."
            )
    if (missing := pd.isna(cells)).any():
        raise InputError(f"{name} is missing for sample {missing.argmax()}; fill it in or drop the sample.")
    if cells.dtype == object and len({isinstance(cell, str) for cell in cells}) > 1:
        raise InputError(f"{name} mixes numbers and text; use one or the other.")
    return cells
