"""How far to trust edges: their stability in bootstrap samples, and how many chance alone gives."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints
from rulomics.discretise.mdl import sort_genes
from rulomics.network.edges import Targets, cuts_once, edge_blocks, holds
from rulomics.network.pairs import Scorer
from rulomics.progress import progress
from rulomics.stats.blocks import gene_blocks
from rulomics.stats.labelled import Labelled
from rulomics.stats.permutations import shuffled_labels

_MOST_VALUES = 2_000_000  # in a larger matrix, evenly spaced genes stand for the rest when shuffling
_MOST_RESAMPLED = 10_000_000  # edges × samples; beyond that, the least confident edges get no stability


def stability(
    data: Labelled, edges: pd.DataFrame, alphas: Floats, treatment: str, draws: int, seed: int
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
    for rows in bootstrap_rows(data.labels, data.groups, draws, np.random.default_rng(seed)):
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
    data: Labelled, targets: Targets, sources: Ints, alphas: Floats, treatment: str, shuffles: int, seed: int
) -> Floats:
    """Per α, the mean number of edges from `sources` once each target's states are shuffled."""
    if not shuffles:
        return np.full(len(alphas), np.nan)
    if not len(targets):
        return np.zeros(len(alphas))
    rng = np.random.default_rng(seed)
    states = [shuffled_labels(state + 1, data.groups, shuffles, rng) - 1 for state in targets.states]
    shuffled = Targets(np.repeat(targets.columns, shuffles), np.concatenate(states), targets.once)
    tried = sources[:: -(-len(sources) * len(data.values) // _MOST_VALUES)]
    blocks = edge_blocks(data.values, tried, shuffled, alphas.min(), treatment)
    found = np.sum([(confidence >= alphas[:, None]).sum(axis=1) for _, _, confidence, *_ in blocks], axis=0)
    return found / shuffles * len(sources) / len(tried)
