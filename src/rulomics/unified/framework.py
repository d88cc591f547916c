"""The unified framework: its table of genes, and the checks on them."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Floats, Ints
from rulomics.data.confounding import declared_strata
from rulomics.data.dataset import Dataset
from rulomics.data.scale import as_log_cpm
from rulomics.data.validate import as_dataset
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.gene_test import GeneTest
from rulomics.stats.measurements import centred_by_cohort, comparable
from rulomics.stats.permutations import share_unchanged
from rulomics.unified.calibrated import calibrated_ranking
from rulomics.unified.clustering import clustered_correctly, star_coordinates
from rulomics.unified.profiles import Options, Profiles, Ranking, make_profiles
from rulomics.unified.r_test import least_fdr_selection, published_ranking

_MOST_SHOWN = 500  # selected genes, by which samples are clustered and projected
_LEAST_SAMPLES = 6  # of a class, for holding some out


class Unified(NamedTuple):
    genes: pd.DataFrame
    profiles: Profiles
    ranking: Ranking | None  #: None if nothing can be tested


def unified_genes(
    X: ArrayLike,
    y: ArrayLike,
    *,
    case: Hashable = None,
    groups: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    cohorts: ArrayLike | None = None,
    symbols: ArrayLike | None = None,
    random_state: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """Rank and select genes by Shaik and Yeasin's fusion of two rankings.

    Parameters
    ----------
    X, y, case, groups, symbols, random_state
        As for `differential_genes`.
    batches, cohorts : array-like of shape (samples,), optional
        Samples are compared, and their labels shuffled, only within them.
    **options
        The config's `unified` settings, such as `fdr`.

    Returns
    -------
    DataFrame
        A row per gene, in their order, with `rank`, `p_value`, `q_value` and `selected`.
    """
    data = as_dataset(X, y, groups, cohorts, case=case, symbols=symbols, batches=batches)
    return _rank_genes(as_log_cpm(data), Options(**options), random_state)[1].genes


def _rank_genes(data: Dataset, options: Options, seed: int) -> tuple[Dataset, Unified]:
    """Also gives the data as they were ranked. Only the paper's procedure takes them as they are."""
    found = GeneTest(data).run()
    genes = data.gene_table.assign(
        **{"class": np.unique(data.classes)[found.label]}, log_fold_change=found.change
    )
    if options.p_values == "calibrated":
        data = comparable(data)
    data = centred_by_cohort(data)
    return data, rank_profiles(make_profiles(data), genes, options, seed)


def rank_profiles(profiles: Profiles, genes: pd.DataFrame, options: Options, seed: int) -> Unified:
    """Add the ranking's columns to `genes`, which has a row for each column of the input."""
    if not len(profiles.genes):
        untested = genes.assign(rank=np.nan, p_value=np.nan, q_value=np.nan, selected=False)
        return Unified(untested, profiles, None)
    calibrate = options.p_values == "calibrated"
    method = calibrated_ranking if calibrate else published_ranking
    ranking = method(profiles, options, np.random.default_rng(seed))
    q = benjamini_hochberg(ranking.p)
    order = np.lexsort((-ranking.parts["score_mean"], -ranking.fused))
    found = {"rank": pd.array(np.argsort(order) + 1), "p_value": ranking.p, "q_value": q}
    found["selected"] = q <= options.fdr if calibrate else least_fdr_selection(ranking.p)
    table = pd.DataFrame(found | {"fused": ranking.fused} | ranking.parts, profiles.genes)
    table = table.reindex(range(len(genes))).set_axis(genes.index)
    return Unified(genes.assign(**table.assign(selected=table["selected"].eq(True))), profiles, ranking)


class Analysis(NamedTuple):
    tables: dict[str, pd.DataFrame]  #: genes, levels, star and validation
    notes: list[str]


