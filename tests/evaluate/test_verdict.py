"""The verdict on sound studies and on misleading ones, from their values to the answer."""

import numpy as np
import pandas as pd
import pytest
from support import from_values, made_up

from rulomics import analyse
from rulomics.errors import InputError
from rulomics.evaluate.baselines import Clinical
from rulomics.evaluate.folds import make_folds
from rulomics.evaluate.summary import batch_table
from rulomics.result_files import ResultFiles, encoded
from rulomics.verdict import beats_chance, judge

QUICK = {"analyses": ["panel"], "cv": {"repeats": 1}, "permutations": {"panel": 19}, "comparators": []}
LABELS = np.repeat([0, 1], 20)
CLASSES = np.array(["a", "b"])[LABELS]
THREE_TO_ONE = np.repeat([0, 1, 0, 1], [15, 5, 5, 15])


def values(effect=0, site=0, seed=0):
    """Noise in which ten genes move with `effect`, and ten others with `site`."""
    found, signs = np.random.default_rng(seed).normal(8, 1, (40, 60)), np.tile([1, -1], 5)
    found[:, :10] += np.outer(effect * np.ones(40), signs)
    found[:, 10:20] += np.outer(site * np.ones(40), signs)
    return found


def run(data, **settings):
    return analyse(data, **QUICK | settings)


@pytest.fixture(scope="module")
def sound():
    """A real signal, with one wrong label, and a covariate that knows a little."""
    age = np.random.default_rng(1).normal(60, 10, 40).round() + 12 * LABELS
    age[3] = np.nan
    fields = {"age": age, "sex": ["f", "m"] * 20}
    effect = 2 * np.where(np.arange(40) == 5, 1, LABELS)
    data = from_values(values(effect), CLASSES, fields, covariates=["age", "sex"], case="b")
    other = from_values(values(2 * LABELS, seed=1), CLASSES, fields, name="other").take(
        columns=np.arange(59, -1, -1)
    )
    signatures = {"known": {"up": ["g0", "g2", "ABSENT1"], "down": ["g1"]}, "idle": {"up": ["g50"]}}
    return run(data, signatures=signatures, validate_on=[other], comparators=["lasso"])


def test_a_sound_study_is_supported_and_says_what_else_is_known(sound):
    verdict, summary = sound.verdict, sound.summary.set_index("method")
    assert verdict.level == "supported"
    assert verdict.figures["p_value"] == 0.05
    assert verdict.figures["sensitivity_low"] == pytest.approx(summary["sensitivity_low"]["panel"])
    for said in [
        "mislabelled: s5.",
        "goes with 'age'",
        "adds to them",
        "without ABSENT1",
        "cohort other",
    ]:
        assert said in str(verdict)
    worst = sound["cv/samples.tsv"].iloc[0]
    assert worst[["sample", "method", "truth", "share_right"]].tolist() == ["s5", "panel", "a", 0]


def test_covariates_and_signatures_run_on_the_panels_folds(sound):
    accuracy = sound.summary.set_index("method")["balanced_accuracy"]
    assert 0.55 < accuracy["clinical"] < 0.8 < 0.9 < accuracy["panel_clinical"]
    assert accuracy["signature_idle"] < 0.7 < 0.85 < accuracy["signature_known"]
    assert (sound["cv/predictions.tsv"].groupby("sample")["fold"].nunique() == 1).all()
    gain = sound["cv/gain.tsv"].set_index("method").loc["panel_clinical"]
    assert gain["balanced_accuracy_gain"] == pytest.approx(accuracy["panel_clinical"] - accuracy["clinical"])


def test_rivals_are_scored_on_the_validation_cohort_by_gene_and_not_by_place(sound):
    scored = sound["validation/summary.tsv"].set_index("method")["balanced_accuracy"]
    assert scored.index.tolist() == sound.summary["method"].tolist()
    assert (scored[["panel", "lasso", "panel_clinical", "signature_known"]] > 0.9).all()
    assert 0.6 < scored["clinical"] < 0.85


def test_a_panel_that_only_knows_the_covariate_gains_nothing():
    age = np.random.default_rng(1).normal(size=40) + 3 * LABELS
    results = run(from_values(values(age / 2), CLASSES, {"age": age}, covariates="age"))
    assert "is not shown to add" in str(results.verdict)


