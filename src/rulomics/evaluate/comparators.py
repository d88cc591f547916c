"""The classifiers that the rules are held against.

All choose their thresholds on samples that an inner cross-validation holds out of the training fold,
gene selection included. Class weights alone do not do: a few samples of a small class are fitted
perfectly, and new ones then fall on the side of the large class.

With cohorts they are spared a naive pool: genes are selected and classes weighed within each cohort, they
read a gene's rank within its sample, and the inner folds hold out whole cohorts.
"""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from scipy.special import softmax
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from rulomics.arrays import Bools, Floats, Ints
from rulomics.evaluate.folds import dealt_folds
from rulomics.evaluate.trees import Trees
from rulomics.samples import Samples, Values
from rulomics.stats.blocks import centred, column_dots, ratio
from rulomics.stats.moments import Moments, class_moments
from rulomics.stats.ranking import best_by_moments

_INNER_FOLDS = 3

#: From samples × genes to scores: settings × samples × sides. A side is a class against the rest.
Scorer = Callable[[Floats], Floats]


def inner_folds(labels: Ints, groups: Ints | None, seed: int | None) -> list[tuple[Ints, Ints]]:
    """Training and held-out rows, without folds that leave a class with nothing to learn from."""
    patients = np.arange(len(labels)) if groups is None else groups
    dealt = dealt_folds(labels, patients, _INNER_FOLDS, np.random.default_rng(seed))
    folds = [(np.flatnonzero(dealt != fold), np.flatnonzero(dealt == fold)) for fold in np.unique(dealt)]
    return [(train, test) for train, test in folds if len(np.unique(labels[train])) > labels.max()]


class Comparator(ClassifierMixin, BaseEstimator):
    """Learns on the `genes` genes of largest moderated t, with their means for missing values.

    A subclass learns scores at one or more settings, simplest first. The setting that best parts the
    held-out samples is kept, with thresholds halfway between the classes' mean held-out scores.
    """

    genes: int
    random_state: int | None
    reads_in_place = True

    def _learn(self, values: Floats, sides: Bools, weights: Floats, is_inner: bool) -> Scorer:
        """`sides` is samples × sides; with two classes there is one side, the second class.

        Under the samples' `weights` all classes count equally.
        """
        raise NotImplementedError

    def preselect(
        self, values: Values, labels: Ints, groups: Ints | None, cohorts: Ints | None = None
    ) -> tuple[Ints, Self]:
        return best_by_moments(_moments_within(Samples.of(values), labels, cohorts), self.genes), self

    def fit(self, X: Values, y: np.ndarray, groups: Ints | None = None, cohorts: Ints | None = None) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        samples, cohorts = (
            Samples.of(X),
            None if cohorts is None else np.unique(cohorts, return_inverse=True)[1],
        )
        self.columns_, self.scorer_ = self._fitted(samples, labels, cohorts, is_inner=False)
        held_out, scores = [], []
        units = cohorts if cohorts is not None and len(_whole_cohorts(labels, cohorts)) > 1 else groups
        for train, test in inner_folds(labels, units, self.random_state):
            own = None if cohorts is None else cohorts[train]
            columns, scorer = self._fitted(samples.take(train), labels[train], own, is_inner=True)
            held_out += labels[test].tolist()
            scores.append(scorer(samples.take(test)[:, columns]))
        if len(set(held_out)) < len(self.classes_):  # a class of one patient cannot be held out
            held_out, scores = labels.tolist(), [self.scorer_(samples[:, self.columns_])]
        self.setting_, self.thresholds_ = _best_setting(np.concatenate(scores, axis=1), np.array(held_out))
        return self

    def predict_proba(self, X: Values) -> Floats:
        """Scores that rank the samples, and are highest for the predicted class; they are not calibrated."""
        margins = self.scorer_(Samples.of(X)[:, self.columns_])[self.setting_] - self.thresholds_
        return softmax(np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins, axis=1)

    def predict(self, X: Values) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _fitted(
        self, samples: Samples, labels: Ints, cohorts: Ints | None, is_inner: bool
    ) -> tuple[Ints, Scorer]:
        columns = best_by_moments(_moments_within(samples, labels, cohorts), self.genes)
        if len(columns) < 2:  # constant genes make up the number, and teach nothing
            columns = np.resize(np.r_[columns, 0], 2)
        values = samples[:, columns]
        means = np.nan_to_num(centred(values)[1])

        def read(new: Floats) -> Floats:
            filled = np.where(np.isnan(new), means, new)
            return filled if cohorts is None else rankdata(filled, axis=1)

        # scikit-learn's checks take longer than these small fits.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            scorer = self._learn(read(values), _sides(labels), _balanced(labels, cohorts), is_inner)
        return columns, lambda new: scorer(read(new))


