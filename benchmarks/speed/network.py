"""Networks at all seven α at once, beside GENIE3-style forests.

The forests are another method: they rank a target's predictors by importance, and give no rules. So
the check is only that both find much the same predictors, before ours are tested within the classes.
"""

import tracemalloc
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from benchmarks.harness import MIRROR, Timing, timed
from rulomics import infer_network, read_dataset
from rulomics.data.dataset import Dataset
from rulomics.network.edges import ALPHAS, Targets
from rulomics.network.networks import best_targets
from rulomics.papers.networks_paper import paper_genes

_TREES = 1000  # GENIE3's default
_FOREST_TARGETS = 2  # each target has a forest of its own, so the time for all follows from these


def run() -> Iterator[Timing]:
    colon, lung = (read_dataset(name, mirror=MIRROR) for name in ("colon", "gse10245"))
    named = paper_genes().query("role == 'target'").drop_duplicates("name").index
    yield _beside_forests(colon, colon.genes[named].tolist())
    yield _beside_forests(
        lung, lung.genes[best_targets(lung, np.arange(len(lung.genes)), 20).columns].tolist()
    )
    yield _all_pairs(colon.X, colon.y, "colon")
    yield _all_pairs(lung.X.iloc[:, :20_000], lung.y, "gse10245")


def _beside_forests(data: Dataset, targets: list[str]) -> Timing:
    seconds = timed(lambda: infer_network(data.X, data.y, ALPHAS, targets), repeats=10)[0]
    edges = infer_network(data.X, data.y, ALPHAS, targets, permutations=0)
    tried = targets[:_FOREST_TARGETS]
    peer_seconds, ranked = timed(lambda: [_genie3(data.X, target) for target in tried], repeats=1)
    for target, sources in zip(tried, ranked, strict=True):
        assert sources[:10].isin(edges["source"][edges["target"] == target]).mean() > 0.5
    pairs = len(targets) * (len(data.genes) - 1)
    return Timing(
        "network",
        f"{data.name}: {len(targets)} targets, {len(data.genes):,} genes",
        seconds,
        "GENIE3-style forests (another method)",
        peer_seconds * len(targets) / len(tried),
        f"{1e9 * seconds / pairs:.0f} ns a pair; the forests' time is scaled from {len(tried)} targets",
        aim=100,
    )


def _genie3(X: pd.DataFrame, target: str) -> pd.Index:
    """The other genes, by falling importance."""
    others = X.drop(columns=target)
    forest = RandomForestRegressor(_TREES, max_features="sqrt", random_state=0)
    forest.fit(others.to_numpy(), X[target] / X[target].std())
    return others.columns[np.argsort(-forest.feature_importances_)]


def _all_pairs(X: pd.DataFrame, y: pd.Series, name: str) -> Timing:
    """Every gene that has a cut is a target."""
    tracemalloc.start()
    seconds, edges = timed(lambda: infer_network(X, y))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    targets = len(
        Targets.of(X.to_numpy(), np.unique(y, return_inverse=True)[1], np.arange(X.shape[1]), corrected=True)
    )
    note = f"{1e9 * seconds / targets / (X.shape[1] - 1):.0f} ns a pair; {len(edges):,} edges at α = 0.8"
    case = f"{name}: all {targets:,} targets, {X.shape[1]:,} genes"
    return Timing("network", case, seconds, note=f"{note}; arrays peak at {peak / 1e6:.0f} MB")
