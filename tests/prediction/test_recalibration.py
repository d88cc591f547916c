from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logit
from support import changed

from rulomics import InputError, load_model
from rulomics.methods import RULE_METHODS
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.recalibration import recalibrate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FOUR_A_CLASS = [0, 1, 2, 3, 20, 21, 22, 23]


def two_colour(data):
    """Compressed log ratios against a common reference."""
    return changed(data, values=0.2 * (data.values - data.values.mean(axis=0)), name="ratios")


@pytest.mark.parametrize("method", RULE_METHODS)
@pytest.mark.parametrize("only_its_genes", [False, True])
def test_four_samples_a_class_move_a_model_to_log_ratios(method, only_its_genes, cohort, freeze):
    frozen, new = freeze(cohort(), method), two_colour(cohort(1))
    new = new.take(columns=np.isin(new.genes, frozen.genes)) if only_its_genes else new
    moved = FrozenModel.from_json(frozen.recalibrate(new.take(FOUR_A_CLASS)).to_json())
    assert moved.genes.tolist() == frozen.genes.tolist()
    assert np.mean(moved.predict(new.X)["predicted"].to_numpy() == new.classes) >= 0.85
    (record,) = moved.recalibrations
    assert (record.dataset, record.samples) == ("ratios", {"A": 4, "B": 4})
    assert 0.12 < record.scale < 0.3


def test_the_reference_is_renewed(cohort, freeze):
    frozen, new = freeze(cohort()), cohort(1)
    elsewhere = changed(new, values=new.values + np.random.default_rng(1).normal(0, 5, 1200))
    assert (frozen.predict(elsewhere.X)["predicted"] == "").all()
    moved = frozen.recalibrate(elsewhere.take(FOUR_A_CLASS))
    assert moved.predict(elsewhere.X)["predicted"].tolist() == new.classes.tolist()
    assert (moved.predict(new.X)["predicted"] == "").all()


def test_the_accuracy_leaves_each_patient_out(cohort, freeze):
    frozen, new = freeze(cohort()), cohort(1)
    noisy = changed(new, values=new.values + np.random.default_rng(2).normal(0, 3, new.values.shape))
    known = changed(noisy.take(np.r_[:8, 20:28], np.isin(new.genes, frozen.genes)), groups=np.arange(16) // 2)
    right = dict.fromkeys("AB", 0)
    for patient in range(8):
        moved, own = (
            frozen.recalibrate(known.take(known.groups != patient)),
            known.take(known.groups == patient),
        )
        right[own.classes[0]] += np.sum(moved.model.scores(own.values).argmax(axis=1) == patient // 4)
    assert frozen.recalibrate(known).recalibrations[0].right == right != {"A": 8, "B": 8}


def test_three_classes_are_moved(cohort, freeze):
    frozen, new = freeze(cohort(sizes=(15, 15, 15))), two_colour(cohort(1, (20, 20, 20)))
    moved = frozen.recalibrate(new.take([*FOUR_A_CLASS, 40, 41, 42, 43]))
    assert np.mean(moved.predict(new.X)["predicted"].to_numpy() == new.classes) >= 0.95


def test_the_rules_of_genes_that_are_not_measured_are_removed(cohort, freeze):
    frozen, new = freeze(cohort()), cohort(1)
    absent, dropped = frozen.model.conditions.gene[-2:]
    with pytest.warns(UserWarning, match="their rules were removed"):
        moved = frozen.recalibrate(
            new.take(columns=new.genes != frozen.genes[absent]), drop=[frozen.genes[dropped]]
        )
    assert [rule.conditions[0].quantity for rule in moved.rules] == [
        rule.conditions[0].quantity for rule in frozen.rules[:-2]
    ]
    assert set(moved.recalibrations[0].dropped) == set(frozen.symbols[[absent, dropped]])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: changed(data, values=-data.values), "run backwards.*transform: ct"),
        (lambda data: data.take(np.r_[:21]), "fewer than two patients of B"),
        (lambda data: changed(data, classes=data.classes + "x"), "knows A, B, but made_up has Ax, Bx"),
        (lambda data: data.take(columns=np.r_[100:200]), "too few of the model's genes"),
    ],
)
def test_samples_that_cannot_serve_are_refused(spoil, message, cohort, freeze):
    with pytest.raises(InputError, match=message):
        freeze(cohort()).recalibrate(spoil(cohort(1)))


def test_a_version_1_model_becomes_version_2(cohort):
    old, new = load_model(Path(__file__).with_name("format_1") / "panel.json"), cohort(1)
    values = np.random.default_rng(0).normal(old.gene_statistics.mean + 3, 0.3, (40, 10))
    table = old.model.conditions
    values[:, table.gene] += np.where(new.labels[:, None] == old.model.labels, 1, -1)
    known = replace(new.take(columns=np.arange(10)), symbols=old.symbols)
    known = changed(
        known, values=values, genes=old.genes, classes=np.repeat(old.class_names, 20).astype(object)
    )
    moved = old.recalibrate(known)
    assert '"format_version": 2' in moved.to_json()
    assert moved.recalibrations[0].balanced_accuracy == 1


def test_a_samples_own_values_do_not_set_the_cuts_that_score_it(cohort, freeze):
    frozen, known = freeze(cohort()), cohort(1).take(FOUR_A_CLASS)
    others = frozen.recalibrate(known.take(np.arange(1, 8)))
    alone = others.model.scores(known.X[others.genes].to_numpy()[:1])[0, 0]
    assert logit(recalibrate(frozen, known)[1].table["score"][0]) == pytest.approx(logit(alone))