def _whole_cohorts(labels: Ints, cohorts: Ints) -> list[Ints]:
    """The rows of each cohort that has every class."""
    parts = (np.flatnonzero(cohorts == cohort) for cohort in np.unique(cohorts))
    return [rows for rows in parts if len(np.unique(labels[rows])) > labels.max()]


def _moments_within(samples: Samples, labels: Ints, cohorts: Ints | None) -> Moments:
    """The classes' moments once each cohort is centred between its classes."""
    if cohorts is None or not (whole := _whole_cohorts(labels, cohorts)):
        return class_moments(samples, labels)
    counts, means, squares = map(
        np.array, zip(*(class_moments(samples.take(rows), labels[rows]) for rows in whole), strict=True)
    )
    weights = counts.min(axis=1, keepdims=True)
    offsets = np.nan_to_num(means - means.mean(axis=1, keepdims=True))
    return Moments(
        counts.sum(axis=0), ratio((weights * offsets).sum(axis=0), weights.sum(axis=0)), squares.sum(axis=0)
    )


def _sides(labels: Ints) -> Bools:
    return labels[:, None] == np.arange(int(labels.max() == 1), labels.max() + 1)


def _balanced(labels: Ints, cohorts: Ints | None = None) -> Floats:
    """Weights of mean 1 under which the classes count equally, within each cohort too."""
    cohorts = np.zeros_like(labels) if cohorts is None else cohorts
    cells = cohorts * (labels.max() + 1) + labels
    return _evened(np.bincount(cohorts)[cohorts] / np.bincount(cells)[cells], labels)


def _evened(weights: Floats, labels: Ints | Bools) -> Floats:
    totals = np.bincount(labels, weights)
    return weights * len(labels) / (len(totals) * totals[labels.astype(np.intp)])


def _best_setting(scores: Floats, labels: Ints) -> tuple[int, Floats]:
    """The setting at which the classes lie the most standard deviations apart, and its thresholds."""
    sides, weights = _sides(labels), _balanced(labels)[:, None]
    inside, outside = (
        (scores * weights * part).sum(axis=1) / (weights * part).sum(axis=0) for part in (sides, ~sides)
    )
    deviations = scores - np.where(sides, inside[:, None], outside[:, None])
    distances = (inside - outside) / np.sqrt((weights * deviations**2).mean(axis=1) + 1e-12)
    best = int(distances.mean(axis=1).argmax())
    return best, (inside[best] + outside[best]) / 2


