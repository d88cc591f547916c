import numpy as np
import pytest
from support import made_up

from rulomics.stats.batch_effects import residuals, without_batch_effects
from rulomics.stats.fdr import shuffled_q


def test_offsets_are_those_of_least_squares_on_the_values_that_are_there():
    rng = np.random.default_rng(0)
    batches = np.r_[rng.integers(0, 3, 27), 3, 3, 3]
    data = made_up((10, 10, 10), genes=30).with_labels(batches=batches)
    data.values[:] += rng.normal(size=(4, 30))[batches]
    data.values[rng.random((30, 30)) < 0.1] = np.nan
    design = np.hstack([np.eye(4)[batches], np.eye(3)[data.labels]])
    adjusted, left = without_batch_effects(data), residuals(data.values, data.labels, batches)
    for gene, values in enumerate(data.values.T):
        known = ~np.isnan(values)
        fit = np.linalg.lstsq(design[known], values[known])[0]
        offsets = fit[batches[known]]
        np.testing.assert_allclose(adjusted[known, gene], values[known] - offsets + offsets.mean(), atol=1e-5)
        np.testing.assert_allclose(left[:, gene], np.nan_to_num(values - design @ fit), atol=1e-5)


def test_a_difference_that_the_batches_could_explain_is_taken_off():
    data = made_up(shift=9)
    adjusted = without_batch_effects(data.with_labels(batches=data.labels))
    np.testing.assert_allclose(adjusted[:20].mean(axis=0), adjusted[20:].mean(axis=0), atol=1e-4)


@pytest.mark.parametrize("shuffles", [1, 20])
def test_q_values_from_shuffles_follow_their_definition(shuffles):
    rng = np.random.default_rng(0)
    observed, null = rng.normal(1, 2, 50).round(), rng.normal(0, 1, 40 * shuffles).round()
    rates = {bar: (np.sum(null >= bar) + 1) / shuffles / np.sum(observed >= bar) for bar in observed}
    expected = [min(1, *(rate for bar, rate in rates.items() if bar <= value)) for value in observed]
    np.testing.assert_allclose(shuffled_q(observed, null, shuffles), expected)
