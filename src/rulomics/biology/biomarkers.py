"""Biomarkers: how often each raised or lowered gene stands in each class's rules."""

import numpy as np
import pandas as pd

from rulomics.arrays import Ints
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.model import RuleModel

# By direction + 1: lowered, between two bounds on no known side, raised.
_SIGNS = np.array(["-", "~", "+"], dtype=object)


def signed_genes(model: RuleModel) -> pd.DataFrame:
    """Columns `label`, `gene` (both positions), `sign`, and the number of that class's `rules` that hold it.

    `a − b > cut` counts as `a` raised and `b` lowered.
    """
    rule, condition = model.members.nonzero()
    table, direction = model.conditions, _directions(model)[condition]
    paired = table.minus[condition] != NO_GENE
    rule = np.r_[rule, rule[paired]]
    gene = np.r_[table.gene[condition], table.minus[condition][paired]]
    sign = np.r_[direction, -direction[paired]] + 1

    shape = (len(model) + len(model.priors), gene.max(initial=0) + 1, len(_SIGNS))
    rule, gene, sign = np.unravel_index(np.unique(np.ravel_multi_index((rule, gene, sign), shape)), shape)
    keys, rules = np.unique(np.ravel_multi_index((model.labels[rule], gene, sign), shape), return_counts=True)
    label, gene, sign = np.unravel_index(keys, shape)
    return pd.DataFrame({"label": label, "gene": gene, "sign": _SIGNS[sign], "rules": rules})


def _directions(model: RuleModel) -> Ints:
    """+1, −1 or 0 per condition. An interval is raised if its middle is above the gene's typical value."""
    table = model.conditions
    open_above, open_below = np.isinf(table.high), np.isinf(table.low)
    directions = open_above.astype(np.intp) - open_below
    if model.fill is not None:
        closed = np.flatnonzero(~open_above & ~open_below)
        typical = table.take(closed).quantities(model.fill[None, :])[0]
        directions[closed] = np.sign(np.nan_to_num((table.low[closed] + table.high[closed]) / 2 - typical))
    return directions
