import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from rulomics.rules.threshold import threshold_for


@pytest.mark.parametrize("size", [8, 60])
@pytest.mark.parametrize("target", ["sensitivity", "specificity"])
def test_new_scores_meet_the_target_on_average(size, target):
    rng, is_case = np.random.default_rng(0), np.arange(2 * size) < size
    cuts = np.array(
        [threshold_for(expit(rng.normal(is_case - 0.5)), is_case, target, 0.95) for _ in range(400)]
    )
    odds = np.log(cuts / (1 - cuts))
    met = norm.sf(odds - 0.5) if target == "sensitivity" else norm.cdf(odds + 0.5)
    assert met.mean() == pytest.approx(0.955, abs=0.012)


def test_scores_tied_on_the_bound_stay_on_the_guarded_side():
    scores, is_case = np.full(40, 0.25), np.arange(40) < 20
    assert (
        threshold_for(scores, is_case, "sensitivity", 0.9)
        <= 0.25
        < threshold_for(scores, is_case, "specificity", 0.9)
    )


def test_the_room_between_separate_classes_is_shared():
    is_case = np.arange(40) < 20
    assert threshold_for(np.where(is_case, 0.99, 0.01), is_case, "sensitivity", 0.9) == pytest.approx(
        0.5, abs=1e-5
    )