def test_a_signature_of_unknown_genes_is_refused():
    with pytest.raises(InputError, match="none of the genes of signature typo: GPB5"):
        run(made_up(), analyses=[], signatures={"typo": {"up": ["GPB5"]}})


def test_unmarked_replicates_do_not_pass_for_a_signal():
    rng, patients = np.random.default_rng(0), np.arange(36) // 3
    replicated = rng.normal(8, 1, (12, 200))[patients] + rng.normal(0, 0.1, (36, 200))
    classes = np.array(["a", "b"])[patients % 2]
    assert run(from_values(replicated, classes)).verdict.level == "chance"
    ungrouped = run(from_values(replicated, classes, group_from=None)).verdict
    assert ungrouped.level == "doubtful"
    assert "s0 = s1 = s2" in str(ungrouped)


@pytest.mark.parametrize(
    ("site", "effect", "levels", "said"),
    [
        (LABELS, 0, ["doubtful"], "wholly confounded with 'site'"),
        (THREE_TO_ONE, 0, ["doubtful", "chance"], "'site'"),
        (THREE_TO_ONE, 2, ["supported"], "partly confounded with 'site'"),
    ],
)
def test_a_batch_does_not_pass_for_a_signal(site, effect, levels, said):
    results = run(
        from_values(
            values(effect * LABELS, 4 * site), CLASSES, {"site": site}, covariates=["site"] * bool(effect)
        )
    )
    assert results.verdict.level in levels
    assert said in str(results.verdict)
    assert results["cv/permutation.tsv"]["shuffled_mean"].item() > 0.6


def test_within_batches_it_is_worth_nothing_to_know_the_batch():
    site = np.repeat([0, 1, 2, 0, 1], [15, 3, 2, 5, 15])
    data = from_values(values(), CLASSES, {"site": site})
    rows = {"protocol": "nested", "repeat": 1, "sample": data.samples, "truth": CLASSES, "score": 0.5}
    calls = {"by_site": np.array(["a", "b", "a"])[site], "by_class": CLASSES}
    table = batch_table(
        pd.concat(pd.DataFrame(rows | {"method": key, "predicted": calls[key]}) for key in calls), data
    )
    assert table["balanced_accuracy"].tolist() == pytest.approx([0.5, 1])
    assert table[["samples", "chance"]].iloc[0].tolist() == pytest.approx([38, 0.5])


def test_a_target_sensitivity_does_not_decide_the_level():
    data, other = (from_values(values(LABELS, seed=seed), CLASSES, name=f"lab{seed}") for seed in (0, 1))
    plain = run(data, validate_on=[other])
    aimed = run(data, validate_on=[other], panel={"sensitivity": 0.999})
    assert aimed.verdict.level == plain.verdict.level == "supported"
    assert aimed.verdict.reasons[1].partition(":")[2] == plain.verdict.reasons[1].partition(":")[2]
    assert aimed.verdict.reasons[3] == plain.verdict.reasons[2]
    assert aimed.verdict.figures["specificity"] < plain.verdict.figures["specificity"] - 0.1
    assert f"specificity {aimed.verdict.figures['specificity']:.0%}" in aimed.verdict.reasons[2]
    assert beats_chance(aimed)["panel"]
    assert "without its target" in aimed.report


def test_a_failed_validation_makes_it_doubtful():
    other = from_values(values(seed=1), CLASSES, name="other")
    verdict = run(from_values(values(3 * LABELS), CLASSES), validate_on=[other]).verdict
    assert verdict.level == "doubtful"
    assert "failed on the validation cohort other" in verdict.reasons[2]


@pytest.mark.parametrize(
    ("stretch", "said"),
    [(1, "failed on the validation cohort other"), (0.1, "could not be applied to other")],
)
def test_an_unlike_validation_cohort_is_scored_unless_its_scale_is_another(stretch, said):
    rng = np.random.default_rng(2)
    trained, other = rng.normal(8, 2, (2, 1, 600)) + rng.normal(0, 0.6, (2, 40, 600))
    trained[:, :60] += values(3 * LABELS) - 8
    verdict = run(
        from_values(trained, CLASSES), validate_on=from_values(stretch * other, CLASSES, name="other")
    ).verdict
    assert verdict.level == "doubtful"
    assert said in verdict.reasons[2]


