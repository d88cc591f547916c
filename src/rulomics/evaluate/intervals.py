"""Intervals for the metrics, from resampling patients."""

from collections.abc import Sequence

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.evaluate.metrics import METRICS, Predictions, measure_weighted

DRAWS = 2000
LEVEL = 0.95


def metric_intervals(
    repeats: Sequence[Predictions], patients: Ints | None, seed: int = 0
) -> dict[str, tuple[float, float]]:
    """Each metric's 95% interval. Every repeat lists the same samples, in the order of `patients`.

    Folds and repeats share samples, so their spread says little of new patients. A draw here
    takes one repeat and weighs each patient at random (the Bayesian bootstrap).
    """
    rng = np.random.default_rng(seed)
    truth = repeats[0].truth
    units = np.arange(len(truth)) if patients is None else patients
    count = -(-DRAWS // len(repeats))
    draws = []
    for predictions in repeats:
        padded = _with_prior(predictions)
        prior = rng.gamma(0.5, size=(count, len(padded.truth) - len(truth)))
        weights = rng.exponential(size=(count, units.max() + 1))[:, units] / _repetition(truth, units)
        draws.append(measure_weighted(padded, np.hstack([weights, prior])))
    tails = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
    bounds = {name: np.quantile(np.concatenate([draw[name] for draw in draws]), tails) for name in METRICS}
    return {name: (float(low), float(high)) for name, (low, high) in bounds.items()}


def _repetition(truth: Ints, units: Ints) -> float:
    """How many samples a patient has in a class, on average; dividing by it weighs the prior in patients."""
    return len(truth) / len(np.unique(np.column_stack([truth, units]), axis=0))


def _with_prior(predictions: Predictions) -> Predictions:
    """Add to each class one made-up sample that is surely right and one that is surely wrong.

    Each weighs half a patient (Jeffreys' prior). Without them, 6 hits out of 6 would get the
    interval 100% to 100%.
    """
    classes = predictions.scores.shape[1]
    present = np.unique(predictions.truth)
    predicted = np.concatenate([present, (present + 1) % classes])
    scores: Floats = np.where(np.eye(classes, dtype=bool)[predicted], np.inf, -np.inf)
    return Predictions(
        np.concatenate([predictions.truth, present, present]),
        np.concatenate([predictions.predicted, predicted]),
        np.concatenate([predictions.scores, scores]),
        predictions.case,
    )
