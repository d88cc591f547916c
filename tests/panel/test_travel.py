"""The panel across cohorts and platforms, and the genes that it may read."""

from dataclasses import replace

import numpy as np
import pytest
from support import made_up

from rulomics import InputError, RulePanel, StatBicRM, load_model
from rulomics.evaluate.cross_validation import Classifier, Evaluation
from rulomics.evaluate.folds import make_folds
from rulomics.samples import Samples

LEVELS = np.random.default_rng(0).uniform(6, 14, 150)
#: Twenty genes change much and are noisy; twenty change little and are quiet, with a better t statistic.
CHANGES = np.r_[[3, -3] * 10, [0.5, -0.5] * 10, [0] * 110]
NOISE = np.r_[[1.2] * 20, [0.1] * 20, [0.4] * 110]


def cohort(seed, labels=(0, 1) * 20, offset=0.7):
    rng, labels = np.random.default_rng(seed), np.array(labels)
    values = LEVELS + rng.normal(0, offset, 150) + np.outer(labels - 0.5, CHANGES)
    return values + rng.normal(0, NOISE, values.shape), labels


def fitted_on(*cohorts, **settings):
    values, labels = map(np.concatenate, zip(*cohorts, strict=True))
    which = np.repeat(range(len(cohorts)), [len(own) for _, own in cohorts])
    return RulePanel(**settings).fit(values, labels, cohorts=which)


def test_large_changes_win_over_quiet_genes_with_one_cohort():
    panel = fitted_on(cohort(0))
    assert np.mean(np.array(panel.genes_) < 20) >= 0.8
    assert np.mean([panel.score(*cohort(seed)) for seed in range(1, 21)]) > 0.97


def test_genes_whose_offsets_differ_between_cohorts_are_avoided():
    cohorts = [cohort(seed, offset=0.1) for seed in range(4)]
    favourites = fitted_on(*cohorts).genes_[:4]
    for (values, _), shifts in zip(cohorts, np.random.default_rng(0).normal(0, 6, (4, 4)), strict=True):
        values[:, favourites] += shifts
    assert not set(favourites) & set(fitted_on(*cohorts).genes_)


def test_a_gene_that_marks_a_cohort_is_not_taken_for_a_marker_of_its_commoner_class():
    cohorts = cohort(0, [0] * 36 + [1] * 4, offset=0), cohort(1, [0] * 4 + [1] * 36, offset=0)
    cohorts[1][0][:, 100:110] += [8, -8] * 5
    assert max(fitted_on(*cohorts).genes_) < 40


def test_a_cohort_of_one_class_warns_of_offsets_and_adds_no_marker():
    mixed, controls = cohort(0, offset=0), cohort(1, [0] * 40, offset=0)
    favourite = fitted_on(mixed).genes_[0]
    controls[0][:, [favourite, 100]] += 10
    panel = fitted_on(mixed, controls)
    assert not {favourite, 100} & set(panel.genes_)
    assert panel.score(*cohort(2)) > 0.9
    assert any("Cohorts of one class (1 of 2)" in note for note in panel.notes_)


def test_cohorts_that_are_the_classes_are_pointed_out():
    panel = fitted_on(cohort(0, [0] * 10), cohort(1, [1] * 10))
    assert any("No cohort holds two classes" in note for note in panel.notes_)


@pytest.mark.parametrize("stretch", [0.1, 0.5, 3])
def test_calls_survive_a_platform_that_stretches_the_log_scale(stretch):
    values, labels = cohort(2, offset=0)
    assert fitted_on(cohort(0, offset=0)).score(stretch * values, labels) == 1
    assert fitted_on(cohort(0), (stretch * values, labels)).score(*cohort(3)) > 0.9


def test_a_gene_that_one_cohort_lacks_does_not_spoil_the_fit():
    cohorts = [cohort(seed) for seed in range(3)]
    cohorts[0][0][:, :5] = np.nan
    assert fitted_on(*cohorts).score(*cohort(3)) > 0.95


def test_scores_are_calibrated_on_cohorts_that_were_left_out():
    """Each cohort is separable, but offsets this large put many new samples on the wrong side."""
    claimed, right = [], []
    for first in range(0, 60, 6):
        panel = fitted_on(*(cohort(first + seed, offset=5) for seed in range(6)))
        for values, labels in (cohort(100 + first + seed, offset=5) for seed in range(6)):
            claimed.append(panel.predict_proba(values).max(axis=1).mean())
            right.append(panel.score(values, labels))
    assert panel.model_.parameters["calibration"] == "cohorts"
    assert np.mean(right) < 0.9
    assert np.mean(claimed) == pytest.approx(np.mean(right), abs=0.07)


def test_other_learners_refuse_to_pool_cohorts():
    with pytest.raises(InputError, match="would pool the cohorts"):
        StatBicRM().fit(*cohort(0), cohorts=[0] * 20 + [1] * 20)


