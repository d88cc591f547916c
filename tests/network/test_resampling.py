import numpy as np
import pandas as pd
import pytest
from support import made_up

from rulomics import infer_network
from rulomics.network import infer
from rulomics.network.within_class import bootstrap_rows


@pytest.mark.parametrize(("treatment", "others"), [("corrected", 12), ("published", 12), ("corrected", 80)])
@pytest.mark.filterwarnings("ignore:No cut")
def test_stability_is_the_share_of_resamples_with_the_edge(treatment, others):
    data = made_up((44, others), genes=2500, shift=1.8 if others < 20 else 2.4)
    options = {
        "alpha": [0.9, 0.75],
        "targets": ["g0", "g1", "g11"],
        "treatment": treatment,
        "permutations": 0,
    }
    edges = infer_network(data.X, data.y, bootstraps=5, random_state=3, **options)
    keys = ["alpha", "source", "target"]
    again = [
        pd.MultiIndex.from_frame(infer_network(data.X.iloc[rows], data.y.iloc[rows], **options)[keys])
        for rows in bootstrap_rows(data, 5, np.random.default_rng(3))
    ]
    expected = np.mean([pd.MultiIndex.from_frame(edges[keys]).isin(found) for found in again], axis=0)
    assert len(set(expected)) > 3
    np.testing.assert_allclose(edges["stability"], expected)


def test_of_very_many_edges_the_most_confident_get_a_stability(monkeypatch):
    data = made_up()
    every = infer_network(data.X, data.y, bootstraps=5, permutations=0)
    monkeypatch.setattr(infer, "_MOST_RESAMPLED", 30 * len(data.samples))
    some = infer_network(data.X, data.y, bootstraps=5, permutations=0).dropna(subset="stability")
    pd.testing.assert_frame_equal(some, every.nlargest(30, "confidence").sort_index())


def test_the_bootstrap_draws_whole_patients_and_keeps_the_classes():
    groups = np.repeat(np.arange(9), 2)
    labels = np.array([0, 0] * 3 + [1, 1] * 3 + [0, 1] * 3)
    draws = [
        np.bincount(rows, minlength=18)
        for rows in bootstrap_rows(
            made_up((9, 9)).with_labels(classes=labels, groups=groups), 20, np.random.default_rng(0)
        )
    ]
    assert all((copies[::2] == copies[1::2]).all() and copies @ labels == 9 for copies in draws)
    assert (np.std(draws, axis=0) > 0).all()
