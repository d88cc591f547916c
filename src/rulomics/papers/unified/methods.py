"""The methods that the paper compares, and ours."""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.unified.framework import unified_genes
from rulomics.unified.r_test import least_fdr_selection
from rulomics.unified.rivals import classical_p

_RANKINGS = {"adaptive": "mean", "combined adaptive": "combined", "two-way": "two_way"}


class Outcome(NamedTuple):
    scores: Floats  #: higher is better
    p: Floats
    selected: Bools


def run_methods(values: Floats, labels: Ints, seed: int) -> dict[str, Outcome]:
    """The paper's six, each selecting at its level of least FDR, and then the calibrated default."""
    classical = classical_p(values, labels, seed)
    published = unified_genes(values, labels, random_state=seed, p_values="published")
    calibrated = unified_genes(values, labels, random_state=seed)
    found = {"t": (-classical["t"], classical["t"]), "SAM": (-classical["sam"], classical["sam"])}
    found |= {name: (published[f"score_{key}"], published[f"p_{key}"]) for name, key in _RANKINGS.items()}
    found["unified"] = (published["fused"], published["p_value"])
    found["calibrated"] = (calibrated["fused"], calibrated["p_value"])
    outcomes = {}
    for name, columns in found.items():
        scores, p = np.nan_to_num(columns[0], nan=-np.inf), np.nan_to_num(columns[1], nan=1)
        selected = calibrated["selected"].to_numpy() if name == "calibrated" else least_fdr_selection(p)
        outcomes[name] = Outcome(scores, p, selected)
    return outcomes
