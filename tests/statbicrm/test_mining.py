from itertools import combinations

import numpy as np
import pytest

from rulomics import closed_itemsets
from rulomics.discretise.bitsets import pack, unpack
from rulomics.discretise.signs import sign_cuts, sign_items
from rulomics.statbicrm import mining
from rulomics.statbicrm.mining import ClassMiner
from rulomics.statbicrm.shortening import shortest_forms


def two_classes(seed, size, others, items):
    rng = np.random.default_rng(seed)
    in_class = rng.permutation(size + others) < size
    return rng.random((size + others, items)) < np.where(in_class, 0.75, 0.4)[:, None], in_class


def pure_itemsets(matrix, in_class, min_support):
    """As the paper does it: mine all samples, then drop the mixed biclusters."""
    found = closed_itemsets(matrix, min_support, 2)
    return {one.items: one.support for one in found if in_class[list(one.samples)].all()}


def spelt_out(mined, matrix):
    return [tuple(np.flatnonzero(row)) for row in unpack(mined.itemsets, matrix.shape[1])]


@pytest.mark.parametrize("shape", [(8, 6, 14), (12, 9, 10), (7, 5, 130), (150, 70, 9)])
@pytest.mark.parametrize("count", [1, 7, 10_000])
def test_top_k_is_exact(shape, count, monkeypatch):
    monkeypatch.setattr(mining, "_BLOCK_WORDS", 50)
    for seed in range(4):
        matrix, in_class = two_classes(seed, *shape)
        expected = pure_itemsets(matrix, in_class, 2 + seed)
        mined = ClassMiner(matrix, in_class, 2 + seed).top_pure(count)
        found = spelt_out(mined, matrix)
        assert mined.supports.tolist() == [expected[items] for items in found]
        best = sorted(((support, len(items)) for items, support in expected.items()), reverse=True)[:count]
        assert [(expected[items], len(items)) for items in found] == best
        assert len(set(found)) == len(found)
        assert not mined.unsearched
        assert not mined.misses.any()


def test_ties_do_not_depend_on_the_order_of_samples():
    matrix, in_class = two_classes(0, 14, 8, 40)
    forward = ClassMiner(matrix, in_class, 2).top_pure(30)
    backward = ClassMiner(matrix[::-1], in_class[::-1], 2).top_pure(30)
    assert np.array_equal(forward.itemsets, backward.itemsets)


def test_out_of_budget_rules_are_still_pure_closed_and_complete_as_far_as_claimed(monkeypatch):
    monkeypatch.setattr(mining, "BUDGET", 100_000)
    matrix, in_class = two_classes(0, 40, 20, 18)
    expected = pure_itemsets(matrix, in_class, 2)
    mined = ClassMiner(matrix, in_class, 2).top_pure(10_000)
    found = spelt_out(mined, matrix)
    assert mined.supports.tolist() == [expected[items] for items in found]
    assert len(set(found)) == len(found) < len(expected)
    assert set() < {items for items in expected if expected[items] >= mined.unsearched} <= set(found)


@pytest.mark.parametrize("effort", [0, 10**9])
@pytest.mark.parametrize("shape", [(14, 20, 16), (70, 60, 13), (10, 25, 70)])
def test_short_forms_against_every_subset(shape, effort):
    matrix, in_class = two_classes(1, *shape)
    mined = ClassMiner(matrix, in_class, 2).top_pure(60)
    forms, proven = shortest_forms(mined.itemsets, matrix, np.full(len(mined.itemsets), effort))
    assert proven.all() == bool(effort)
    for closed, row, shortest in zip(spelt_out(mined, matrix), unpack(forms, shape[2]), proven, strict=True):
        form, support = np.flatnonzero(row), matrix[:, closed].all(axis=1).sum()
        assert set(form) <= set(closed)
        assert matrix[:, form].all(axis=1).sum() == support
        shorter = combinations(closed if shortest else form, len(form) - 1)
        assert all(matrix[:, list(subset)].all(axis=1).sum() > support for subset in shorter)


def test_the_exact_search_beats_the_greedy_choice():
    lacking = [[0, 1, 2, 3, 7, 8, 9, 10], [4, 5, 11, 12], [6, 13], range(7), range(7, 14)]
    matrix = np.array([[sample not in lacks for lacks in lacking] for sample in range(15)])
    rule = pack(np.ones((1, 5), dtype=bool))
    assert unpack(shortest_forms(rule, matrix, np.array([0]))[0], 5).sum() == 3
    assert unpack(shortest_forms(rule, matrix, np.array([1000]))[0], 5).tolist() == [[0, 0, 0, 1, 1]]


def test_signs_split_at_the_mean_and_skip_missing_values():
    values = np.array([[1, np.nan], [2, np.nan], [3, np.nan], [np.nan, np.nan]])
    items = sign_items(values, sign_cuts(values))
    assert items.tolist() == [[0, 1, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]
