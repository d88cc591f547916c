import numpy as np
import pytest
from scipy.stats import entropy

from rulomics.discretise.mdl import cut_points, discretise


def bits(labels):
    return entropy(np.bincount(labels), base=2)


def textbook_cuts(gene, labels, by_candidates):
    """Fayyad and Irani's recursion as printed. None if two best splits tie, when either is right."""
    distinct = np.unique(gene)
    middles = (distinct[1:] + distinct[:-1]) / 2
    if not len(middles) or len(set(labels)) < 2:
        return []
    sides = [(labels[gene <= cut], labels[gene > cut]) for cut in middles]
    costs = np.array([sum(len(side) * bits(side) for side in pair) / len(gene) for pair in sides])
    best, present = costs.argmin(), len(set(labels))
    delta = np.log2(3**present - 2) - present * bits(labels)
    delta += sum(len(set(side)) * bits(side) for side in sides[best])
    if np.sum(costs < costs[best] + 1e-12) > 1:
        return None
    choices = len(middles) if by_candidates else len(gene) - 1
    if bits(labels) - costs[best] <= max(0, (np.log2(choices) + delta) / len(gene)):
        return []
    low = gene <= middles[best]
    left, right = (textbook_cuts(gene[side], labels[side], by_candidates) for side in (low, ~low))
    return None if left is None or right is None else [*left, middles[best], *right]


@pytest.mark.parametrize(
    ("labels", "cuts"), [("00001111", [4.5]), ("01010101", []), ("000000111111222222", [6.5, 12.5])]
)
def test_small_cases(labels, cuts):
    gene = np.arange(1.0, len(labels) + 1)
    assert cut_points(gene, np.array(list(labels), dtype=int)).tolist() == cuts


@pytest.mark.parametrize("by_candidates", [False, True])
@pytest.mark.parametrize("classes", [2, 3, 5])
def test_cuts_equal_the_textbook_recursion(classes, by_candidates):
    rng = np.random.default_rng(classes)
    counts = []
    for _ in range(60):
        labels = rng.integers(classes, size=rng.integers(8, 70))
        gene = np.round(labels * rng.uniform(0, 4) + rng.normal(size=len(labels)))
        gene[rng.random(len(gene)) < 0.1] = np.nan
        known = ~np.isnan(gene)
        expected = textbook_cuts(gene[known], labels[known], by_candidates)
        if expected is not None:
            assert cut_points(gene, labels, by_candidates).tolist() == expected
            counts.append(len(expected))
    assert min(counts) == 0
    assert max(counts) >= classes - 1


@pytest.mark.parametrize("gene", [[np.nan] * 4, [1.0] * 4, [1.0, np.nan, np.nan, np.nan]])
def test_a_gene_without_two_values_has_no_cut(gene):
    assert not len(cut_points(np.array(gene), np.array([0, 0, 1, 1])))


def test_blocks_of_genes_get_the_intervals_of_their_own_cuts():
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 3
    values = rng.normal(size=(300, 500)) + labels[:, None] * rng.choice([0, 3], 500)
    values[rng.random(values.shape) < 0.05] = np.nan
    values.flags.writeable = False
    cuts = [cut_points(gene, labels) for gene in values.T]
    columns, states = discretise(values, labels)
    assert columns.tolist() == [column for column in range(500) if len(cuts[column])]
    for column, state in zip(columns, states, strict=True):
        gene = values[:, column]
        assert np.array_equal(state, np.where(np.isnan(gene), -1, np.searchsorted(cuts[column], gene)))