def test_genes_in_the_background_are_passed_over_but_not_those_that_one_class_lacks():
    rng, labels = np.random.default_rng(0), np.arange(40) % 2
    values = np.r_[[0] * 200, rng.uniform(3, 10, 200)] + np.abs(rng.normal(0, 0.3, (40, 400)))
    values[:, :10] += 1.2 * labels[:, None]
    values[:, 10] += 5 * labels
    assert [gene for gene in RulePanel().fit(values, labels).genes_ if gene < 200] == [10]


@pytest.fixture
def probed():
    """The best columns: three probes of one gene, one without a name, and one shared with another gene."""
    data = made_up(shift=1.5)
    data.values[:20, :5] += 3
    data.values[:, 1] += 1
    return replace(data, symbols=np.r_[["TWIN"] * 3, ["", "TWIN /// OTHER"], data.symbols[5:]].astype(object))


def test_it_reads_one_probe_a_gene_and_only_genes_with_names(probed):
    assert set(RulePanel().fit(probed.X, probed.y).genes_) & {"g0", "g1", "g2", "g3", "g4"} == {"g1"}
    for outcome in Classifier.named("panel").over(probed, make_folds(probed, 2, 1)):
        assert set(outcome.estimator.columns_) & set(range(5)) == {1}


def test_sites_of_methylation_need_no_name(probed):
    data = replace(probed, kind="methylation", symbols=np.r_[[""] * 5, probed.symbols[5:]].astype(object))
    assert set(RulePanel().fit(data.X, data.y).columns_) & set(range(5))


@pytest.mark.parametrize("sizes", [(20, 20), (12, 12, 12)])
@pytest.mark.parametrize("included", [[150], [0, 1, 2, 3, 4, 5], range(100, 106)])
def test_included_genes_are_read_within_the_budget(sizes, included):
    data = made_up(sizes)
    panel = RulePanel(6, include=[f"SYM{gene}" for gene in included]).fit(data.X, data.y)
    assert set(included) <= set(panel.columns_)
    assert len(panel.genes_) <= 6


def test_an_included_probe_stands_for_its_gene(probed):
    assert set(RulePanel(include=["g2", "g3"]).fit(probed.X, probed.y).columns_) & set(range(5)) == {2, 3}


def test_included_genes_stay_under_the_published_protocol():
    data = made_up()
    assert 150 in RulePanel(include=["SYM150"]).preselect(Samples.of(data.values, data), data.labels, None)[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"include": ["SYM1", "NOPE"]}, "names NOPE, which the data does not measure"),
        ({"include": ["SYM1", "SYM2", "SYM3"], "max_genes": 3}, "names 3 genes, and the rules read 2"),
        ({"sensitivity": 95}, "between 0 and 1"),
        ({"sensitivity": 0.9, "specificity": 0.9}, "Give one of them"),
        ({"sensitivity": 0.9, "case": "Z"}, "case is 'Z'"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    data = made_up()
    with pytest.raises(InputError, match=message):
        RulePanel(**settings).fit(data.X, data.y)


@pytest.mark.parametrize(
    ("sizes", "message"), [((9, 9, 9), "needs two classes"), ((1, 9), "two patients or more")]
)
def test_a_target_needs_two_classes_that_can_be_held_out(sizes, message):
    data = made_up(sizes)
    with pytest.raises(InputError, match=message):
        RulePanel(sensitivity=0.9).fit(data.X, data.y)


@pytest.mark.parametrize(
    ("target", "case", "guarded"),
    [("sensitivity", None, "A"), ("specificity", None, "B"), ("sensitivity", "B", "B")],
)
def test_a_target_is_met_on_new_samples(target, case, guarded):
    new, met, plain = made_up((200, 200), shift=0.8, seed=99), [], []
    for seed in range(15):
        data = made_up((30, 30), shift=0.8, seed=seed)
        panel, own = RulePanel(**{target: 0.95}, case=case).fit(data.X, data.y), new.X[new.y == guarded]
        met.append(np.mean(panel.predict(own) == guarded))
        plain.append(np.mean(panel.classes_[panel.predict_proba(own).argmax(axis=1)] == guarded))
    assert np.mean(plain) < 0.88
    assert 0.93 < np.mean(met) < 0.99


def test_a_threshold_is_saved_and_set_within_each_fold(tmp_path):
    data = made_up((40, 40), shift=0.7)
    panel = RulePanel(sensitivity=0.95).fit(data.X, data.y)
    panel.save(tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").model.parameters == panel.model_.parameters
    summary = Evaluation(data, repeats=2).summary(RulePanel(sensitivity=0.95))
    assert summary["sensitivity"] > 0.9 > 0.75 > summary["specificity"]


def test_calibration_changes_no_call():
    data, new = made_up((12, 12, 12), shift=1), made_up((100, 100, 100), shift=1, seed=1)
    calls = [RulePanel(calibrate=choice).fit(data.X, data.y).predict(new.X) for choice in (True, False)]
    assert (calls[0] == calls[1]).all()


def test_sizes_too_small_for_the_included_genes_are_left_out():
    classifier = Classifier.named("panel", {"include": ["SYM1", "SYM2", "SYM3"]})
    assert Evaluation(made_up(), repeats=1).accuracy_by_size(classifier, [2, 4])["setting"].tolist() == [4]
