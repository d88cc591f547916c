"""The paper's own p-values: the R-test of each ranking, Fisher's fusion, and its estimate of the FDR."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from scipy.stats import rankdata

from rulomics.arrays import Bools, Floats
from rulomics.progress import progress
from rulomics.stats.blocks import centred
from rulomics.unified.adaptive import candidate_thetas, consistencies, most_consistent, resample
from rulomics.unified.distances import class_distances
from rulomics.unified.profiles import Options, Profiles, Ranking
from rulomics.unified.two_way import GeneTree

ALPHAS = (0.01, 0.005, 0.001)
RANKINGS = ("mean", "hausdorff", "combined", "two_way")

_DRAWS = 25  # bootstrap resamples
_TRIM = 0.1


def published_ranking(profiles: Profiles, options: Options, rng: np.random.Generator) -> Ranking:
    """`parts` holds `score_<ranking>` on all samples (higher is better) and the R-test's `p_<ranking>`."""
    values, labels = profiles.values, profiles.labels
    thetas = candidate_thetas(5 * np.median(class_distances(values, labels)[2]), rng, options.free_theta1)
    thetas[1] = 0, 0, 1  # the bare distance
    adaptive = most_consistent(thetas, consistencies(values, labels, thetas, rng))

    def scored(samples: np.ndarray) -> tuple[Floats, GeneTree]:
        drawn = np.take(values, samples, axis=1)
        drawn -= centred(drawn.T)[1][:, None]
        distances = class_distances(drawn, labels[samples])
        tree = GeneTree(drawn, labels.max() + 1, options.levels, options.stop_at_rise)
        rows = [*adaptive.scores(distances), -adaptive.combined(distances), tree.scores(labels[samples])]
        return np.array(rows), tree

    scores, tree = scored(np.arange(len(labels)))
    ranks = [rankdata(-scored(resample(labels, rng))[0], axis=1) for _ in progress(range(_DRAWS), "R-test")]
    p = dict(zip(RANKINGS, map(r_test, np.stack(ranks, axis=1)), strict=True))
    fused = -2 * np.log(p["combined"] * p["two_way"])
    parts = {f"score_{name}": row for name, row in zip(RANKINGS, scores, strict=True)}
    return Ranking(chdtrc(4, fused), fused, parts | {f"p_{name}": p[name] for name in p}, tree)


def r_test(ranks: Floats) -> Floats:
    """From resamples × genes: how seldom a gene outside the best tenth ranks as well as a gene's median."""
    medians = np.median(ranks, axis=0)
    unremarkable = np.argsort(medians, kind="stable")[int(_TRIM * len(medians)) :]
    null = np.sort(ranks[:, unremarkable], axis=None)
    return (1 + np.searchsorted(null, medians, side="right")) / (1 + len(null))


def fdr_by_alpha(p: Floats) -> pd.DataFrame:
    """The genes selected at each level, and the share of them expected to be false if `p` were valid."""
    counts = pd.Series([(p <= alpha).sum() for alpha in ALPHAS])
    fdr = (len(p) * np.array(ALPHAS) / counts.where(counts > 0)).clip(upper=1)
    return pd.DataFrame({"alpha": ALPHAS, "selected": counts, "fdr": fdr})


def least_fdr_selection(p: Floats) -> Bools:
    """The genes at the level of least FDR; the larger level wins a tie."""
    return p <= ALPHAS[fdr_by_alpha(p)["fdr"].fillna(np.inf).round(12).argmin()]
