"""Genes whose expression and methylation change in opposite directions."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from rulomics.arrays import Floats
from rulomics.biology.matching import Matched
from rulomics.rules.table import rules_table
from rulomics.statbicrm.estimator import StatBicRM
from rulomics.stats.blocks import centred, column_dots, gene_blocks, ratio
from rulomics.stats.differential import differential_genes
from rulomics.stats.moments import class_moments
from rulomics.stats.selection import Selection

PATTERNS = {("up", "hypo"): "up and hypo", ("down", "hyper"): "down and hyper"}
_PLOTTED = 6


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
