"""Edges against a plain reading of the definition, which shares no code with the product."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise, permutations

import numpy as np
import pandas as pd
import pytest
from support import made_up

from rulomics import InputError, infer_network
from rulomics.discretise.mdl import discretise, sort_genes
from rulomics.network.pairs import Scorer
from rulomics.network.screen import Screen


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
    edges, once = {}, len(y) > 100 and treatment == "corrected"
    target_cuts = {gene: cut_against(X[gene], y, once)[0] for gene in X}
    for source, target in permutations(X, 2):
        if not target_cuts[target]:
            continue
        states = X[target].map(lambda value, at=target_cuts[target]: sum(value > cut for cut in at), "ignore")
        found, intervals = cut_against(X[source], states, once)
        commonest = [min(Counter(part).items(), key=lambda item: (-item[1], item[0])) for part in intervals]
        least = min(Fraction(count, len(part)) for (_, count), part in zip(commonest, intervals, strict=True))
        decides = len(dict(commonest)) > 1
        if least >= Fraction(str(alpha)) and ((decides if once else found) or treatment == "published"):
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
    found = infer_network(X, y, 0.75, treatment=treatment).set_index(["source", "target"])
    found = found[["sign", "confidence", "cuts", "cut", "decides"]].astype(object).replace(np.nan, None)
    assert len(expected) > 5
    assert dict(zip(found.index, found.itertuples(index=False, name=None), strict=True)) == expected


@pytest.mark.parametrize(("samples", "high"), [(6, 3), (12, 2), (40, 20), (62, 7), (300, 40)])
def test_the_screen_passes_every_gene_that_has_a_cut_and_few_others(samples, high):
    rng = np.random.default_rng(samples)
    states = (np.arange(samples) < high).astype(np.intp)
    values = rng.normal(size=(samples, 4000)) + np.outer(states, rng.uniform(-8, 8, 4000)) / samples**0.5
    cut = np.isin(np.arange(4000), discretise(values, states)[0])
    passing = Screen.of(states[None], exempt=np.array([False])).passing(*sort_genes(values)[1:])[:, 0]
    assert cut.sum() > 100
    assert passing[cut].all()
    assert passing[~cut].mean() < 0.01


@pytest.mark.parametrize(("high", "alpha"), [(60, 0.8), (25, 0.7), (60, 0.5)])
def test_the_screen_passes_every_split_that_is_confident_enough(high, alpha):
    rng = np.random.default_rng(high)
    states = (np.arange(120) < high).astype(np.intp)[None]
    shifts = rng.uniform(-3, 3, 3000)
    genes = sort_genes(rng.normal(size=(120, 3000)) + np.outer(states, shifts))
    scores = Scorer(states, once=True).score(genes, np.arange(3000), np.zeros(3000, np.intp))
    edge = scores.decides & (scores.confidence >= alpha)
    passing = Screen.of(states, np.array([False]), alpha).passing(*genes[1:])[:, 0]
    assert edge.sum() > 100
    assert passing[edge].all()
    assert passing[abs(shifts) < 0.1].mean() < 0.1
    assert alpha < 0.8 or passing[~edge].mean() < 0.2


@pytest.mark.parametrize("gaps_in", ["sources", "target"])
def test_the_screen_is_not_misled_by_missing_values(gaps_in):
    rng = np.random.default_rng(0)
    states = np.arange(40) % 2
    values = rng.normal(size=(40, 2000)) + 1.5 * states[:, None]
    known = np.arange(40) < 16
    cut = discretise(values[known], states[known])[0]
    if gaps_in == "sources":
        values[~known] = np.nan
    else:
        states[~known] = -1
    passing = Screen.of(states[None], exempt=np.array([False])).passing(*sort_genes(values)[1:])
    assert len(cut) > 100
    assert passing[cut].all()


def test_an_interval_with_two_commonest_states_takes_the_lower():
    y = np.repeat(["A", "B"], [45, 15])
    X = pd.DataFrame({"target": y == "B", "source": np.arange(60) >= 30}, dtype=float)
    assert infer_network(X, y, 0.5, ["target"])[["confidence", "decides"]].to_numpy().tolist() == [
        [0.5, False]
    ]


@pytest.mark.parametrize(("samples", "edges"), [(100, 1), (104, 0)])
def test_in_a_large_study_the_rules_must_name_different_states(samples, edges):
    high = np.arange(samples) < samples // 8
    X = pd.DataFrame({"target": high, "source": np.arange(samples) < 3 * high.sum()}, dtype=float)
    X.iloc[-1, 1] = np.nan  # so that the screen passes the pair
    assert len(infer_network(X, high, 0.6, ["target"])) == edges


def test_a_confidence_equal_to_alpha_passes():
    y = np.repeat(["A", "B"], 20)
    source = np.repeat([0, 1, 0, 1], [17, 3, 3, 17])
    X = pd.DataFrame({"target": y == "B", "source": source}, dtype=float)
    assert list(infer_network(X, y, [0.85, 0.851], ["target"])["alpha"]) == [0.85]


def test_each_alpha_of_a_grid_gives_what_it_gives_alone():
    data = made_up(genes=3000)
    grid = infer_network(data.X, data.y, [0.8, 0.9, 0.7])
    for alpha in (0.7, 0.8, 0.9):
        alone = infer_network(data.X, data.y, alpha)
        assert len(alone)
        pd.testing.assert_frame_equal(grid[grid["alpha"] == alpha].reset_index(drop=True), alone)


def test_the_order_of_the_genes_does_not_matter():
    data = made_up(genes=3000)
    forward, backward = (infer_network(X, data.y) for X in (data.X, data.X.iloc[:, ::-1]))
    keys = ["source", "target"]
    pd.testing.assert_frame_equal(*(one.sort_values(keys, ignore_index=True) for one in (forward, backward)))


def test_targets_limit_the_edges_and_set_their_type():
    data = made_up(shift=4)
    every = infer_network(data.X, data.y)
    some = infer_network(data.X, data.y, targets=["g1", "g12"])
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
        ({"treatment": "x"}, "corrected"),
    ],
)
def test_bad_options_are_named(options, message):
    data = made_up()
    with pytest.raises(InputError, match=message):
        infer_network(data.X, data.y, **options)
