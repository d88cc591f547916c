"""How good predictions are, with intervals from resampling patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats, Ints

METRICS = ("balanced_accuracy", "accuracy", "mcc", "sensitivity", "specificity", "auc")
BOUNDS = [f"{name}_{end}" for name in METRICS for end in ("low", "high")]


@dataclass(frozen=True, eq=False)
class Predictions:
    """One prediction for each of some samples. Classes are positions."""

    truth: Ints
    predicted: Ints
    scores: Floats  #: samples × classes
    case: int

    @classmethod
    def of(cls, table: pd.DataFrame, classes: list[str], case: str) -> "Predictions":
        """From rows of `predictions.tsv`."""
        if len(classes) > 2:
            scores = table[[f"score_{name}" for name in classes]].to_numpy()
        else:
            scores = np.outer(table["score"], [1 if name == case else -1 for name in classes])
        positions = pd.Index(classes).get_indexer
        return cls(positions(table["truth"]), positions(table["predicted"]), scores, classes.index(case))


def measure(predictions: Predictions) -> dict[str, float]:
    """Each of `METRICS`, as a fraction of 1."""
    weighted = measure_weighted(predictions, np.ones((1, len(predictions.truth))))
    return {name: float(values[0]) for name, values in weighted.items()}


def measure_weighted(predictions: Predictions, weights: Floats) -> dict[str, Floats]:
    """Each of `METRICS` for each row of sample weights.

    With two classes, sensitivity and specificity are the case's. With more, they and the AUC are
    the means of each class against the rest. Classes without samples are left out of the means.
    """
    classes = predictions.scores.shape[1]
    cells = np.eye(classes**2)[predictions.truth * classes + predictions.predicted]
    confusion = (weights @ cells).reshape(-1, classes, classes)
    hits, actual, called = confusion.diagonal(axis1=1, axis2=2), confusion.sum(axis=2), confusion.sum(axis=1)
    total = actual.sum(axis=1)
    present = np.unique(predictions.truth)
    positive = [predictions.case] if classes == 2 else present
    with np.errstate(invalid="ignore", divide="ignore"):
        recall = hits / actual
        specificity = 1 - (called - hits) / (total[:, None] - actual)
        covariance = hits.sum(axis=1) * total - (actual * called).sum(axis=1)
        spread = (total**2 - (actual**2).sum(axis=1)) * (total**2 - (called**2).sum(axis=1))
        areas = [_auc(predictions.scores[:, at], predictions.truth == at, weights) for at in positive]
        return {
            "balanced_accuracy": recall[:, present].mean(axis=1),
            "accuracy": hits.sum(axis=1) / total,
            "mcc": np.where(spread > 0, covariance / np.sqrt(spread), 0.0),
            "sensitivity": recall[:, positive].mean(axis=1),
            "specificity": specificity[:, positive].mean(axis=1),
            "auc": np.mean(areas, axis=0),
        }


def roc_curve(predictions: Predictions) -> tuple[Floats, Floats]:
    """The false and the true positive rates of the case against the rest, as the threshold falls."""
    scores, positive = predictions.scores[:, predictions.case], predictions.truth == predictions.case
    levels = np.unique(-scores, return_inverse=True)[1]
    negatives, positives = (np.r_[0, np.bincount(levels, side).cumsum()] for side in (~positive, positive))
    return negatives / negatives[-1], positives / positives[-1]


def _auc(scores: Floats, positive: Bools, weights: Floats) -> Floats:
    """The chance that a positive sample outscores a negative one; a tie counts half."""
    negatives = np.flatnonzero(~positive)[np.argsort(scores[~positive], kind="stable")]
    below = np.zeros((len(weights), len(negatives) + 1))
    np.cumsum(weights.take(negatives, axis=1), axis=1, out=below[:, 1:])
    positives = weights.compress(positive, axis=1)
    beaten = (scores[negatives].searchsorted(scores[positive], side) for side in ("left", "right"))
    wins = sum(np.einsum("ij,ij->i", positives, below.take(count, axis=1)) for count in beaten)
    return wins / (2 * positives.sum(axis=1) * below[:, -1])


DRAWS = 2000
LEVEL = 0.95
#: What a cross-validated patient is worth beside one of a test set. Each also trains the models that
#: test the others, so their errors go together.
WORTH_IN_CV = 0.7


def metric_intervals(
    repeats: Sequence[Predictions], patients: Ints | None, seed: int = 0, worth: float = 1
) -> dict[str, tuple[float, float]]:
    """Each metric's 95% interval, from `metric_draws`."""
    return {name: interval(draws) for name, draws in metric_draws(repeats, patients, seed, worth).items()}


def measure_with_intervals(
    predictions: Predictions, patients: Ints | None, seed: int = 0
) -> dict[str, float]:
    """`METRICS` and `BOUNDS` on one set of test samples. Each interval holds its own figure."""
    row = measure(predictions)
    for name, (low, high) in metric_intervals([predictions], patients, seed).items():
        row[f"{name}_low"], row[f"{name}_high"] = np.minimum(low, row[name]), np.maximum(high, row[name])
    return row


def interval(draws: Floats) -> tuple[float, float]:
    """From one metric's `metric_draws`."""
    return float(np.quantile(draws[0], (1 - LEVEL) / 2)), float(np.quantile(draws[-1], (1 + LEVEL) / 2))


def metric_draws(
    repeats: Sequence[Predictions],
    patients: Ints | None,
    seed: int = 0,
    worth: float = 1,
    weights: Floats | float = 1,
) -> dict[str, Floats]:
    """Values that each metric may truly have: a row for its lower bound, and one for its upper.

    Every repeat lists the same samples, in the order of `patients`. The second row does without the
    prior's made-up misses, since a model that learns from all samples can be faultless where the folds' err.

    Folds and repeats share samples, so their spread says little of new patients. A draw here takes one
    repeat and weighs each patient at random (the Bayesian bootstrap), by `worth` on average and times the
    samples' `weights`. One seed gives every method the same weights, so their draws can be subtracted.
    """
    truth = repeats[0].truth
    units = np.arange(len(truth)) if patients is None else np.unique(patients, return_inverse=True)[1]
    fixed, draws = weights / _repetition(truth, units), []
    random = _random_weights(seed, worth, len(repeats), 2 * len(np.unique(truth)), int(units.max()) + 1)
    for predictions, (prior, of_units) in zip(repeats, random, strict=True):
        padded = _with_prior(predictions)
        both = np.empty((2, len(prior), len(padded.truth)))
        both[:, :, : len(truth)] = of_units.take(units, axis=1) * fixed
        both[:, :, len(truth) :] = prior, prior * (padded.truth == padded.predicted)[len(truth) :]
        draws.append(measure_weighted(padded, both.reshape(-1, len(padded.truth))))
    return {name: np.hstack([draw[name].reshape(2, -1) for draw in draws]) for name in METRICS}


@lru_cache(maxsize=1)
def _random_weights(
    seed: int, worth: float, repeats: int, made_up: int, patients: int
) -> list[tuple[Floats, Floats]]:
    """For each repeat: draws × the prior's samples, and draws × patients."""
    rng, count = np.random.default_rng(seed), -(-DRAWS // repeats)
    return [
        (rng.gamma(0.5, size=(count, made_up)), rng.gamma(worth, size=(count, patients)))
        for _ in range(repeats)
    ]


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
