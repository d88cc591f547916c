"""The table of edges.tsv: which genes predict which, beyond what the classes explain, and how stably."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.data.validate import as_dataset
from rulomics.discretise.mdl import sort_genes
from rulomics.errors import InputError
from rulomics.network.edges import Targets, find_edges, holds
from rulomics.network.pairs import Scorer
from rulomics.network.within_class import WithinClass, bootstrap_rows
from rulomics.progress import progress
from rulomics.stats.batch_effects import without_batch_effects
from rulomics.stats.blocks import gene_blocks
from rulomics.stats.fdr import shuffled_q
from rulomics.stats.gene_test import FDR
from rulomics.stats.moments import class_moments
from rulomics.words import listed

TREATMENTS = ("corrected", "published")
_MEASURES = ("type", "confidence", "cuts", "cut", "decides", "correlation", "q_value")
_MOST_RESAMPLED = 10_000_000  # edges × samples; beyond that, the least confident edges get no stability


def infer_network(
    X: ArrayLike,
    y: ArrayLike,
    alpha: float | Sequence[float] = 0.8,
    targets: Iterable[Any] | None = None,
    *,
    treatment: str = "corrected",
    permutations: int = 20,
    bootstraps: int = 0,
    case: Any = None,
    groups: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    cohorts: ArrayLike | None = None,
    symbols: ArrayLike | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Find the genes whose level predicts whether a target gene is high or low.

    Each target is cut against the classes, and every other gene against the target's states. An edge is
    kept if the two genes also vary together within the classes, at a false discovery rate of 5%. It says
    that the source predicts the state, not that it causes it.

    Parameters
    ----------
    X, y
        Samples × genes, and each sample's class.
    alpha
        The confidence that an edge must reach, or several.
    targets
        Column labels of `X`. By default, every gene that has a cut.
    treatment
        `corrected`, or `published` for Wang and Gotoh's method to the letter, which tests no edge.
    permutations
        The number of shuffles within the classes that an edge must beat; 0 keeps every edge, untested.
    bootstraps
        The number of resamples behind the column `stability`; 0 leaves it out.
    case, symbols
        The case class, and each gene's symbol.
    groups, batches, cohorts
        Each sample's patient, batch and cohort. No edge comes of the differences between batches or cohorts.
    random_state
        Seeds the shuffles and the resamples.

    Returns
    -------
    pandas.DataFrame
        A row for each α and edge, with the columns of edges.tsv.
    """
    data = as_dataset(X, y, groups, cohorts, case=case, symbols=symbols, batches=batches)
    alphas, genes = checked_alphas(alpha), data.gene_table.index
    if treatment not in TREATMENTS:
        raise InputError(f"treatment is {treatment!r}; it must be one of {', '.join(TREATMENTS)}.")
    if not isinstance(permutations, int | np.integer) or permutations < 0:
        raise InputError(f"permutations is {permutations!r}; give a whole number from 0, such as 20.")
    corrected = treatment == "corrected"
    within = WithinClass.of(data, permutations * corrected, random_state)
    data = replace(data, values=without_batch_effects(data))
    columns = np.arange(len(genes)) if targets is None else _columns(genes, targets)
    cut = Targets.of(data.values, data.labels, columns, corrected)
    if targets is not None and len(cut) < len(columns):
        warnings.warn(uncut_note(genes[np.setdiff1d(columns, cut.columns)]), stacklevel=2)
    edges = tested_edges(data, cut, alphas.min(), within)[0]
    return edge_table(data, edges, alphas, corrected, bootstraps, random_state)


def checked_alphas(alpha: float | Sequence[float]) -> Floats:
    """The distinct values, falling."""
    alphas = np.unique(np.asarray(alpha, dtype=np.float64))[::-1]
    if not len(alphas) or not ((alphas > 0) & (alphas <= 1)).all():
        raise InputError(f"alpha is {alpha}; give confidences above 0 and at most 1, such as 0.8.")
    return alphas


def uncut_note(genes: Iterable[Any]) -> str:
    return (
        f"No cut of these targets separates the classes, so they have no states to predict: {listed(genes)}."
    )


