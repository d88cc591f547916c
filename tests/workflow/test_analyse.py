"""A study from Python."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from support import made_up
from workflows import differing, results, snakemake, write_dataset

from rulomics import Evaluation, InputError, analyse, load_model
from rulomics.workflow.results_folder import start_afresh

QUICK = {"analyses": ["panel"], "cv": {"repeats": 2}, "permutations": {"panel": 20}, "comparators": []}


@pytest.fixture(scope="module")
def found():
    return analyse(made_up(), **QUICK)


def test_the_workflow_and_analyse_write_the_same_files(tmp_path):
    write_dataset(tmp_path, made_up(seed=1), "other")
    config = write_dataset(tmp_path, made_up(), validate_on=["other.yaml"], cv={"repeats": 2, "jobs": 2})
    snakemake(tmp_path / "workflow", [config], "results/mine/report.html", mirror=tmp_path)
    analyse(config, mirror=tmp_path).save(tmp_path / "python/results/mine")
    scheduled = {
        name: content for name, content in results(tmp_path / "workflow").items() if "/mine/" in name
    }
    assert "results/mine/validation/summary.tsv" in scheduled
    assert differing(scheduled, results(tmp_path / "python")) == []


def test_results_hold_the_verdict_tables_and_models(found):
    assert found.verdict.level == "supported"
    assert found.summary["method"].tolist() == ["panel"]
    assert len(found.genes) == len(found.data.genes)
    assert "<iframe" in found._repr_html_()


def test_without_analyses_there_are_only_the_genes():
    alone = analyse(made_up(), analyses=[])
    assert (alone.verdict, alone.summary, alone.models) == (None, None, {})
    assert (alone.genes["q_value"] < 0.05).any()


def test_saving_replaces_earlier_results_and_nothing_else(found, tmp_path):
    found.save(tmp_path)
    assert load_model(tmp_path / "panel/model.json").rules == found.models["panel"].rules
    (tmp_path / "panel/mine.txt").write_text("kept")
    analyse(made_up(), analyses=[]).save(tmp_path)
    assert [file.name for file in (tmp_path / "panel").iterdir()] == ["mine.txt"]


def test_a_folder_of_the_workflows_is_not_saved_over(found, tmp_path):
    start_afresh(tmp_path / "mine", Path(__file__))
    with pytest.raises(InputError, match="rulomics run"):
        found.save(tmp_path / "mine")


def test_a_users_file_with_the_name_of_a_result_is_not_replaced(found, tmp_path):
    (tmp_path / "genes.tsv").write_text("mine")
    with pytest.raises(InputError, match=r"genes\.tsv"):
        found.save(tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cv": {"repeat": 2}}, "repeats"),
        ({"class_from": "x"}, "read_dataset"),
        ({"comparators": [3]}, "scikit"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        analyse(made_up(), **QUICK | settings)


@pytest.mark.parametrize("estimator", [LogisticRegression(), make_pipeline(StandardScaler(), LinearSVC())])
def test_any_classifier_gives_what_scikit_learn_gives_on_the_same_folds(estimator):
    data = made_up(shift=0.4).with_labels(groups=(np.arange(40) // 2).astype(str))
    evaluation = Evaluation(data, repeats=1)
    splits = [(fold.train, fold.test) for fold in evaluation.splits]
    predicted = evaluation.predictions(estimator).set_index("sample")["predicted"]
    assert (
        predicted[data.samples].tolist() == cross_val_predict(estimator, data.X, data.y, cv=splits).tolist()
    )


def test_an_estimator_is_a_comparator_under_its_name():
    settings = QUICK | {"comparators": [("logistic", LogisticRegression()), "svm"]}
    assert analyse(made_up(), **settings).summary["method"].tolist() == ["panel", "logistic", "svm"]
