"""Genes whose expression and methylation, in the same samples, change in opposite directions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from rulomics.arrays import Floats, Ints, Texts
from rulomics.data.confounding import declared_strata
from rulomics.data.dataset import Dataset
from rulomics.data.transforms import beta_values
from rulomics.errors import InputError
from rulomics.rules.estimator import rules_table
from rulomics.statbicrm.statbicrm import StatBicRM
from rulomics.stats.blocks import centred, column_dots, gene_blocks, ratio
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.gene_test import FDR, GeneTest
from rulomics.stats.measurements import comparable
from rulomics.stats.moments import class_moments
from rulomics.stats.permutations import shuffled_labels

PATTERNS = {("up", "hypo"): "up and hypo", ("down", "hyper"): "down and hyper"}
_PLOTTED = 6
_SHUFFLES = 50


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
        library_sizes=None,
    )
    own = {key: getattr(methylation, key) for key in ("name", "kind", "transform")}
    other = replace(common, values=means(1), **own)
    if (
        methylation.batches is not None
    ):  # patients and covariates are shared, but an assay has its own batches
        other = other.with_labels(batches=methylation.batches[first[1]])
    return Matched(common, other, means(1, beta_values), by)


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


class _Side:
    """The gene test of one data set, with each of the `compared` classes against the rest."""

    def __init__(self, data: Dataset, compared: list[int]) -> None:
        self._tests = {
            label: GeneTest(replace(data.with_labels(classes=data.labels == label), case=True))
            for label in compared
        }

    def run(self, labels: Ints) -> pd.DataFrame:
        """A row for each class and gene. The false discovery rate is over all of them."""
        found = [test.run((labels == label).astype(np.intp)) for label, test in self._tests.items()]
        p, change = np.hstack([[each.p, each.change] for each in found])
        q = benjamini_hochberg(p)
        direction = np.where(q <= FDR, np.where(change > 0, "up", "down"), "")
        return pd.DataFrame({"change": change, "p": p, "q": q, "direction": direction})


def _compared(data: Dataset) -> list[int]:
    two = len(data.class_names) == 2 and data.case in data.class_names
    return [data.case_label] if two else list(range(len(data.class_names)))


def compare_changes(matched: Matched) -> pd.DataFrame:
    """Each shared gene's change in both data sets, and its `pattern` if both are differential and opposed.

    A row compares `class` with the rest: the case if there are two classes, else each class in turn.
    `correlation` is Pearson's, of expression with M value over all matched samples.
    """
    data, compared = matched.expression, _compared(matched.expression)
    expression, methylation = (_Side(side, compared).run(data.labels) for side in (data, matched.methylation))
    betas = [class_moments(matched.betas, (data.labels == label).astype(np.intp)).means for label in compared]
    columns = {
        "gene": np.tile(data.genes, len(compared)),
        "class": np.repeat(np.unique(data.classes)[compared], len(data.genes)),
        **dict.fromkeys(["pattern", "expression", "methylation"], ""),
        "log_fold_change": expression["change"],
        "p_expression": expression["p"],
        "q_expression": expression["q"],
        "beta_difference": np.hstack([own - rest for rest, own in betas]),
        "p_methylation": methylation["p"],
        "q_methylation": methylation["q"],
        "correlation": np.tile(_correlations(data.values, matched.methylation.values), len(compared)),
    }
    return with_patterns(pd.DataFrame(columns), expression["direction"], methylation["direction"])


def with_patterns(changes: pd.DataFrame, expressed: ArrayLike, methylated: ArrayLike) -> pd.DataFrame:
    """Fill in the patterns, from whether each row is `up`, `down` or neither on the two sides."""
    words = pd.Series(np.asarray(methylated)).replace({"up": "hyper", "down": "hypo"})
    patterns = [PATTERNS.get(both, "") for both in zip(np.asarray(expressed), words, strict=True)]
    return changes.assign(pattern=patterns, expression=np.asarray(expressed), methylation=words)


def opposed_by_chance(matched: Matched, seed: int = 0) -> Ints:
    """The number of opposed genes under each of some shuffles of the labels.

    Both sides get the same shuffle, so a gene's expression stays as tied to its methylation as it is.
    """
    data = matched.expression
    sides = [_Side(side, _compared(data)) for side in (data, matched.methylation)]
    rng, counts = np.random.default_rng(seed), []
    for labels in shuffled_labels(data.labels, data.patients, _SHUFFLES, rng, declared_strata(data)):
        count = 0
        if (expression := sides[0].run(labels))["direction"].ne("").any():
            found = with_patterns(expression, expression["direction"], sides[1].run(labels)["direction"])
            count = int(found["pattern"].ne("").sum())
        counts.append(count)
    return np.array(counts)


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


def describe(matched: Matched, changes: pd.DataFrame, seed: int = 0) -> Iterator[str]:
    """Sentences on what was matched, and on the opposed genes beside those of shuffled labels."""
    data, counts = matched.expression, changes["pattern"].value_counts()
    yield (
        f"{data.name} and {matched.methylation.name} share {len(data.samples)} samples, matched by "
        f"{matched.by}, and {len(data.genes):,} genes. A gene's probes were averaged."
    )
    expressed, methylated = (int(changes[side].ne("").sum()) for side in ("expression", "methylation"))
    yield (
        f"At a false discovery rate of {FDR:.0%}, {expressed:,} differ in expression "
        f"and {methylated:,} in methylation."
    )
    if not (total := changes["pattern"].ne("").sum()):
        yield "No gene differs in both, in opposite directions."
        return
    found = " and ".join(f"{counts.get(pattern, 0)} {pattern}methylated" for pattern in PATTERNS.values())
    by_chance = opposed_by_chance(matched, seed)
    yield (
        f"Opposed genes: {found}. With the labels shuffled there are {by_chance.mean():.1f} on average, "
        f"and {(by_chance >= total).sum()} of {len(by_chance)} shuffles give as many."
    )


def analyse_methylation(
    expression: Dataset, methylation: Dataset, statbicrm: Mapping[str, Any], seed: int = 0
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The tables of the folder `methylation`, by name, and its notes."""
    matched = match(comparable(expression), methylation)
    changes = compare_changes(matched)
    opposed, notes = opposed_genes(changes), list(describe(matched, changes, seed))
    if expression.cohorts is None:
        rules = mined_rules(matched, statbicrm, seed)
    else:
        rules = pd.DataFrame(columns=["kind", "class", "rule"])
        notes.append("Genes were tested within each cohort. No rules were mined, since they would pool them.")
    return {
        "genes": changes,
        "opposed": opposed,
        "values": plotted_values(matched, opposed),
        "rules": rules,
    }, notes


def _correlations(first: Floats, second: Floats) -> Floats:
    """Per gene, over the samples that have both values."""
    correlations = np.empty(first.shape[1])
    for block in gene_blocks(first.shape[1], len(first)):
        missing = np.isnan(first[:, block] + second[:, block])
        x, y = (centred(np.where(missing, np.nan, values[:, block]))[2] for values in (first, second))
        correlations[block] = ratio(column_dots(x, y), np.sqrt(column_dots(x, x) * column_dots(y, y)))
    return correlations