def tested_edges(
    data: Dataset, targets: Targets, alpha: float, within: WithinClass
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The edges at `alpha`, between columns, with their `type`; and those that pass in the shuffles too.

    Corrected edges are those whose correlations within the classes are so strong that a shuffle gives a
    twentieth as many. All pairs whose rules decide are tested together, so no q-value depends on α.
    """
    tested = targets.corrected and within.shuffles > 0
    pairs = find_edges(data.values, targets, 0 if tested else alpha, within)
    pairs["type"] = np.where(np.isin(pairs["source"], targets.columns), 1, 2)
    if not targets.corrected:
        pairs["sign"] = status_signs(data, pairs)
    strength, real = pairs["correlation"].abs().to_numpy(), pairs["shuffle"].to_numpy() == 0
    kept, q = pairs["confidence"].to_numpy() >= alpha, np.full(len(pairs), np.nan)
    if tested:
        q[real] = shuffled_q(strength[real], strength[~real], within.shuffles)
        kept &= strength >= strength.min(where=q <= FDR, initial=np.inf)
    return pairs.assign(q_value=q)[kept & real], pairs[kept & ~real]


def status_signs(data: Dataset, edges: pd.DataFrame) -> Ints:
    """The published sign: 1 if both genes are up in the case class, or both down, and otherwise −1."""
    up = is_up(data)
    return np.where(up[edges["source"]] == up[edges["target"]], 1, -1)


def is_up(data: Dataset) -> Bools:
    """Per gene: whether its mean is higher in the case class than in the other samples."""
    rest, case = class_moments(data.values, (data.labels == data.case_label).astype(np.intp)).means
    return case > rest


def edge_table(
    data: Dataset, edges: pd.DataFrame, alphas: Floats, corrected: bool, bootstraps: int, seed: int
) -> pd.DataFrame:
    """A row per α and edge that reaches it, with the genes' names."""
    level, row = np.nonzero(edges["confidence"].to_numpy() >= alphas[:, None])
    ends = {end: edges[end].to_numpy()[row] for end in ("source", "target")}
    table = {"alpha": alphas[level]} | {end: data.gene_table.index.take(at) for end, at in ends.items()}
    table["sign"] = edges["sign"].to_numpy()[row]
    table |= {f"{end}_symbol": data.gene_table["symbol"].array.take(at) for end, at in ends.items()}
    table |= {name: edges[name].to_numpy()[row] for name in _MEASURES}
    if bootstraps:
        table["stability"] = stability(data, edges, alphas, corrected, bootstraps, seed)[level, row]
    return pd.DataFrame(table, copy=False)


def stability(
    data: Dataset, edges: pd.DataFrame, alphas: Floats, corrected: bool, draws: int, seed: int
) -> Floats:
    """α × edges: the share of bootstrap samples in which the rules hold too, with both genes cut afresh."""
    found = np.full((len(alphas), len(edges)), np.nan)
    if edges.empty:
        return found
    surest = np.argsort(-edges["confidence"].to_numpy(), kind="stable")[: _MOST_RESAMPLED // len(data.values)]
    found[:, surest] = 0
    sources, source = np.unique(edges["source"].iloc[surest], return_inverse=True)
    columns, target = np.unique(edges["target"].iloc[surest], return_inverse=True)
    blocks = [
        (part, np.flatnonzero((source >= part.start) & (source < part.stop)))
        for part in gene_blocks(len(sources), len(data.values))
    ]
    source_values, target_values = data.values[:, sources], data.values[:, columns]
    for rows in progress(list(bootstrap_rows(data, draws, np.random.default_rng(seed))), "Edge stability"):
        cut = Targets.of(target_values[rows], data.labels[rows], np.arange(len(columns)), corrected)
        states = np.full((len(columns), len(rows)), -1)
        states[cut.columns] = cut.states
        scorer = Scorer(states, corrected)
        for part, pairs in blocks:
            genes = sort_genes(source_values[rows, part])
            scores = scorer.score(genes, source[pairs] - part.start, target[pairs])
            found[:, surest[pairs]] += holds(scores, alphas[:, None], corrected)
    return found / draws


def _columns(genes: pd.Index, targets: Iterable[Any]) -> Ints:
    if not isinstance(targets, Iterable):
        raise InputError(f"targets is {targets!r}; give a list of column labels.")
    labels = list(dict.fromkeys([targets] if isinstance(targets, str) else targets))
    if absent := [label for label in labels if label not in genes]:
        raise InputError(f"X has no column {', '.join(map(repr, absent[:10]))}; targets are column labels.")
    return np.asarray(genes.get_indexer_for(labels), dtype=np.intp)