def test_a_cohort_that_misses_through_its_cut_is_not_called_mislabelled():
    study = np.arange(40) % 4
    effect = 3 * np.where(np.arange(40) == 5, 1.3, LABELS) + 2.5 * (study == 0)
    results = run(from_values(values(effect), CLASSES, {"study": study}, cohort_from="study"))
    assert (results["cv/samples.tsv"]["share_right"] == 0).sum() > 3
    assert "on cohorts held out" in str(results.verdict)
    assert "mislabelled: s5." in str(results.verdict)


def judged(panel, p_value, shuffles=200, svm=0.5, sizes=(20, 20), cohorts=None):
    """The verdict on these balanced accuracies, each give or take 0.1."""

    def table(accuracies, **columns):
        ends = {"": 0, "_low": -0.1, "_high": 0.1}
        names = ("balanced_accuracy", "sensitivity", "specificity", "auc")
        return pd.DataFrame(
            columns | {name + end: np.add(accuracies, ends[end]) for name in names for end in ends}
        )

    tested = {"method": ["panel"], "p_value": p_value, "shuffles": shuffles, "shuffled_mean": 0.5}
    made = {
        "cv/summary.tsv": table([panel, svm], protocol="nested", method=["panel", "svm"]),
        "cv/permutation.tsv": pd.DataFrame(tested)[:shuffles],
        "cv/samples.tsv": pd.DataFrame(columns=["sample", "method", "share_right"]),
        "cv/gain.tsv": pd.DataFrame(columns=["method"]),
    }
    if cohorts:
        made["cv/cohorts.tsv"] = table(cohorts, cohort=list("xyz"), method="panel", left_out=True)
    files = {file: encoded(file, result) for file, result in made.items()}
    return judge(ResultFiles(files | {"data": made_up(sizes)}, {"learners": ["panel"], "signatures": {}}))


@pytest.mark.parametrize(
    ("evidence", "level", "said"),
    [
        ((0.8, 0.005), "supported", "can be told apart"),
        ((0.65, 0.005, 200, 0.89), "supported", "Clearly more accurate here: Linear SVM"),
        ((0.65, 0.2), "chance", "Nothing beats chance"),
        ((0.55, 0.3, 200, 0.85), "chance", "The linear SVM reaches 85%"),
        ((0.55, 0.005), "doubtful", "reaches down to guessing"),
        ((0.8, 0.75, 3), "chance", "p = 0.75"),
        ((0.8, 0.1, 9), "doubtful", "With 9 shuffles"),
        ((0.8, None, 0), "doubtful", "With 0 shuffles"),
        ((0.9, 0.11, 200, 0.5, (3, 3)), "doubtful", "only 3 independent samples"),
        ((0.8, 0.005, 200, 0.5, (20, 20), [0.9, 0.9, 0.55]), "supported", "1 of the 3 cohorts: z (55%)"),
        ((0.7, 0.005, 200, 0.5, (20, 20), [1, 0.55, 0.55]), "doubtful", "2 of the 3 cohorts"),
    ],
)
def test_the_level_follows_the_evidence(evidence, level, said):
    verdict = judged(*evidence)
    assert verdict.level == level
    assert said in str(verdict)


def test_a_method_that_the_shuffles_match_does_not_beat_chance():
    results = run(from_values(values(site=4 * LABELS), CLASSES, {"site": LABELS}))
    assert results.summary["balanced_accuracy_low"].item() > 0.5
    assert not beats_chance(results)["panel"]


def test_the_covariates_meet_panel_scores_that_were_held_out_so_noise_crowds_out_none():
    data = made_up(genes=300, shifted=0)
    fold = make_folds(data, repeats=1)[0]
    odds = Clinical.named("panel", {"calibrate": False})._held_out_log_odds(data, fold)[fold.train]
    assert np.mean(odds.argmax(axis=1) == data.labels[fold.train]) < 0.8
