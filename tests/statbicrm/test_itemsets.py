import numpy as np
import pytest
from support import needs_peers

from rulomics import InputError, closed_itemsets
from rulomics.discretise.bitsets import pack, transposed, unpack
from rulomics.statbicrm import itemsets


def brute_force(matrix, min_support, min_items):
    """Close the columns' sample sets under intersection."""
    sets = {frozenset(range(len(matrix)))}
    for column in matrix.T:
        members = frozenset(np.flatnonzero(column).tolist())
        sets |= {both for known in sets if len(both := known & members) >= min_support}
    found = [(np.flatnonzero(matrix[sorted(rows)].all(axis=0)).tolist(), sorted(rows)) for rows in sets]
    return sorted((tuple(i), tuple(s)) for i, s in found if len(i) >= min_items and len(s) >= min_support)


@pytest.fixture(params=[False, True], ids=["by_item", "by_sample"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(itemsets, "_enumerate_samples", lambda *_: request.param)


@pytest.mark.usefixtures("either_way")
def test_equals_brute_force_on_small_matrices():
    rng = np.random.default_rng(0)
    for _ in range(300):
        matrix = rng.random(rng.integers(1, 11, 2)) < rng.random()
        matrix = matrix[rng.integers(len(matrix), size=11)][:, rng.integers(matrix.shape[1], size=12)]
        limits = rng.integers(1, 6, 2)
        assert sorted(closed_itemsets(matrix, *limits)) == brute_force(matrix, *limits)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("shape", "density", "min_support", "min_items"),
    [
        ((64, 9), 0.6, 3, 2),
        ((65, 9), 0.6, 1, 1),
        ((128, 10), 0.8, 40, 3),
        ((9, 600), 0.6, 2, 5),
        ((10, 256), 0.3, 1, 1),
        ((900, 40), 0.05, 2, 2),
        ((300, 300), 0.015, 2, 1),
    ],
)
def test_equals_brute_force_across_word_boundaries(shape, density, min_support, min_items):
    matrix = np.random.default_rng(1).random(shape) < density
    found = closed_itemsets(matrix, min_support, min_items)
    listed = list(found)
    assert sorted(listed) == brute_force(matrix, min_support, min_items)
    assert found.supports.tolist() == [itemset.support for itemset in listed]
    members = unpack(found.sample_sets(), len(matrix))
    assert [tuple(np.flatnonzero(row)) for row in members] == [itemset.samples for itemset in listed]


@pytest.mark.usefixtures("either_way")
def test_equals_brute_force_on_tall_matrices_with_repeated_and_nested_items():
    rng = np.random.default_rng(4)
    for _ in range(6):
        base = rng.random((rng.integers(300, 1500), 30)) < rng.uniform(0.02, 0.12, 30)
        matrix = base[:, rng.integers(30, size=45)] | base[:, rng.integers(8, size=45)] & (
            rng.random(45) < 0.4
        )
        limits = rng.integers(1, 7, 2)
        assert sorted(closed_itemsets(matrix, *limits)) == brute_force(matrix, *limits)


@needs_peers
@pytest.mark.parametrize(
    ("shape", "density", "min_support"), [((40, 60), 0.5, 8), ((11, 500), 0.6, 2), ((5000, 40), 0.1, 4)]
)
def test_equals_pyfim(shape, density, min_support):
    import fim

    matrix = np.random.default_rng(2).random(shape) < density
    baskets = [np.flatnonzero(row).tolist() for row in matrix]
    theirs = fim.eclat(baskets, target="c", supp=-min_support, zmin=2, report="a")
    ours = closed_itemsets(matrix, min_support, 2)
    assert len(ours) == len(theirs) > 1000
    assert {(found.items, found.support) for found in ours} == {(tuple(sorted(i)), n) for i, n in theirs}


def test_items_that_nearly_all_samples_have_do_not_start_an_endless_walk_over_samples():
    supports = np.repeat([99, 55], 2000)
    assert not itemsets._enumerate_samples(supports, 100, 50)
    assert itemsets._enumerate_samples(supports, 100, 2)


@pytest.mark.parametrize("width", [1, 63, 64, 65, 130])
def test_columns_are_packed_as_numpy_packs_them(width):
    matrix = np.random.default_rng(width).random((70, width)) < 0.5
    assert np.array_equal(transposed(pack(matrix), matrix.shape[1]), pack(matrix.T))


def test_any_layout_of_the_matrix_and_any_large_count_will_do():
    matrix = np.random.default_rng(5).random((9, 140)) < 0.3
    for view in (np.asfortranarray(matrix), matrix[::-1, ::2], np.broadcast_to(matrix[0], (3, 140))):
        assert sorted(closed_itemsets(view, 2.0)) == brute_force(view, 2, 1)
    assert not closed_itemsets(matrix, 10**30)


def test_a_search_that_outgrows_its_first_stacks_loses_nothing():
    """Without one sample each, the items close every proper subset of the samples."""
    found = closed_itemsets(~np.eye(16, dtype=bool))
    assert len(found) == len(np.unique(found.sample_sets())) == 2**16 - 2


def test_is_a_sequence():
    found = closed_itemsets([[1, 1, 0], [1, 1, 1], [0, 1, 1]], min_support=2, min_items=2)
    assert sorted(found) == [((0, 1), (0, 1)), ((1, 2), (1, 2))]
    assert found[-1] == found[1] == found[1:][0]
    with pytest.raises(IndexError):
        found[2]


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (3, 3)])
def test_nothing_to_find(shape):
    assert list(closed_itemsets(np.zeros(shape, dtype=bool))) == []


def test_a_budget_stops_the_search():
    matrix = np.random.default_rng(3).random((30, 40)) < 0.6
    part = itemsets.ClosedItemsets(pack(matrix.T), 30, 8, 2, budget=5000)
    assert not part.complete and part.effort < 10_000
    assert set() < set(part) < set(closed_itemsets(matrix, 8, 2))


@pytest.mark.parametrize(
    ("matrix", "min_support"),
    [([1, 0], 1), ([[0.5]], 1), ([[np.nan]], 1), ([[1]], 0), ([[1]], 0.2), ([[1]], None), ([[1]], np.inf)],
)
def test_bad_input_is_refused(matrix, min_support):
    with pytest.raises(InputError):
        closed_itemsets(matrix, min_support)
