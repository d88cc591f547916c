import numpy as np
import pandas as pd
import pytest
from support import made_up

from rulomics import infer_network
from rulomics.network import infer
from rulomics.network.infer import bootstrap_rows
from rulomics.network.networks import analyse_networks


@pytest.mark.parametrize(("treatment", "others"), [("corrected", 12), ("published", 12), ("corrected", 80)])
@pytest.mark.filterwarnings("ignore:No cut")
def test_stability_is_the_share_of_resamples_with_the_edge(treatment, others):
    data = made_up((44, others), genes=2500, shift=1.8 if others < 20 else 2.4)
    options = {"alpha": [0.9, 0.75], "targets": ["g0", "g1", "g11"], "treatment": treatment}
    edges = infer_network(data.X, data.y, bootstraps=5, random_state=3, **options)
    keys = ["alpha", "source", "target"]
    again = [
        pd.MultiIndex.from_frame(infer_network(data.X.iloc[rows], data.y.iloc[rows], **options)[keys])
        for rows in bootstrap_rows(data.labels, None, 5, np.random.default_rng(3))
    ]
    expected = np.mean([pd.MultiIndex.from_frame(edges[keys]).isin(found) for found in again], axis=0)
    assert len(set(expected)) > 3
    np.testing.assert_allclose(edges["stability"], expected)


def test_of_very_many_edges_the_most_confident_get_a_stability(monkeypatch):
    data = made_up()
    every = infer_network(data.X, data.y, bootstraps=5)
    monkeypatch.setattr(infer, "_MOST_RESAMPLED", 30 * len(data.samples))
    some = infer_network(data.X, data.y, bootstraps=5).dropna(subset="stability")
    pd.testing.assert_frame_equal(some, every.nlargest(30, "confidence").sort_index())


def test_the_bootstrap_draws_whole_patients_and_keeps_the_classes():
    groups = np.repeat(np.arange(9), 2)
    labels = np.array([0, 0] * 3 + [1, 1] * 3 + [0, 1] * 3)
    draws = [
        np.bincount(rows, minlength=18)
        for rows in bootstrap_rows(labels, groups, 20, np.random.default_rng(0))
    ]
    assert all((copies[::2] == copies[1::2]).all() and copies @ labels == 9 for copies in draws)
    assert (np.std(draws, axis=0) > 0).all()


def summary(data, **settings):
    tables = analyse_networks(data, alpha=0.7, alphas=[], bootstraps=0, **settings).tables
    return tables["summary"].set_index("type").loc[2]


def test_on_noise_about_all_edges_are_called_false():
    data = made_up(genes=3000, shifted=0)
    found = summary(data)
    assert found["false_edges"] == pytest.approx(found["edges"], rel=0.15)
    assert any("may be chance" in note for note in analyse_networks(data, bootstraps=0).notes)


def test_chance_edges_of_a_large_study_are_held_to_the_same_rule():
    data = made_up((110, 10), genes=2000, shifted=0)
    data.values[:, :5] += 9 * data.labels[:, None]
    found = summary(data, targets=5)
    assert found["false_edges"] == pytest.approx(found["edges"] - 5 * 4, rel=0.3, abs=10)


def test_few_edges_are_called_false_among_related_genes():
    assert summary(made_up(genes=100, shifted=20, shift=3))["false_share"] < 0.05


def test_shuffling_keeps_a_patients_replicates_together():
    data = made_up((12, 12), genes=2000, shifted=0)
    data = data.take(np.repeat(np.arange(24), 2))
    ignored = summary(data)
    respected = summary(data.with_labels(groups=np.repeat(np.arange(24), 2).astype(str).astype(object)))
    assert respected["false_edges"] == pytest.approx(respected["edges"], rel=0.2)
    assert ignored["false_edges"] < 0.3 * ignored["edges"]


def test_a_share_of_the_genes_stands_for_very_many(monkeypatch):
    data = made_up(genes=3000, shifted=0)
    whole = summary(data)["false_edges"]
    monkeypatch.setattr(infer, "_MOST_VALUES", 40_000)
    assert whole != summary(data)["false_edges"] == pytest.approx(whole, rel=0.1)
