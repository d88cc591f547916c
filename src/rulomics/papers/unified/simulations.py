"""Table 1 and the curves of Figure 4."""

import numpy as np
import pandas as pd

from rulomics.papers.results import PaperResults
from rulomics.papers.unified.methods import run_methods
from rulomics.progress import progress
from rulomics.reading.simulate import NOISE_MODELS, RAISED_VARIANCE, SHIFT, USUAL_VARIANCE, simulate_noise
from rulomics.report.unified_section import roc_curves
from rulomics.unified.rivals import FALSE_POSITIVE_RATES, area_under_curve, true_positive_rates


def add_simulations(results: PaperResults, sets: int, seed: int) -> None:
    """`figure_04`, with a table of that name for the areas and the true shares of false genes."""
    rows, curves = [], []
    rng = np.random.default_rng(seed)
    for noise in progress(np.repeat(list(NOISE_MODELS), sets), "Simulations"):
        values, labels, differential = simulate_noise(noise, rng)
        for method, (scores, _, selected) in run_methods(values, labels, seed).items():
            false_share = (selected & ~differential).sum() / max(selected.sum(), 1)
            rows.append((noise, method, area_under_curve(scores, differential), selected.sum(), false_share))
            curve = {"noise": noise, "method": method, "false_positive_rate": FALSE_POSITIVE_RATES}
            curves.append(
                pd.DataFrame(curve | {"true_positive_rate": true_positive_rates(scores, differential)})
            )
    summary = pd.DataFrame(rows, columns=["noise", "method", "auc", "selected", "false_share"])
    results.tables["table_01"] = _parameters()
    results.tables["figure_04"] = summary.groupby(["noise", "method"], sort=False, as_index=False).mean()
    points = pd.concat(curves).groupby(["noise", "method", "false_positive_rate"], sort=False, as_index=False)
    results.figures["figure_04"] = roc_curves(points.mean())


def _parameters() -> pd.DataFrame:
    usual = "Gamma(shape {:g}, scale {:.3g})".format(*USUAL_VARIANCE)
    raised = "Gamma(shape {:g}, scale {:.3g})".format(*RAISED_VARIANCE)
    shift = "Normal({:g}, {:g})".format(*SHIFT)
    rows = [
        ("other", "both", "0", usual),
        ("differential", "1", "0", raised),
        ("differential", "2", shift, usual),
    ]
    return pd.DataFrame(rows, columns=["genes", "condition", "mean", "variance"]).assign(
        source="reconstructed"
    )
