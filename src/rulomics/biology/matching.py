"""An expression and a methylation data set, brought to the same samples and genes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from rulomics.arrays import Floats, Ints, Texts
from rulomics.data.dataset import Dataset
from rulomics.data.scale import beta_values
from rulomics.errors import InputError
from rulomics.stats.blocks import ratio


@dataclass(frozen=True, eq=False)
class Matched:
    """Two data sets with the same rows and columns. A gene's value is the mean of its probes'."""

    expression: Dataset
    methylation: Dataset  #: M values
    betas: Floats
    by: str  #: what samples were matched by: "id" or "patient"


def match(expression: Dataset, methylation: Dataset) -> Matched:
    """Match probes by gene, and samples by id or, if that pairs more of them, by patient and class."""
    if (expression.kind, methylation.kind) != ("expression", "methylation"):
        raise InputError(
            f"{expression.name}: `methylation` pairs an expression data set with one of `kind: methylation`, "
            f"but {expression.name} is {expression.kind} and {methylation.name} is {methylation.kind}."
        )
    pair = (expression, methylation)
    by, keys = _sample_keys(expression, methylation)
    shared = keys[0][keys[0].isin(keys[1])].unique()
    rows = [shared.get_indexer(key) for key in keys]
    first = [pd.Series(np.arange(len(row))).groupby(row).first().drop(-1, errors="ignore") for row in rows]
    classes = expression.classes[first[0]]
    _check_classes(pair, shared, classes, methylation.classes[first[1]])

    probes = [pd.Series(data.gene_names).str.split(" /// ").explode() for data in pair]
    genes = pd.Index(probes[0].unique()).intersection(probes[1].unique()).sort_values()
    if genes.empty:
        raise InputError(
            f"{expression.name} (genes such as {expression.gene_names[0]}) and {methylation.name} "
            f"({methylation.gene_names[0]}) share no gene. Give both their symbols with `symbols`."
        )

    def means(side: int, transform: Callable[[Floats], Floats] = np.asarray) -> Floats:
        return _gene_means(pair[side], rows[side], probes[side], genes, transform)

    names = genes.to_numpy(dtype=object)
    common = replace(
        expression,
        values=means(0),
        genes=names,
        symbols=names,
        samples=expression.samples[first[0]],
        classes=classes,
        groups=None if expression.groups is None else expression.groups[first[0]],
        attributes={},
    )
    own = {key: getattr(methylation, key) for key in ("name", "kind", "transform")}
    return Matched(common, replace(common, values=means(1), **own), means(1, beta_values), by)


def _sample_keys(*pair: Dataset) -> tuple[str, list[pd.Index]]:
    keys = {"id": [pd.Index(data.samples) for data in pair]}
    patients = [pd.Index(data.groups + " " + data.classes) for data in pair if data.groups is not None]
    if len(patients) == len(pair):
        keys["patient"] = patients
    return max(keys.items(), key=lambda way: len(way[1][0].intersection(way[1][1])))


def _check_classes(pair: tuple[Dataset, Dataset], shared: pd.Index, classes: Texts, others: Texts) -> None:
    names = " and ".join(data.name for data in pair)
    if len(differing := np.flatnonzero(classes != others)):
        at = differing[0]
        raise InputError(
            f"{names} put {shared[at]} in different classes: {classes[at]} and {others[at]}. "
            "Correct the labels, or give the classes the same names with `classes`."
        )
    if (pd.Series(classes).value_counts() >= 2).sum() < 2:
        raise InputError(
            f"{names} share {len(shared)} samples, which is not two in each of two classes. Give them "
            "the same sample ids, or the same class names and a `group_from` that names the patients."
        )


def _gene_means(
    data: Dataset, rows: Ints, probes: pd.Series, genes: pd.Index, transform: Callable[[Floats], Floats]
) -> Floats:
    """Matched samples × genes. Sample `i` counts toward row `rows[i]`, or toward none if that is −1."""
    gene = genes.get_indexer(probes)
    cells = (gene[gene >= 0], probes.index[gene >= 0])
    members = csr_array((np.ones(len(cells[0])), cells), shape=(len(genes), len(data.genes)))
    sums, counts = np.zeros((2, rows.max() + 1, len(genes)))
    for sample in np.flatnonzero(rows >= 0):
        values = transform(data.values[sample])
        known = ~np.isnan(values)
        sums[rows[sample]] += members @ np.where(known, values, 0)
        counts[rows[sample]] += members @ known
    return ratio(sums, counts)