def _standardised(values: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    _, means, deviations = centred(values)
    spreads = np.sqrt(column_dots(deviations, deviations) / len(values))
    spreads[spreads < 1e-12] = np.inf
    return deviations / spreads, lambda new: (new - means) / spreads


class LinearSVM(Comparator):
    """A linear SVM with C = 1 on standardised genes, in which every class weighs the same."""

    def __init__(self, genes: int = 500, random_state: int | None = None) -> None:
        self.genes = genes
        self.random_state = random_state

    def _learn(self, values: Floats, sides: Bools, weights: Floats, is_inner: bool) -> Scorer:
        scaled, scale = _standardised(values)
        products = scaled @ scaled.T
        fits = [SVC(kernel="precomputed").fit(products, side, _evened(weights, side)) for side in sides.T]
        slopes = np.vstack([fit.dual_coef_ @ scaled[fit.support_] for fit in fits])
        intercepts = np.concatenate([fit.intercept_ for fit in fits])
        return lambda new: (scale(new) @ slopes.T + intercepts)[None]


class Forest(Comparator):
    """A random forest whose trees each draw equally many samples from every class."""

    def __init__(self, genes: int = 500, trees: int = 200, random_state: int | None = None) -> None:
        self.genes = genes
        self.trees = trees
        self.random_state = random_state

    def _learn(self, values: Floats, sides: Bools, weights: Floats, is_inner: bool) -> Scorer:
        labels = sides.argmax(axis=1) if sides.shape[1] > 1 else sides[:, 0].astype(np.intp)
        rng = np.random.default_rng(self.random_state)
        count = -(-self.trees // 5) if is_inner else self.trees  # a threshold needs only the mean scores
        draws = rng.multinomial(len(labels), weights / weights.sum(), count)
        trees = Trees.grow(values, labels, draws, rng)
        classes = np.arange(labels.max() + 1)[-sides.shape[1] :]
        return lambda new: (trees.votes(new)[:, :, None] == classes).mean(axis=0)[None]


class Lasso(Comparator):
    """Logistic regression with an L1 penalty on standardised genes, in which every class weighs the same."""

    _PENALTIES: Sequence[float] = (0.5, 0.2, 0.05, 0.01)  # as shares of the least that leaves no gene

    def __init__(self, genes: int = 500, random_state: int | None = None) -> None:
        self.genes = genes
        self.random_state = random_state

    def _learn(self, values: Floats, sides: Bools, weights: Floats, is_inner: bool) -> Scorer:
        scaled, scale = _standardised(values)
        slopes = np.zeros((len(self._PENALTIES), values.shape[1], sides.shape[1]))
        intercepts = np.zeros((len(self._PENALTIES), 1, sides.shape[1]))
        for at, side in enumerate(sides.T):
            balance = _evened(weights, side)
            largest = max(abs((balance * (side - 0.5)) @ scaled).max(), 1e-9)
            for step, share in enumerate(self._PENALTIES):
                # liblinear penalises the intercept too, which matters little once it is scaled up.
                fit = LogisticRegression(
                    C=1 / (share * largest),
                    l1_ratio=1,
                    solver="liblinear",
                    intercept_scaling=10,
                    tol=1e-3,
                    random_state=self.random_state,
                ).fit(scaled, side, balance)
                slopes[step, :, at], intercepts[step, 0, at] = fit.coef_[0], fit.intercept_[0]
        return lambda new: scale(new) @ slopes + intercepts


class TopScoringPairs(Comparator):
    """k-TSP (Tan et al. 2005): up to nine pairs of genes vote by which of the two is higher."""

    _PAIRS = (3, 5, 7, 9)

    def __init__(self, genes: int = 200, random_state: int | None = None) -> None:
        self.genes = genes
        self.random_state = random_state

    def _learn(self, values: Floats, sides: Bools, weights: Floats, is_inner: bool) -> Scorer:
        pairs = np.array([top_pairs(values, side, weights, self._PAIRS[-1]) for side in sides.T]).T

        def votes(new: Floats) -> Floats:
            for_side = np.sign(new[:, pairs[0]] - new[:, pairs[1]])  # samples × pairs × sides
            return np.array([for_side[:, :count].mean(axis=1) for count in self._PAIRS])

        return votes


def top_pairs(values: Floats, side: Bools, weights: Floats, count: int) -> list[tuple[int, int]]:
    """The disjoint pairs in which the first gene is the higher most often on `side` and least often off it.

    Ties go to the pair whose ranks within the samples change most.
    """
    genes = values.shape[1]
    scores = np.zeros((genes, genes))
    signed = _evened(weights, side) * np.where(side, 2, -2) / len(side)
    for weight in np.unique(signed):
        above = np.zeros((genes, genes), np.int32)
        for row in values[signed == weight]:
            above += row[:, None] > row
        scores += weight * above
    rank_changes = scores.sum(axis=1)
    scores += 1e-9 * (rank_changes[:, None] - rank_changes) / genes
    np.fill_diagonal(scores, -np.inf)
    pairs = []
    for _ in range(min(count, genes // 2)):
        high, low = divmod(int(scores.argmax()), genes)
        pairs.append((high, low))
        scores[[high, low]] = scores[:, [high, low]] = -np.inf
    return pairs
