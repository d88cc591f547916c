"""The checks that every way of giving samples and genes passes."""

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Floats, Ints
from rulomics.data.matrix import Matrix
from rulomics.errors import InputError
from rulomics.formats.clinical_columns import ABOUT_SAMPLES
from rulomics.names import numbered, repeated
from rulomics.stats.blocks import gene_blocks
from rulomics.words import listed

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"\d\d?[-. ]+{_MONTH}|{_MONTH}-\d\d$|\d{{4}}-\d\d-\d\d\b|\d\d?/\d\d?/\d\d", re.IGNORECASE)
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average|median):?", re.IGNORECASE)
# Rows that counting programs, spreadsheets and people add to the genes.
_NO_GENE = re.compile(
    rf"__[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)|{_TOTAL.pattern}|{ABOUT_SAMPLES.pattern}",
    re.IGNORECASE,
)
_BATCH = re.compile(
    r"(?<![a-z])(batch|plate|chip|slide|sentrix|run|lane|flowcell|lot|date|cent(er|re)|lab|hospital)(?![a-z])",
    re.IGNORECASE,
)
_CONFOUNDED = 0.5  # Cramér's V


def check_sample_ids(matrix: Matrix) -> None:
    if not matrix.samples:
        raise InputError(f"{matrix.file} holds no samples. Check that it is the whole file.")
    if "" in matrix.samples:
        raise InputError(
            f"{matrix.file}: sample number {matrix.samples.index('') + 1} has no id. Give it one."
        )
    if twice := repeated(matrix.samples):
        raise InputError(
            f"{matrix.file} has more than one sample named {listed(twice)}. Give each its own id, and name "
            "their patient with `group_from` if they are repeats."
        )


def check_has_values(matrix: Matrix) -> None:
    if matrix.genes:
        return
    if not matrix.about:
        raise InputError(f"{matrix.file} holds no genes. Each needs an id and a number for every sample.")
    raise InputError(
        f"{matrix.file.name} has no table of values ({matrix.about['type']}). GEO keeps the values of "
        "sequencing and of some methylation series in supplementary files. Download the matrix from the "
        "series' page and name it with `matrix`, beside `geo` for the labels. Raw counts also need "
        "`transform: log_cpm`."
    )


def drop_rows_that_are_no_genes(matrix: Matrix) -> None:
    keep = np.array([bool(gene) and not _NO_GENE.fullmatch(gene) for gene in matrix.genes], dtype=bool)
    if dropped := [matrix.genes[at] or "(blank)" for at in np.flatnonzero(~keep)]:
        matrix.notes.append(
            f"Dropped as having no id, or being a total or no gene ({len(dropped):,}): {listed(dropped)}."
        )
        matrix.keep_genes(keep)


def drop_totals_of_samples(matrix: Matrix) -> None:
    if totals := list(filter(_TOTAL.fullmatch, matrix.samples)):
        matrix.notes.append(f"Not read as samples: {listed(totals)}.")
        matrix.keep_samples(np.array([sample not in totals for sample in matrix.samples]))


def check_gene_ids(matrix: Matrix) -> None:
    """Flag ids that were turned into dates, and number the repeated ones."""
    if dates := sorted(set(filter(_DATE.match, {*matrix.genes, *matrix.symbols}))):
        matrix.warnings.append(
            f"A spreadsheet seems to have turned gene names into dates: {listed(dates)}. They are kept, "
            "since 1-Mar may have been MARCH1 or MARC1. Export the file again with the names as text."
        )
    if twice := repeated(matrix.genes):
        matrix.notes.append(
            f"Gene ids that occur more than once ({len(twice):,}): {listed(twice)}. All are kept as separate "
            f"genes, numbered in the file's order: {twice[0]}, {twice[0]}#2, …"
        )
        matrix.genes = numbered(matrix.genes)


def drop_empty_samples(matrix: Matrix) -> None:
    keep = np.array([not np.isnan(row).all() for row in matrix.values])
    if not keep.any():
        raise InputError(f"{matrix.file} holds no values: every cell is missing. Check how it was exported.")
    if empty := [matrix.samples[at] for at in np.flatnonzero(~keep)]:
        matrix.warnings.append(
            f"Samples left out because they have no values ({len(empty)}): {listed(empty, 20)}."
        )
        matrix.keep_samples(keep)


def drop_empty_genes(matrix: Matrix) -> None:
    """Drop the genes with no values, and count the constant ones and the missing values."""
    lowest, highest = np.fmin.reduce(matrix.values), np.fmax.reduce(matrix.values)
    if not (lowest < highest).any():
        raise InputError(f"{matrix.file}: no gene differs between samples. Check the file and `transform`.")
    if constant := [matrix.genes[at] for at in np.flatnonzero(lowest == highest)]:
        matrix.notes.append(
            f"Constant genes, which every method ignores ({len(constant):,}): {listed(constant)}."
        )
    if empty := [matrix.genes[at] for at in np.flatnonzero(np.isnan(lowest))]:
        matrix.notes.append(f"Genes dropped because they have no values ({len(empty):,}): {listed(empty)}.")
        matrix.keep_genes(~np.isnan(lowest))
    if missing := matrix.count_missing():
        matrix.notes.append(f"Missing values: {missing:,} of {matrix.values.size:,}.")


def is_batch(field: str) -> bool:
    return _BATCH.search(field) is not None


def warn_of_confounding(matrix: Matrix, labels: list[str], class_field: str) -> None:
    for name, cells in matrix.fields.items():
        if name != class_field and is_batch(name) and (strength := association(cells, labels)) > _CONFOUNDED:
            matrix.warnings.insert(
                0,
                f"The classes are confounded with {name!r} (Cramér's V = {strength:.2f}). Rules may be "
                "telling batches apart, not classes, and cross-validation cannot show which.",
            )


def association(first: list[str], second: list[str]) -> float:
    """Cramér's V with Bergsma's correction, so that a field with many values does not score by chance."""
    count, rows, columns = len(first), Counter(first), Counter(second)
    pairs = Counter(zip(first, second, strict=True))
    phi_squared = sum(size**2 / (rows[a] * columns[b]) for (a, b), size in pairs.items()) - 1
    excess = phi_squared - (len(rows) - 1) * (len(columns) - 1) / (count - 1)
    most = min(levels - 1 - (levels - 1) ** 2 / (count - 1) for levels in (len(rows), len(columns)))
    return float(np.sqrt(max(excess, 0) / most)) if most > 0 else 0.0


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
