import numpy as np
import pytest
from scipy import stats

from rulomics.stats.between_methods import anova, corrected_t_test, kruskal_wallis


def test_anova_of_two_groups_is_the_t_test_squared():
    first, second = np.random.default_rng(0).normal([[0], [1]], size=(2, 10))
    expected = stats.ttest_ind(first, second)
    assert anova(first, second) == pytest.approx((expected.statistic**2, expected.pvalue))


def test_the_correction_shrinks_the_paired_t_by_the_overlap_of_the_folds():
    differences = np.random.default_rng(0).normal(0.05, 0.1, 40)
    statistic = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 40 / 3)
    assert corrected_t_test(differences, 4) == pytest.approx((statistic, 2 * stats.t.sf(statistic, 39)))


def test_methods_that_always_agree_do_not_differ():
    assert corrected_t_test(np.zeros(40), 4) == (0, 1)
    assert kruskal_wallis(np.ones(3), np.ones(3)) == (0, 1)
    assert np.isnan(anova(np.ones(3), np.ones(3))).all()
