"""Biomarkers: how often each raised or lowered gene stands in each class's rules."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rulomics.arrays import Ints, Texts
from rulomics.data.dataset import symbol_or_id
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.model import RuleModel

# By direction + 1: lowered, between two bounds on no known side, raised.
_SIGNS = np.array(["-", "~", "+"], dtype=object)


def signed_genes(model: RuleModel) -> pd.DataFrame:
    """Columns `label`, `gene` (both positions), `sign`, and the number of that class's `rules` that hold it.

    `a − b > cut` counts as `a` raised and `b` lowered. A rule that votes for the other class where it
    fails counts for that class too, with its signs turned.
    """
    rule, condition = model.members.nonzero()
    table, direction = model.conditions, _directions(model)[condition]
    paired = table.minus[condition] != NO_GENE
    rule = np.r_[rule, rule[paired]]
    gene = np.r_[table.gene[condition], table.minus[condition][paired]]
    sign = np.r_[direction, -direction[paired]] + 1

    shape = (len(model) + len(model.priors), gene.max(initial=0) + 1, len(_SIGNS))
    rule, gene, sign = np.unravel_index(np.unique(np.ravel_multi_index((rule, gene, sign), shape)), shape)
    label = model.labels[rule]
    if _votes_both_ways(model):
        label, gene, sign = np.r_[label, 1 - label], np.r_[gene, gene], np.r_[sign, 2 - sign]
    keys, rules = np.unique(np.ravel_multi_index((label, gene, sign), shape), return_counts=True)
    label, gene, sign = np.unravel_index(keys, shape)
    return pd.DataFrame({"label": label, "gene": gene, "sign": _SIGNS[sign], "rules": rules})


def biomarkers(model: RuleModel, genes: Texts, symbols: Texts, classes: Sequence[str]) -> pd.DataFrame:
    """Each class's signed genes, the most frequent first and then by name.

    `frequency` is the share of the class's rules that hold the gene.
    """
    signed = signed_genes(model)
    label, gene = signed["label"].to_numpy(), signed["gene"].to_numpy()
    totals = len(model) if _votes_both_ways(model) else np.bincount(model.labels)[label]
    table = pd.DataFrame(
        {
            "class": np.array(classes, dtype=object)[label],
            "gene": genes[gene],
            "symbol": symbols[gene],
            "sign": signed["sign"],
            "rules": signed["rules"],
            "frequency": signed["rules"] / totals,
        }
    )
    names = symbol_or_id(symbols, genes)[gene].astype(str)
    return _ranked(table.iloc[np.lexsort((names, -signed["rules"], label))])


def with_recurrence(markers: pd.DataFrame, chosen: pd.DataFrame, folds: int) -> pd.DataFrame:
    """`markers` with the share of `folds` whose rules held each signed gene, which then breaks ties.

    `chosen` has a row of `class`, `gene` and `sign` for each fold that did.
    """
    keys = ["class", "gene", "sign"]
    counts = Counter(chosen[keys].itertuples(index=False, name=None))
    shares = [counts[key] / folds for key in markers[keys].itertuples(index=False, name=None)]
    markers = markers.drop(columns="rank").assign(recurrence=shares)
    return _ranked(markers.sort_values(["class", "rules", "recurrence"], ascending=[True, False, False]))


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    table.insert(1, "rank", table.groupby("class").cumcount() + 1)
    return table


def _votes_both_ways(model: RuleModel) -> bool:
    return model.voting == "soft" and len(model.priors) == 2


def _directions(model: RuleModel) -> Ints:
    """Per condition: +1 if it is open above, −1 if below, and 0 for an interval with two bounds."""
    return np.isinf(model.conditions.high).astype(np.intp) - np.isinf(model.conditions.low)
