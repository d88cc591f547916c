"""Genes whose expression and methylation, in the same samples, change in opposite directions."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from rulomics.arrays import Floats, Ints, Texts
from rulomics.data.dataset import Dataset
from rulomics.data.scale import beta_values
from rulomics.errors import InputError
from rulomics.rules.estimator import rules_table
from rulomics.statbicrm.statbicrm import StatBicRM
from rulomics.stats.blocks import centred, column_dots, gene_blocks, ratio
from rulomics.stats.differential import differential_genes
from rulomics.stats.moments import class_moments
from rulomics.stats.selection import Selection

PATTERNS = {("up", "hypo"): "up and hypo", ("down", "hyper"): "down and hyper"}
_PLOTTED = 6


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
        sheet=expression.sheet.iloc[first[0]],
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


def compare_changes(matched: Matched, selection: Selection, seed: int = 0) -> pd.DataFrame:
    """Each shared gene's change in both data sets, and its `pattern` if both are selected and opposed.

    A row compares `class` with the rest: the case if there are two classes, else each class in turn.
    `correlation` is Pearson's, of expression with M value over all matched samples.
    """
    data = matched.expression
    classes = (
        [data.case] if len(data.class_names) == 2 and data.case in data.class_names else data.class_names
    )
    correlation = _correlations(data.values, matched.methylation.values)
    options = {"case": True, "groups": data.groups, "random_state": seed, **asdict(selection)}
    tables = []
    for name in classes:
        members = data.classes == name
        expression = differential_genes(data.values, members, **options)
        methylation = differential_genes(matched.methylation.values, members, **options)
        expressed = expression["direction"]
        methylated = methylation["direction"].replace({"up": "hyper", "down": "hypo"})
        rest, own = class_moments(matched.betas, members.astype(np.intp)).means
        columns = {
            "gene": data.genes,
            "class": name,
            "pattern": [PATTERNS.get(both, "") for both in zip(expressed, methylated, strict=True)],
            "expression": expressed,
            "methylation": methylated,
            "log_fold_change": expression["log_fold_change"],
            "p_expression": expression["p_value"],
            "beta_difference": own - rest,
            "p_methylation": methylation["p_value"],
            "correlation": correlation,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def opposed_genes(changes: pd.DataFrame) -> pd.DataFrame:
    """The rows that have a pattern, the most negative correlation first."""
    opposed = changes[changes["pattern"] != ""].drop(columns=["expression", "methylation"])
    return opposed.sort_values("correlation", kind="stable", ignore_index=True)


def mined_rules(matched: Matched, settings: Mapping[str, Any], seed: int = 0) -> pd.DataFrame:
    """StatBicRM's rules in each `kind` of data, on the shared samples and genes."""
    tables = {
        data.kind: rules_table(
            StatBicRM(**settings, random_state=seed).fit(data.X, data.y, data.groups), data
        )
        for data in (matched.expression, matched.methylation)
    }
    return pd.concat(tables, names=["kind"]).reset_index("kind").reset_index(drop=True)


def plotted_values(matched: Matched, opposed: pd.DataFrame) -> pd.DataFrame:
    """Each sample's expression and beta value in the first opposed genes."""
    data = matched.expression
    columns = pd.Index(data.genes).get_indexer(opposed["gene"].unique()[:_PLOTTED])
    return pd.DataFrame(
        {
            "gene": np.repeat(data.genes[columns], len(data.samples)),
            "sample": np.tile(data.samples, len(columns)),
            "class": np.tile(data.classes, len(columns)),
            "expression": data.values[:, columns].T.ravel(),
            "beta": matched.betas[:, columns].T.ravel(),
        }
    )


def describe(matched: Matched, changes: pd.DataFrame) -> list[str]:
    data, counts = matched.expression, changes["pattern"].value_counts()
    found = " and ".join(f"{counts.get(pattern, 0)} are {pattern}methylated" for pattern in PATTERNS.values())
    by_chance = sum(
        (rows["expression"] == expressed).sum() * (rows["methylation"] == methylated).mean()
        for _, rows in changes.groupby("class")
        for expressed, methylated in PATTERNS
    )
    return [
        f"{data.name} and {matched.methylation.name} share {len(data.samples)} samples, matched by "
        f"{matched.by}, and {len(data.genes):,} genes. A gene's probes were averaged.",
        f"Of those genes, {found}. Were the two selections unrelated, about {by_chance:.0f} would be either."
        if (changes["pattern"] != "").any()
        else "No gene is selected in both, in opposite directions.",
    ]


def _correlations(first: Floats, second: Floats) -> Floats:
    """Per gene, over the samples that have both values."""
    correlations = np.empty(first.shape[1])
    for block in gene_blocks(first.shape[1], len(first)):
        missing = np.isnan(first[:, block] + second[:, block])
        x, y = (centred(np.where(missing, np.nan, values[:, block]))[2] for values in (first, second))
        correlations[block] = ratio(column_dots(x, y), np.sqrt(column_dots(x, x) * column_dots(y, y)))
    return correlations
