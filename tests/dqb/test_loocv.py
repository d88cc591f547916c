from functools import partial

import numpy as np
import pytest
from support import made_up, needs_mirror, needs_weka

from rulomics.dqb.cfs import cfs_genes
from rulomics.dqb.dqb import DQB
from rulomics.evaluate.dqb_loocv import (
    as_arrays,
    cfs_splits,
    joined_runs,
    loocv_runs,
    loocv_table,
    run_comparators,
    run_dqb,
)
from rulomics.evaluate.weka_install import find_weka


def test_only_the_nested_protocol_finds_nothing_in_noise():
    data = made_up(sizes=(15, 15), genes=3000, shifted=0)
    found = loocv_runs(data, DQB(), None, items=[3], effort={"cycles": 50}, runs=2, searches=["dynamic"])
    table = loocv_table(data, found)
    accuracy = table[table["measure"] == "multi-class"].set_index(["protocol", "method"])["mean"]
    assert accuracy["published"].min() > 0.9
    assert accuracy["loocv", "cfs_svm"] > 0.9
    assert accuracy["nested"].mean() < 0.65


def test_a_whole_patient_is_left_out_of_selection_too():
    data = made_up(sizes=(10, 10))
    data = data.with_labels(groups=np.array([f"p{at // 2}" for at in range(20)], dtype=object))
    splits = cfs_splits(data, ["loocv", "nested"])
    assert [split.test.tolist() for split in splits["nested"]] == np.arange(20).reshape(10, 2).tolist()
    for fixed, nested in zip(splits["loocv"], splits["nested"], strict=True):
        rest = np.setdiff1d(np.arange(20), nested.test)
        assert np.array_equal(nested.train, rest)
        assert np.array_equal(nested.genes, cfs_genes(data.values[rest], data.labels[rest])[0])
        assert np.array_equal(fixed.genes, cfs_genes(data.values, data.labels)[0])


def test_each_class_loses_its_two_extremes_when_they_are_held_out():
    data = made_up(sizes=(10, 10, 10), genes=1, shifted=0)
    data.values[:, 0] += 100 * data.labels
    found = loocv_runs(data, DQB(), None, items=[1], runs=3, protocols=["published", "nested"])
    table = loocv_table(data, found)
    assert set(table["protocol"]) == {"published", "nested"}
    rows = table.query("method == 'dqb_published' and search == 'dynamic'").set_index("protocol")
    assert rows.loc["published", "mean"].tolist() == [1, 1, 1, 1]
    assert rows.loc["nested", "mean"].tolist() == pytest.approx([1, 28 / 30, 28 / 30, 28 / 30])
    assert rows["uncovered"].dropna().tolist() == [0, 6]


@pytest.mark.parametrize("jobs", [3, 14])
def test_shares_add_up_to_the_whole_study_even_with_more_jobs_than_samples(tmp_path, jobs):
    data = made_up(sizes=(4, 4, 4), shift=1.2)
    study = partial(loocv_runs, data, DQB(), None, items=[2], runs=2, effort={"cycles": 3}, seed=5)
    for part in range(jobs):
        np.savez(tmp_path / f"{part}.npz", **as_arrays(study(share=slice(part, None, jobs))))
    joined = loocv_table(data, joined_runs(np.load(tmp_path / f"{part}.npz") for part in range(jobs)))
    assert joined.equals(loocv_table(data, study()))
    assert joined["search_p"].notna().sum() == 6


def test_a_claim_is_that_of_the_best_rule_of_its_class():
    data = made_up(sizes=(15, 15, 15), shift=1.5)
    (split,) = cfs_splits(data, ["published"])["published"]
    values = data.values[:, split.genes]
    model = next(DQB().runs(values, data.labels, np.random.default_rng([0, 0])))
    best = [model.labels.tolist().index(label) for label in range(3)]
    assert best != [0, 1, 2]
    assert np.array_equal(run_dqb(DQB(), data, [split], 1, 0).claims[0], model.fired(values)[:, best])


def test_runs_differ_and_a_seed_repeats_them():
    data = made_up(shift=1.2)
    splits = cfs_splits(data, ["loocv"])["loocv"]
    first, again = (run_dqb(DQB(3, form="published", cycles=5), data, splits, 2, 7) for _ in range(2))
    assert np.array_equal(first.scores, again.scores)
    assert not np.array_equal(first.claims[0], first.claims[1])


@needs_mirror
@needs_weka
@pytest.mark.parametrize(
    ("name", "protocol", "correct"),
    [
        ("colon", "published", [57, 55, 61]),
        ("colon", "loocv", [53, 42, 55]),
        ("srbct", "loocv", [83, 55, 73]),
    ],
)
def test_the_comparators_get_as_many_right_as_in_weka(raw, name, protocol, correct):
    data = raw(name)
    results = run_comparators(data, cfs_splits(data, [protocol])[protocol], find_weka())
    counts = [runs.accuracies(data.labels)[0] * len(data.labels) for runs in results.values()]
    assert counts == pytest.approx(correct)
