"""The gene table of the unified framework."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.samples import Samples
from rulomics.stats.comparison import Comparison
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.labelled import Labelled, labelled
from rulomics.unified.calibrated import calibrated_ranking
from rulomics.unified.options import Options
from rulomics.unified.profiles import Profiles, make_profiles
from rulomics.unified.published import least_fdr_selection, published_ranking
from rulomics.unified.ranking import Ranking


class Unified(NamedTuple):
    genes: pd.DataFrame
    profiles: Profiles
    ranking: Ranking | None  #: None if nothing can be tested


def unified_genes(
    X: ArrayLike,
    y: ArrayLike,
    *,
    case: Any = None,
    groups: ArrayLike | None = None,
    symbols: ArrayLike | None = None,
    random_state: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """Rank and select the genes of samples × genes by Shaik and Yeasin's fusion. A row per gene, in order.

    `log_fold_change` compares `class` with the rest: `case` if there are two classes, else the class that
    lies furthest out. `groups` names each sample's patient, and `options` are the fields of `Options`.
    """
    return rank_genes(labelled(X, y, case, groups, symbols), Options(**options), random_state).genes


def rank_genes(data: Labelled, options: Options, seed: int) -> Unified:
    return rank_profiles(make_profiles(data), data.genes.assign(**_changes(data)), options, seed)


def rank_profiles(profiles: Profiles, genes: pd.DataFrame, options: Options, seed: int) -> Unified:
    """Add the ranking's columns to `genes`, which has a row for each column of the input."""
    if not len(profiles.genes):
        return Unified(
            genes.assign(rank=np.nan, p_value=np.nan, q_value=np.nan, selected=False), profiles, None
        )

    calibrate = options.p_values == "calibrated"
    ranking = (calibrated_ranking if calibrate else published_ranking)(
        profiles, options, np.random.default_rng(seed)
    )
    q = benjamini_hochberg(ranking.p)
    order = np.lexsort((-ranking.parts["score_mean"], -ranking.fused))
    found = {"rank": pd.array(np.argsort(order) + 1), "p_value": ranking.p, "q_value": q}
    found["selected"] = q <= options.fdr if calibrate else least_fdr_selection(ranking.p)
    table = pd.DataFrame(found | {"fused": ranking.fused} | ranking.parts, profiles.genes)
    table = table.reindex(range(len(genes))).set_axis(genes.index)
    return Unified(genes.assign(**table.assign(selected=table["selected"].eq(True))), profiles, ranking)


def _changes(data: Labelled) -> dict[str, np.ndarray]:
    compared = [data.case] if len(data.classes) == 2 else range(len(data.classes))
    samples = Samples.of(data.values)
    changes = np.array(
        [Comparison(samples, data.labels == label, data.groups).differences for label in compared]
    )
    furthest = np.nan_to_num(np.abs(changes)).argmax(axis=0)
    return {
        "class": data.classes[compared][furthest],
        "log_fold_change": changes[furthest, np.arange(len(furthest))],
    }
