"""The table of edges.tsv: which genes predict which, how stably, and how many edges chance gives."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.data.validate import as_dataset
from rulomics.discretise.mdl import sort_genes
from rulomics.errors import InputError
from rulomics.network.edges import TREATMENTS, Targets, cuts_once, edge_blocks, find_edges, holds
from rulomics.network.pairs import Scorer
from rulomics.progress import progress
from rulomics.stats.blocks import gene_blocks
from rulomics.stats.moments import class_moments
from rulomics.stats.permutations import shuffled_labels

_MOST_VALUES = 2_000_000  # in a larger matrix, evenly spaced genes stand for the rest when shuffling
_MOST_RESAMPLED = 10_000_000  # edges × samples; beyond that, the least confident edges get no stability


def infer_network(
    X: ArrayLike,
    y: ArrayLike,
    alpha: float | Sequence[float] = 0.8,
    targets: Iterable[Any] | None = None,
    *,
    treatment: str = "corrected",
    bootstraps: int = 0,
    case: Any = None,
    groups: ArrayLike | None = None,
    symbols: ArrayLike | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Find the genes whose level predicts whether a target gene is high or low.

    Each target is cut against the classes, and every other gene against the target's states. An edge
    says that each of the source's intervals predicts the state, not that it causes it.

    Parameters
    ----------
    X, y
        Samples × genes, and each sample's class.
    alpha
        The confidence that an edge must reach, or several.
    targets
        Column labels of `X`. By default, every gene that has a cut.
    treatment
        `corrected`, or `published` for Wang and Gotoh's method to the letter.
    bootstraps
        The number of resamples behind the column `stability`; 0 leaves it out.
    case, groups, symbols
        The case class, each sample's patient, and each gene's symbol.
    random_state
        Seeds the resamples.

    Returns
    -------
    pandas.DataFrame
        A row for each α and edge, with the columns of edges.tsv.
    """
    data = as_dataset(X, y, groups, case=case, symbols=symbols)
    alphas = checked_alphas(alpha)
    if treatment not in TREATMENTS:
        raise InputError(f"treatment is {treatment!r}; it must be one of {', '.join(TREATMENTS)}.")
    columns = None if targets is None else _columns(data.gene_table.index, targets)
    cut = Targets.of(data.values, data.labels, columns, cuts_once(len(data.labels), treatment))
    if columns is not None and len(cut) < len(columns):
        warnings.warn(uncut_note(data.gene_table.index[np.setdiff1d(columns, cut.columns)]), stacklevel=2)
    edges = signed_edges(data, cut, alphas.min(), treatment)
    return edge_table(data, edges, alphas, treatment, bootstraps, random_state)


def checked_alphas(alpha: float | Sequence[float]) -> Floats:
    """The distinct values, falling."""
    alphas = np.unique(np.asarray(alpha, dtype=np.float64))[::-1]
    if not len(alphas) or not ((alphas > 0) & (alphas <= 1)).all():
        raise InputError(f"alpha is {alpha}; give confidences above 0 and at most 1, such as 0.8.")
    return alphas


def uncut_note(genes: Sequence[Any]) -> str:
    listed = ", ".join(map(str, genes[:10])) + (f" and {len(genes) - 10} more" if len(genes) > 10 else "")
    return f"No cut of these targets separates the classes, so they have no states to predict: {listed}."


def signed_edges(data: Dataset, targets: Targets, alpha: float, treatment: str) -> pd.DataFrame:
    """The edges at `alpha`, between columns, with their `type` and their treatment's `sign`."""
    edges = find_edges(data.values, targets, alpha, treatment)
    edges["type"] = np.where(np.isin(edges["source"], targets.columns), 1, 2)
    if treatment == "published":
        up = is_up(data)
        edges["sign"] = np.where(up[edges["source"]] == up[edges["target"]], 1, -1)
    return edges


def is_up(data: Dataset) -> Bools:
    """Per gene: whether its mean is higher in the case class than in the other samples."""
    rest, case = class_moments(data.values, (data.labels == data.case_label).astype(np.intp)).means
    return case > rest


