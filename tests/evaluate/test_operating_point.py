import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from sklearn.calibration import calibration_curve
from support import made_up

from rulomics import InputError, analyse
from rulomics.evaluate.operating_point import (
    calibration_table,
    no_call_table,
    operating_points,
    worth_sentence,
)

CLASSES = ["ill", "well"]


def calibrated(size=20_000):
    """Scores of `ill` that are true probabilities, for classes that are equally common."""
    rng, truth = np.random.default_rng(0), np.arange(size) % 2
    score = 1 / (1 + np.exp(-2 * rng.normal(1 - 2 * truth)))
    names = np.array(CLASSES, dtype=object)
    return pd.DataFrame(
        {"sample": range(size), "truth": names[truth], "predicted": names[1 * (score < 0.5)], "score": score}
    )


def test_predictive_values_and_their_intervals_agree_with_simulation():
    rates = {"sensitivity": beta(54, 6), "specificity": beta(64, 16)}
    row = {"method": "panel"}
    for name, rate in rates.items():
        row |= {name: rate.mean(), f"{name}_low": rate.ppf(0.025), f"{name}_high": rate.ppf(0.975)}
    found = operating_points(pd.DataFrame([row]), CLASSES, {"sensitivity": 0.9}, 0.1).iloc[0]
    assert (found["target"], found["target_value"]) == ("sensitivity", 0.9)
    assert (found["ppv"], found["npv"]) == pytest.approx((90 / (90 + 180), 720 / (720 + 10)))
    hit, clear = (rate.rvs(100_000, random_state=seed) for seed, rate in enumerate(rates.values()))
    draws = {"ppv": hit / (hit + 9 * (1 - clear)), "npv": 9 * clear / (9 * clear + 1 - hit)}
    for name, values in draws.items():
        bounds = found[[f"{name}_low", f"{name}_high"]].tolist()
        assert bounds == pytest.approx(np.quantile(values, [0.025, 0.975]), abs=0.01)
    with pytest.raises(InputError, match="one class among two"):
        operating_points(pd.DataFrame([row]), [*CLASSES, "other"], {}, 0.1)


def test_calibration_is_scikit_learns_and_ignores_the_classes_sizes(monkeypatch):
    monkeypatch.setattr("rulomics.evaluate.operating_point.BANDS", np.linspace(0, 1, 6))
    table = calibrated()
    found = calibration_table(table, CLASSES, "ill")
    expected = calibration_curve(table["truth"] == "ill", table["score"], n_bins=5)
    np.testing.assert_allclose(found[["observed", "score"]].T, expected)
    uneven = pd.concat([table, table[table["truth"] == "well"]])
    np.testing.assert_allclose(calibration_table(uneven, CLASSES, "ill")["observed"], found["observed"])


def test_the_zone_is_scored_on_the_samples_outside_it():
    table = calibrated()
    found = no_call_table(table, CLASSES, "ill", 0.85, 0.25).query("chosen").iloc[0]
    population = pd.concat([table, *[table[table["truth"] == "well"]] * 2])
    outside, called = (part[~part["score"].between(0.15, 0.85)] for part in (table, population))
    assert (found["no_call_below"], found["called"]) == (0.85, len(outside) / len(table))
    assert found["sensitivity"] == pytest.approx(
        np.mean(outside.query("truth == 'ill'")["predicted"] == "ill")
    )
    assert found["ppv"] == pytest.approx(np.mean(called.query("predicted == 'ill'")["truth"] == "ill"))
    assert found["npv"] == pytest.approx(np.mean(called.query("predicted == 'well'")["truth"] == "well"))


def test_the_surest_calls_are_counted():
    columns = {"truth": ["ill", "ill", "well", "", "ill"], "predicted": ["ill", "well", "well", "ill", ""]}
    table = pd.DataFrame(columns | {"score": [0.92, 0.02, 0.4, 0.99, np.nan]})
    assert worth_sentence(table, CLASSES, "ill").endswith("(on average 0.95), 1 of 2 were right (50%).")


def test_an_analysis_reports_its_operating_point_and_saves_it_in_the_model():
    settings = {"panel": {"sensitivity": 0.9}, "prevalence": 0.1, "no_call_below": 0.8, "comparators": []}
    quick = {"analyses": ["panel"], "cv": {"repeats": 1}, "permutations": {"panel": 0}}
    results = analyse(made_up(shift=0.9), **settings, **quick)
    point, held_out = results["cv/operating_point.tsv"].iloc[0], results["cv/predictions.tsv"]
    assert point["sensitivity"] == pytest.approx(
        np.mean(held_out.query("truth == 'A' and method == 'panel'")["predicted"] == "A")
    )
    assert point["ppv_low"] < point["ppv"] < point["npv"]
    assert results["cv/no_call.tsv"].query("chosen")["no_call_below"].tolist() == [0.8]
    assert results["cv/calibration.tsv"]["samples"].sum() == 40
    assert re.search("sensitivity of 90%.*under 0.8", results.models["panel"].voting)