def analyse_unified(data: Dataset, held_out: Ints | None, *, seed: int = 0, **settings: Any) -> Analysis:
    """The validation selects genes again without the samples `held_out`, and then clusters those."""
    options = Options(**settings)
    data, found = _rank_genes(data, options, seed)
    tables, notes = _describe(data, found, options)
    checks: list[tuple[str, int, int, int]] = []
    if tables["genes"]["selected"].any():
        if held_out is None or np.bincount(data.labels).min() < _LEAST_SAMPLES:
            notes.append("There are too few samples to hold some out, so no clustering checks the genes.")
        elif not (checks := list(_validate(data, held_out, options, seed))):
            notes.append(
                "Without the held-out samples no gene is selected, so no clustering checks the genes."
            )
    tables["validation"] = pd.DataFrame(checks, columns=["part", "genes", "samples", "clustered_correctly"])
    return Analysis(tables, notes)


def _describe(data: Dataset, found: Unified, options: Options) -> Analysis:
    star = pd.DataFrame(columns=["sample", "class", "x", "y", "z"])
    if len(shown := _best(found.genes)):
        x, y, z = star_coordinates(_within_cohorts(data, shown)).T
        star = pd.DataFrame({"sample": data.samples, "class": data.classes, "x": x, "y": y, "z": z})
    tables = {"genes": found.genes.reset_index(), "levels": _levels(found), "star": star}
    return Analysis(tables, list(_notes(data, found, options)))


def _within_cohorts(data: Dataset, genes: Ints) -> Floats:
    """Centred in each cohort, or the samples would cluster by their cohort."""
    values = pd.DataFrame(data.values[:, genes])
    return (
        values if data.cohorts is None else values - values.groupby(data.cohorts).transform("mean")
    ).to_numpy()


def _best(genes: pd.DataFrame) -> Ints:
    return np.flatnonzero(genes["selected"] & (genes["rank"].fillna(0) <= _MOST_SHOWN))


def _validate(
    data: Dataset, held_out: Ints, options: Options, seed: int
) -> Iterator[tuple[str, int, int, int]]:
    train = np.setdiff1d(np.arange(len(data.labels)), held_out)
    genes = _best(rank_profiles(make_profiles(data, train), data.gene_table, options, seed).genes)
    for part, rows in (("training", train), ("held out", held_out)) if len(genes) else ():
        correct = clustered_correctly(_within_cohorts(data, genes)[rows], data.labels[rows], seed)
        yield part, len(genes), len(rows), correct


def _levels(found: Unified) -> pd.DataFrame:
    columns = ["level", "clusters", "davies_bouldin", "best_placed_share"]
    if found.ranking is None:
        return pd.DataFrame(columns=columns)
    tree, labels = found.ranking.tree, found.profiles.labels
    clusters = [len(set(level)) for level in tree.paths.T]
    best = tree.cluster_scores(labels).max(axis=0) / len(labels)
    rows = zip(range(1, len(best) + 1), clusters, tree.davies_bouldin, best, strict=True)
    return pd.DataFrame(rows, columns=columns)


def _notes(data: Dataset, found: Unified, options: Options) -> Iterator[str]:
    if found.ranking is None:
        yield "Nothing was tested: no gene varies, or too few patients can be compared within batches."
        return
    if declared_strata(data).any():
        yield "Samples were compared only within their batch or cohort; those with one class were left out."
    if data.roles.covariates:
        yield "Unlike the gene test, this analysis does not allow for the covariates."
    if options.p_values == "published":
        yield "These p-values are the paper's heuristic, and promise no error rate."
    if found.genes["selected"].any():
        return
    if options.p_values == "published":
        yield "No gene was selected."
    elif share_unchanged(data.labels, data.patients, declared_strata(data)) > options.fdr:
        yield (
            f"No gene was selected at a false discovery rate of {options.fdr:g}. With so few samples, that "
            "takes several genes with large differences. The genes are still ranked."
        )
    else:
        yield f"No gene was selected at a false discovery rate of {options.fdr:g}."
