"""An edge must say more than that two genes follow the same class, batch, cohort or patient."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import linked, made_up

from rulomics import infer_network, read_dataset
from rulomics.data.scale import as_log_cpm
from rulomics.network.networks import analyse_networks, best_targets
from rulomics.network.within_class import WithinClass

TARGETS = [f"g{at}" for at in range(20)]


def pairs(data, **roles):
    edges = infer_network(data.X, data.y, targets=TARGETS, **roles)
    return set(zip(edges["source"], edges["target"], strict=True))


def shuffled_within_classes(data, seed):
    rng, values = np.random.default_rng(seed), data.values.copy()
    for label in range(len(data.class_names)):
        values[data.labels == label] = rng.permuted(values[data.labels == label], axis=0)
    return replace(data, values=values)


def test_golub_keeps_next_to_no_edges_once_its_genes_are_shuffled_and_finds_a_planted_one():
    golub = read_dataset("golub")
    columns = best_targets(golub, np.arange(len(golub.genes)), 20).columns
    targets, false = golub.genes[columns], 0
    assert len(infer_network(golub.X, golub.y, targets=targets)) > 40
    for seed in range(5):
        data = shuffled_within_classes(golub, seed)
        assert list(best_targets(data, np.arange(len(data.genes)), 20).columns) == list(columns)
        assert len(infer_network(data.X, data.y, targets=targets, permutations=0)) > 1000
        false += len(infer_network(data.X, data.y, targets=targets, random_state=seed))
        planted = np.random.default_rng(seed).normal(0, 0.15, len(data.y)) - data.X[targets[seed]]
        edges = infer_network(data.X.assign(planted=planted), data.y, targets=targets, random_state=seed)
        assert ["planted", targets[seed], -1] in edges[["source", "target", "sign"]].to_numpy().tolist()
    assert false <= 2


def test_the_linked_genes_are_told_from_those_that_only_follow_the_class():
    found = pairs(linked(made_up(shift=3), slice(6), spread=2))
    true = {(source, target) for source in TARGETS[:6] for target in TARGETS[:6] if source != target}
    assert len(found & true) >= 28
    assert len(found - true) <= 3


def test_a_transcript_whose_share_of_the_reads_varies_links_no_genes():
    data = made_up((30, 30), genes=600, shift=3)
    counts = np.exp2(data.values).round()
    counts[:, -1] = (counts.sum(axis=1) * np.random.default_rng(0).uniform(0, 7, 60)).round()
    q_values = np.where(np.arange(600) < 20, 0.0, 1.0)
    found = analyse_networks(as_log_cpm(replace(data, values=counts)), q_values, bootstraps=0)
    assert len(found.tables["edges"].query("alpha == 0.8")) <= 2


def test_a_correlation_against_the_rules_sign_is_no_edge():
    data = linked(made_up(shift=4), slice(9, 11), spread=4)  # g9 is high in A, and g10 in B
    assert ("g9", "g10") in pairs(data, permutations=0)
    assert ("g9", "g10") not in pairs(data)


def test_the_correlation_is_spearmans_within_the_classes():
    data = linked(made_up(shift=3))
    edges = infer_network(data.X, data.y, targets=["g0"]).set_index("source")
    classes = [rows for _, rows in data.X.groupby(data.y)]
    expected = [np.mean([stats.spearmanr(X[gene], X["g0"])[0] for X in classes]) for gene in edges.index]
    assert len(expected) > 3
    np.testing.assert_allclose(edges["correlation"], expected, atol=1e-6)


@pytest.mark.parametrize("role", ["batches", "cohorts"])
def test_a_shift_between_batches_or_cohorts_makes_no_edge(role):
    data, which = made_up((30, 30), shift=4), np.arange(60) % 2
    data.values[:, :10] += 2.5 * which[:, None]
    assert len(pairs(data)) > 50
    assert len(pairs(data, **{role: which})) <= 2


def test_cohorts_on_other_scales_give_the_same_network():
    data, cohorts = linked(made_up((30, 30), shift=3)), np.arange(60) % 3
    cohorts[-5:] = 3  # of one class only
    offsets = np.random.default_rng(0).normal(0, 10, (4, 200))
    moved = replace(data, values=data.values * np.array([1, 0.1, 5, 2])[cohorts, None] + offsets[cohorts])
    assert pairs(moved, cohorts=cohorts) == pairs(data, cohorts=cohorts)
    assert len(pairs(moved, cohorts=cohorts)) > 80


def test_replicates_are_no_evidence():
    patients = np.repeat(np.arange(20), [2, 3, 4, 3] * 5)
    data = made_up((10, 10), shift=4).take(patients)
    data = replace(data, sheet=data.sheet.reset_index(drop=True))
    assert len(pairs(data)) > 20
    assert len(pairs(data, groups=patients)) <= 2


def test_a_patient_of_two_classes_is_shuffled_as_one():
    data = made_up((12, 12)).with_labels(groups=np.r_[0:12, 0:8, 12:16])
    within = WithinClass.of(data, shuffles=30, seed=0)
    samples = within.shuffled(np.array([0]), np.arange(24)[None])[0]
    assert list(samples[0]) == list(range(24))
    assert (np.sort(samples) == np.arange(24)).all()
    assert (data.labels[samples] == data.labels).all()
    assert (data.patients[samples[:, :8]] == data.patients[samples[:, 12:20]]).all()
    assert samples.std(axis=0).all()


def test_genes_that_are_silent_in_a_class_are_not_linked_by_the_depth():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(20, 10, (40, 200)))
    counts[:20, :20] = 0
    X = pd.DataFrame(np.log2((counts + 0.5) / rng.uniform(1, 3, (40, 1)))).add_prefix("g")
    X.iloc[20:] = np.log2(counts[20:] + 0.5)
    assert len(infer_network(X, np.arange(40) < 20, targets=TARGETS)) <= 2


def test_an_undetected_gene_is_no_source():
    data, q_values = linked(made_up(shift=3)), np.r_[np.nan, np.zeros(199)]
    assert "g0" in set(
        analyse_networks(data, np.nan_to_num(q_values), bootstraps=0).tables["edges"]["source"]
    )
    assert "g0" not in set(analyse_networks(data, q_values, bootstraps=0).tables["edges"]["source"])


def test_the_summary_says_how_many_edges_a_shuffle_gives():
    def summary(data, **settings):
        networks = analyse_networks(data, np.zeros(200), bootstraps=0, **settings)
        return networks.tables["summary"].set_index(["type", "alpha"]).loc[2, 0.8], " ".join(networks.notes)

    published, notes = summary(made_up(shift=3), treatment="published")
    assert published["false_edges"] == pytest.approx(published["edges"], rel=0.1)
    assert "shuffled within their classes" in notes
    assert 0 < summary(linked(made_up(shift=3)))[0]["false_share"] < 0.05
    assert "not tested" in summary(made_up(), permutations=0)[1]
