"""The folds that all methods on a data set share."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from rulomics.arrays import Ints
from rulomics.data.confounding import shuffling_strata, units
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.stats.permutations import shuffled_labels

_COHORT_FOLDS_IN_A_SHUFFLE = 8


@dataclass(frozen=True, eq=False)
class Fold:
    """One fit and its test. `repeat` and `fold` count from 1."""

    repeat: int
    fold: int
    train: Ints
    test: Ints
    labels: Ints  #: of all samples: the true classes, or shuffled ones

    @property
    def name(self) -> str:
        return f"{self.repeat}.{self.fold}"

    def of_training(self, numbers: Ints | None) -> Ints | None:
        """The training samples' patients or cohorts, counted from 0 again."""
        return None if numbers is None else np.unique(numbers[self.train], return_inverse=True)[1]


def make_folds(data: Dataset, folds: int = 4, repeats: int = 10, seed: int = 0) -> list[Fold]:
    """Repeated, stratified folds that keep each patient's samples together.

    With cohorts there is one repeat, in which each is left out in turn.
    """
    repeats = repeats if data.cohorts is None else 1
    count = usable_folds(data, folds)
    return [
        fold for repeat in range(1, repeats + 1) for fold in _split(data, data.labels, count, repeat, seed)
    ]


def shuffled_folds(data: Dataset, folds: int, shuffles: int, seed: int = 0) -> list[Fold]:
    """One round of folds for each of `shuffles` random relabellings; `repeat` numbers the shuffle.

    Past eight cohorts, several are left out at once. A sample is still predicted by a model that never saw
    its cohort, so the null distribution is the same, and the time grows only linearly.
    """
    count = usable_folds(data, folds)
    rng = np.random.default_rng(seed)
    shuffled = shuffled_labels(data.labels, data.patients, shuffles, rng, shuffling_strata(data))
    return [
        fold
        for repeat, labels in enumerate(np.asarray(shuffled, dtype=np.intp), start=1)
        for fold in _split(data, labels, count, repeat, seed, _COHORT_FOLDS_IN_A_SHUFFLE)
    ]


def leave_one_out(data: Dataset) -> list[Fold]:
    """A fold for each patient, or for each sample where patients are not known."""
    usable_folds(data, 2)
    patients = units(data)
    return [
        Fold(1, unit + 1, np.flatnonzero(patients != unit), np.flatnonzero(patients == unit), data.labels)
        for unit in range(patients.max() + 1)
    ]


def usable_folds(data: Dataset, folds: int) -> int:
    """`folds`, lowered to the number of patients in the smallest class."""
    patients = units(data)
    sizes = {name: len(np.unique(patients[data.classes == name])) for name in data.class_names}
    smallest = min(sizes, key=sizes.__getitem__)
    if sizes[smallest] < 2:
        raise InputError(
            f"{data.name}: all of class {smallest!r} comes from one patient, so no fold can both learn "
            "it and test it. Leave it out with `classes`, or check `group_from`."
        )
    return min(folds, sizes[smallest])


def _split(data: Dataset, labels: Ints, count: int, repeat: int, seed: int, most: int = 0) -> list[Fold]:
    rng, patients = np.random.default_rng([seed, repeat]), units(data)
    if data.cohorts is None:
        tests = _stratified(labels, data.patients, count, rng)
    else:
        tests = _by_cohort(data, data.cohorts % most if most else data.cohorts, labels, count, rng)
    return [
        Fold(repeat, at, np.flatnonzero(~np.isin(patients, patients[test])), test, labels)
        for at, test in enumerate(tests, 1)
        if len(test)
    ]


def _stratified(labels: Ints, patients: Ints | None, count: int, rng: np.random.Generator) -> list[Ints]:
    """Each fold's test samples."""
    if patients is None:
        parts = StratifiedKFold(count, shuffle=True, random_state=rng.integers(2**32)).split(labels, labels)
    elif len(np.unique([patients, labels], axis=1).T) == len(np.unique(patients)):
        # Each patient has one class, so the splitter's slow search would gain nothing.
        dealt = dealt_folds(labels, patients, count, rng)
        return [np.flatnonzero(dealt == fold) for fold in range(count)]
    else:
        # The splitter deals patients in the order of their numbers, so renumbering them shuffles it.
        renumbered = rng.permutation(patients.max() + 1)[patients]
        parts = StratifiedGroupKFold(count).split(labels, labels, renumbered)
    return [test for _, test in parts]


def dealt_folds(labels: Ints, patients: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Each sample's fold, when the patients are shuffled, sorted by class and dealt like cards."""
    _, first, numbers = np.unique(patients, return_index=True, return_inverse=True)
    return (np.argsort(np.lexsort((rng.random(len(first)), labels[first]))) % count)[numbers]


def _by_cohort(
    data: Dataset, cohorts: Ints, labels: Ints, count: int, rng: np.random.Generator
) -> list[Ints]:
    """Each cohort as a whole; but one is split if no other holds some class beside another."""
    patients, tests = units(data), []
    for cohort in range(cohorts.max() + 1):
        rows = np.flatnonzero(cohorts == cohort)
        train = ~np.isin(patients, patients[rows])
        holds = np.zeros((len(data.cohort_names), len(data.class_names)), dtype=bool)
        holds[np.asarray(data.cohorts)[train], data.labels[train]] = True
        if holds[holds.sum(axis=1) > 1].any(axis=0).all():
            tests.append(rows)
        else:
            parts = max(min(count, np.bincount(labels[rows]).max()), 2)
            tests += [rows[part] for part in _stratified(labels[rows], patients[rows], parts, rng)]
    return tests