def edge_table(
    data: Dataset, edges: pd.DataFrame, alphas: Floats, treatment: str, bootstraps: int, seed: int
) -> pd.DataFrame:
    """A row per α and edge that reaches it, with the genes' names."""
    level, row = np.nonzero(edges["confidence"].to_numpy() >= alphas[:, None])
    ends = {end: edges[end].to_numpy()[row] for end in ("source", "target")}
    table = {"alpha": alphas[level]} | {end: data.gene_table.index.take(at) for end, at in ends.items()}
    table["sign"] = edges["sign"].to_numpy()[row]
    table |= {f"{end}_symbol": data.gene_table["symbol"].array.take(at) for end, at in ends.items()}
    table |= {name: edges[name].to_numpy()[row] for name in ("type", "confidence", "cuts", "cut", "decides")}
    if bootstraps:
        table["stability"] = stability(data, edges, alphas, treatment, bootstraps, seed)[level, row]
    return pd.DataFrame(table, copy=False)


def stability(
    data: Dataset, edges: pd.DataFrame, alphas: Floats, treatment: str, draws: int, seed: int
) -> Floats:
    """α × edges: the share of bootstrap samples that give the edge too, with both genes cut afresh."""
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
    once = cuts_once(len(data.values), treatment)
    for rows in bootstrap_rows(data.labels, data.patients, draws, np.random.default_rng(seed)):
        cut = Targets.of(target_values[rows], data.labels[rows], once=once)
        states = np.full((len(columns), len(rows)), -1)
        states[cut.columns] = cut.states
        scorer = Scorer(states, once)
        for part, pairs in blocks:
            genes = sort_genes(source_values[rows, part])
            scores = scorer.score(genes, source[pairs] - part.start, target[pairs])
            found[:, surest[pairs]] += holds(scores, alphas[:, None], treatment, once)
    return found / draws


def bootstrap_rows(labels: Ints, groups: Ints | None, draws: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Samples drawn with replacement: whole patients, each in place of one who has the same classes."""
    patients = np.arange(len(labels)) if groups is None else groups
    classes = np.zeros((patients.max() + 1, labels.max() + 1), dtype=bool)
    classes[patients, labels] = True
    kinds = np.unique(classes, axis=0, return_inverse=True)[1]
    strata = [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]
    for _ in progress(range(draws), "Edge stability"):
        drawn = np.concatenate([rng.choice(stratum, len(stratum)) for stratum in strata])
        yield np.repeat(np.arange(len(labels)), np.bincount(drawn, minlength=len(classes))[patients])


def chance_edges(
    data: Dataset, targets: Targets, sources: Ints, alphas: Floats, treatment: str, shuffles: int, seed: int
) -> Floats:
    """Per α, the mean number of edges from `sources` once each target's states are shuffled."""
    if not shuffles:
        return np.full(len(alphas), np.nan)
    if not len(targets):
        return np.zeros(len(alphas))
    rng = np.random.default_rng(seed)
    states = [shuffled_labels(state + 1, data.patients, shuffles, rng) - 1 for state in targets.states]
    shuffled = Targets(np.repeat(targets.columns, shuffles), np.concatenate(states), targets.once)
    tried = sources[:: -(-len(sources) * len(data.values) // _MOST_VALUES)]
    blocks = edge_blocks(data.values, tried, shuffled, alphas.min(), treatment)
    found = np.sum([(confidence >= alphas[:, None]).sum(axis=1) for _, _, confidence, *_ in blocks], axis=0)
    return found / shuffles * len(sources) / len(tried)


def _columns(genes: pd.Index, targets: Iterable[Any]) -> Ints:
    if not isinstance(targets, Iterable):
        raise InputError(f"targets is {targets!r}; give a list of column labels.")
    labels = list(dict.fromkeys([targets] if isinstance(targets, str) else targets))
    if absent := [label for label in labels if label not in genes]:
        raise InputError(f"X has no column {', '.join(map(repr, absent[:10]))}; targets are column labels.")
    return np.asarray(genes.get_indexer_for(labels), dtype=np.intp)
