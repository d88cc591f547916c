"""Edges against a plain reading of the definition, which shares no code with the product."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise, permutations

import numpy as np
import pandas as pd
import pytest
from support import linked, made_up

from rulomics import InputError, infer_network


def entropy(labels):
    return -sum(count / len(labels) * math.log2(count / len(labels)) for count in Counter(labels).values())


def cuts(values, labels, once):
    """Fayyad and Irani's, of sorted values."""
    size = len(values)
    splits = [at for at in range(1, size) if values[at - 1] < values[at]]
    if not splits:
        return []
    left = {at: (at * entropy(labels[:at]) + (size - at) * entropy(labels[at:])) / size for at in splits}
    at = min(splits, key=lambda at: round(left[at], 11))
    whole, low, high = (len(set(part)) * entropy(part) for part in (labels, labels[:at], labels[at:]))
    price = math.log2(size - 1) + math.log2(3 ** len(set(labels)) - 2) - whole + low + high
    if entropy(labels) - left[at] <= price / size:
        return []
    middle = (values[at - 1] + values[at]) / 2
    if once:
        return [middle]
    return [*cuts(values[:at], labels[:at], once), middle, *cuts(values[at:], labels[at:], once)]


def cut_against(gene, labels, once):
    """The cuts, and the labels in each interval."""
    rows = sorted(pd.DataFrame({"gene": gene, "label": labels}).dropna().itertuples(index=False))
    found = cuts([row.gene for row in rows], [row.label for row in rows], once)
    bounds = pairwise([-np.inf, *found, np.inf])
    return found, [[row.label for row in rows if low < row.gene <= high] for low, high in bounds]


def reference(X, y, alpha, treatment):
    edges, once = {}, treatment == "corrected"
    target_cuts = {gene: cut_against(X[gene], y, once)[0] for gene in X}
    for source, target in permutations(X, 2):
        if not target_cuts[target]:
            continue
        states = X[target].map(lambda value, at=target_cuts[target]: sum(value > cut for cut in at), "ignore")
        found, intervals = cut_against(X[source], states, once)
        commonest = [min(Counter(part).items(), key=lambda item: (-item[1], item[0])) for part in intervals]
        least = min(Fraction(count, len(part)) for (_, count), part in zip(commonest, intervals, strict=True))
        decides = len(dict(commonest)) > 1
        if least >= Fraction(str(alpha)) and (decides or not once):
            sign = np.sign(np.mean(intervals[-1]) - np.mean(intervals[0]))
            if treatment == "published":
                change = X[y == "A"].mean() - X[y != "A"].mean()
                sign = 1 if (change[source] > 0) == (change[target] > 0) else -1
            cut = found[0] if len(found) == 1 else None
            edges[source, target] = (sign, float(least), len(found), cut, decides)
    return edges


def study(sizes, missing, seed):
    """Genes that rise or fall with the class, or peak in its middle; with ties, and a constant gene."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    trend = labels + rng.normal(0, 0.25, len(labels))
    values = trend[:, None] * rng.uniform(-3, 3, 14) + rng.normal(0, 0.6, (len(labels), 14))
    values[:, 0] = -5 * abs(trend - trend.mean())
    values = values.round(1)
    values[:, :7][rng.random((len(labels), 7)) < missing] = np.nan
    values[:, 13] = 5
    return pd.DataFrame(values).add_prefix("g"), pd.Series([chr(ord("A") + label) for label in labels])


@pytest.mark.parametrize("treatment", ["corrected", "published"])
@pytest.mark.parametrize(
    ("sizes", "missing"),
    [
        ((20, 20), 0),
        ((32, 8), 0),
        ((25, 15), 0.1),
        ((15, 15, 15), 0),
        ((15, 15, 15), 0.1),
        ((85, 16), 0),
        ((35, 35, 35), 0.1),
    ],
)
def test_edges_follow_the_definition(sizes, missing, treatment):
    X, y = study(sizes, missing, seed=sizes[0])
    expected = reference(X, y, 0.75, treatment)
    found = infer_network(X, y, 0.75, treatment=treatment, permutations=0).set_index(["source", "target"])
    found = found[["sign", "confidence", "cuts", "cut", "decides"]].astype(object).replace(np.nan, None)
    assert len(expected) > 5
    assert dict(zip(found.index, found.itertuples(index=False, name=None), strict=True)) == expected


def test_an_interval_with_two_commonest_states_takes_the_lower():
    y = np.repeat(["A", "B"], [45, 15])
    X = pd.DataFrame({"target": y == "B", "source": np.arange(60) >= 30}, dtype=float)
    edges = infer_network(X, y, 0.5, ["target"], treatment="published")
    assert edges[["confidence", "decides"]].to_numpy().tolist() == [[0.5, False]]


@pytest.mark.parametrize("samples", [96, 104])
def test_rules_that_name_one_state_are_an_edge_only_as_published(samples):
    high = np.arange(samples) < samples // 8
    X = pd.DataFrame({"target": high, "source": np.arange(samples) < 3 * high.sum()}, dtype=float)
    assert len(infer_network(X, high, 0.6, ["target"], treatment="published")) == 1
    assert infer_network(X, high, 0.6, ["target"], permutations=0).empty


def test_a_confidence_equal_to_alpha_passes():
    y = np.repeat(["A", "B"], 20)
    source = np.repeat([0, 1, 0, 1], [17, 3, 3, 17])
    X = pd.DataFrame({"target": y == "B", "source": source}, dtype=float)
    assert list(infer_network(X, y, [0.85, 0.851], ["target"], permutations=0)["alpha"]) == [0.85]


def test_each_alpha_of_a_grid_gives_what_it_gives_alone():
    data = linked(made_up(genes=3000))
    grid = infer_network(data.X, data.y, [0.8, 0.9, 0.7])
    for alpha in (0.7, 0.8, 0.9):
        alone = infer_network(data.X, data.y, alpha)
        assert len(alone)
        pd.testing.assert_frame_equal(grid[grid["alpha"] == alpha].reset_index(drop=True), alone)


def test_the_order_of_the_genes_does_not_matter():
    data = linked(made_up(genes=3000))
    forward, backward = (infer_network(X, data.y, permutations=0) for X in (data.X, data.X.iloc[:, ::-1]))
    keys = ["source", "target"]
    pd.testing.assert_frame_equal(*(one.sort_values(keys, ignore_index=True) for one in (forward, backward)))


def test_targets_limit_the_edges_and_set_their_type():
    data = made_up(shift=4)
    every = infer_network(data.X, data.y, permutations=0)
    some = infer_network(data.X, data.y, targets=["g1", "g12"], permutations=0)
    assert list(some["source"]) == list(every["source"][every["target"].isin(["g1", "g12"])])
    assert set(some["source"][some["type"] == 1]) == {"g1", "g12"}


def test_a_target_without_a_cut_is_skipped_with_a_warning():
    data = made_up()
    with pytest.warns(UserWarning, match="g150"):
        edges = infer_network(data.X, data.y, targets=["g150"], bootstraps=2)
    assert edges.empty
    assert list(edges)[:4] == ["alpha", "source", "target", "sign"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"targets": ["nope"]}, "nope"),
        ({"targets": 20}, "a list"),
        ({"alpha": 80}, "alpha is 80"),
        ({"permutations": -1}, "permutations is -1"),
        ({"treatment": "x"}, "corrected"),
    ],
)
def test_bad_options_are_named(options, message):
    data = made_up()
    with pytest.raises(InputError, match=message):
        infer_network(data.X, data.y, **options)
