from itertools import combinations, combinations_with_replacement, islice, product

import numpy as np
import pytest
from numpy.random import default_rng
from support import needs_mirror

from rulomics.dqb.cfs import cfs_genes
from rulomics.dqb.colony import Colony, _most_failed, _send_onlookers
from rulomics.dqb.exact import fittest_rule
from rulomics.dqb.interval_rules import published_models
from rulomics.dqb.space import Space
from rulomics.kernels import kernel

# The highest fitness with one item and with two, on all samples and the CFS genes.
OPTIMA = {
    "colon": {"Tumor": (0.695455, 0.906818), "Normal": (0.695455, 0.882955)},
    "leukaemia1": {"ALL": (0.919149, 0.978723), "AML": (0.919149, 1)},
    "srbct": {"EWS": (0.913793, 0.965517), "BL": (1, 1), "NB": (0.969231, 1), "RMS": (0.943448, 1)},
    "leukaemia2": {"B-cell": (0.947368, 1), "T-cell": (1, 1)},
    "lung": {"Tumor": (1, 1), "Normal": (1, 1)},
    "lymphoma": {"DLBCL": (1, 1), "FL": (1, 1), "CLL": (1, 1)},
}


def covered(values, genes, low, high):
    return ((low <= values[:, genes]) & (values[:, genes] <= high)).all(axis=1)


def fitness(values, members, genes, low, high):
    inside = covered(values, list(genes), low, high)
    return inside[members].mean() * (1 - inside[~members].mean())


def problem(seed, samples, genes):
    """Skewed values with ties and gaps."""
    rng = default_rng(seed)
    members = np.arange(samples) % 3 == 0
    values = np.round(np.exp(rng.normal(size=(samples, genes)) + members[:, None]), 1)
    values[rng.random(values.shape) < 0.08] = np.nan
    return values, members


