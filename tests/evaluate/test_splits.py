import numpy as np
import pytest
from support import made_up

from rulomics.errors import InputError
from rulomics.evaluate.folds import leave_one_out, make_folds, shuffled_folds


def with_patients(data, numbers):
    return data.with_labels(groups=np.array([f"p{number}" for number in numbers], dtype=object))


def test_each_repeat_tests_every_sample_once_in_stratified_folds():
    data = made_up((40, 18))
    folds = make_folds(data, 4, 10)
    assert len(folds) == 40
    for repeat in range(10):
        assert sorted(np.concatenate([fold.test for fold in folds[4 * repeat :][:4]])) == list(range(58))
    for fold in folds:
        assert sorted([*fold.train, *fold.test]) == list(range(58))
        assert np.bincount(data.labels[fold.test]).tolist() in ([10, 4], [10, 5])
    assert len({tuple(fold.test) for fold in folds}) == 40


@pytest.mark.parametrize("patients", [np.arange(40) // 2, np.arange(40) % 20, np.arange(40) % 13])
def test_a_patient_is_never_on_both_sides(patients):
    data = with_patients(made_up(), patients)
    repeated = make_folds(data, 4, 5)
    assert len({tuple(fold.test) for fold in repeated}) > 15
    for fold in [*repeated, *shuffled_folds(data, 4, 5), *leave_one_out(data)]:
        assert not set(patients[fold.train]) & set(patients[fold.test])
        assert set(fold.labels[fold.train]) == {0, 1}


def test_the_seed_decides_the_folds():
    def tests(seed):
        return [fold.test.tolist() for fold in make_folds(made_up(), seed=seed)]

    assert tests(1) == tests(1) != tests(2)


def test_a_class_of_three_gets_three_folds():
    assert [fold.fold for fold in make_folds(made_up((3, 20)), 4, 1)] == [1, 2, 3]


def test_a_class_from_one_patient_is_refused():
    data = with_patients(made_up((3, 4)), [0, 0, 0, 1, 2, 3, 4])
    with pytest.raises(InputError, match="class 'A' comes from one patient"):
        make_folds(data)


def test_shuffled_folds_are_stratified_by_the_shuffled_labels():
    data = made_up((12, 8))
    for fold in shuffled_folds(data, 4, 5):
        assert (fold.labels != data.labels).any()
        assert np.bincount(fold.labels[fold.test]).tolist() == [3, 2]