@pytest.mark.parametrize("items", [1, 2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_the_exact_solver_equals_brute_force(seed, items):
    values, members = problem(seed, 12 if items == 3 else 21, 4)
    intervals = [list(combinations_with_replacement(np.unique(gene), 2)) for gene in values[members].T]
    best = max(
        fitness(values, members, genes, *np.transpose(bounds))
        for genes in combinations(range(4), items)
        for bounds in product(*(intervals[gene] for gene in genes))
    )
    rule = fittest_rule(values, members, items)
    assert rule.fitness == pytest.approx(best)
    assert fitness(values, members, *rule[:3]) == pytest.approx(best)


def test_the_exact_solver_gives_up_beyond_its_budget():
    assert fittest_rule(*problem(0, 90, 30), items=3, budget=1e5) is None


@pytest.mark.parametrize("dynamic", [True, False])
@pytest.mark.parametrize("open_above", [True, False])
@pytest.mark.parametrize("samples", [12, 64, 65, 128, 129, 256, 701])
def test_bitsets_count_what_the_bounds_cover(samples, open_above, dynamic):
    for seed in range(20):
        values, members = problem(seed, samples, 4)
        items = 1 + seed % 4
        rule = Colony(6, 4, 1, dynamic).search(
            Space.of(values, members, open_above), items, default_rng(seed)
        )
        assert rule.fitness == pytest.approx(fitness(values, members, *rule[:3]))
        assert len(set(rule.genes)) == items
        assert np.all(rule.low <= rule.high)
        assert np.all(np.isinf(rule.high) == open_above)


@pytest.mark.parametrize("dynamic", [True, False])
def test_local_search_climbs_without_scouts(dynamic):
    space = Space.of(*problem(0, 90, 30))
    start, end = (
        np.mean(
            [
                Colony(10, cycles, 10**6, dynamic).search(space, 3, default_rng(seed)).fitness
                for seed in range(20)
            ]
        )
        for cycles in (1, 300)
    )
    assert end > start + 0.1


def test_scouts_free_a_stuck_colony():
    space = Space.of(*problem(0, 90, 30))
    scouted, stuck = (
        np.mean([Colony(4, 2000, limit).search(space, 2, default_rng(seed)).fitness for seed in range(20)])
        for limit in (10, 10**6)
    )
    assert scouted > stuck + 0.02
    assert _most_failed(np.array([3, 9, 9, 1])) == 1


def test_the_search_ends_at_its_ceiling():
    space = Space.of(*problem(0, 90, 30))
    early, first, full = (
        Colony(10).search(space, 3, default_rng(0), 0),
        Colony(10, 0).search(space, 3, default_rng(0)),
        Colony(10).search(space, 3, default_rng(0)),
    )
    assert early.fitness == first.fitness < full.fitness


def test_the_most_confident_of_equally_fit_rules_is_kept():
    # Covering only the 0s, or everything up to the 2s, both have a fitness of 1/2.
    values = np.array([[0.0, 0, 2, 2, 1, 1, 3, 3], [0, 0, 2, 2, 1, 1, 3, 3]]).T
    members = np.arange(8) < 4
    for seed in range(10):
        rule = Colony(cycles=20, dynamic=False).search(Space.of(values, members), 1, default_rng(seed))
        assert covered(values, *rule[:3]).sum() == 2


@pytest.mark.parametrize(("scores", "shares"), [([0, 1, 3, 0], [0, 0.25, 0.75, 0]), ([0, 0, 0], [1 / 3] * 3)])
def test_onlookers_follow_fitness(scores, shares):
    sources = np.tile(scores, 1000)
    visits = np.zeros(2 * len(sources), dtype=np.intp)
    kernel(_send_onlookers)(sources, np.zeros(len(sources)), visits, np.uint64(1))
    chosen = np.bincount(visits[len(sources) :] % len(scores), minlength=len(scores))
    assert chosen / len(sources) == pytest.approx(shares, abs=0.03)


@needs_mirror
@pytest.mark.parametrize("name", OPTIMA)
def test_all_thirty_runs_reach_the_exact_optimum(raw, name):
    data = raw(name)
    values = data.values[:, cfs_genes(data.values, data.labels)[0]]
    for items in (1, 2):
        exact = [fittest_rule(values, data.classes == label, items).fitness for label in data.class_names]
        for label, optima in OPTIMA[name].items():
            assert exact[data.class_names.index(label)] == pytest.approx(optima[items - 1], abs=1e-6)
        runs = published_models(values, data.labels, items, Colony(), default_rng(0))
        for model in islice(runs, 30):
            fired = model.fired(values)[:, np.argsort(model.labels)]
            own = data.labels[:, None] == np.arange(len(exact))
            found = (
                (fired & own).sum(axis=0) / own.sum(axis=0) * (~fired & ~own).sum(axis=0) / (~own).sum(axis=0)
            )
            assert found == pytest.approx(exact)


@needs_mirror
@pytest.mark.parametrize(
    ("label", "fitnesses"),
    [("Tumor", [0.695455, 0.906818, 0.975, 1]), ("Normal", [0.695455, 0.882955, 0.95, 1])],
)
def test_all_thirty_runs_on_colon_are_optimal(raw, label, fitnesses):
    data = raw("colon")
    space = Space.of(data.values[:, cfs_genes(data.values, data.labels)[0]], data.classes == label)
    for items, best in enumerate(fitnesses, 1):
        found = [Colony().search(space, items, default_rng(seed), best).fitness for seed in range(30)]
        assert found == pytest.approx([best] * 30, abs=1e-6)


@needs_mirror
def test_the_best_pair_for_colon_tumours(raw):
    data = raw("colon")
    columns = cfs_genes(data.values, data.labels)[0]
    tumour = data.classes == "Tumor"
    rule = fittest_rule(data.values[:, columns], tumour, 2)
    inside = covered(data.values[:, columns], *rule[:3])
    assert (columns[rule.genes] + 1).tolist() == [249, 576]
    assert (inside[tumour].sum(), inside[~tumour].sum()) == (38, 1)
