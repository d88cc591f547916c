"""Whole runs on real data."""

import json

import pytest
from support import MIRROR, needs_mirror, needs_weka
from workflows import pending, snakemake

from rulomics.methods import RULE_METHODS, WEKA_LEARNERS
from rulomics.stats.selection import TESTS
from rulomics.tables import read_table

COLUMNS = {
    "genes.tsv": [
        "gene",
        "symbol",
        "log_fold_change",
        "normal",
        *(f"p_{test}" for test in TESTS),
        "selected",
    ],
    **{f"{method}/rules.tsv": ["rank", "class", "rule", "support", "confidence"] for method in RULE_METHODS},
    "cv/predictions.tsv": ["protocol", "method", "repeat", "fold", "sample", "truth", "predicted", "score"],
    "cv/summary.tsv": ["protocol", "method", "balanced_accuracy", "accuracy", "mcc"],
    "unified/genes.tsv": ["gene", "p_value", "q_value", "selected"],
    "network/edges.tsv": ["alpha", "source", "target", "sign"],
    "enrichment/terms.tsv": ["list", "term", "q_value"],
}


@pytest.fixture(scope="module")
def default_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    snakemake(folder, [])
    return folder


@pytest.mark.parametrize("file", COLUMNS)
def test_the_default_run_writes_the_documented_tables(default_run, file):
    table = read_table(default_run / "results/golub" / file)
    assert len(table) and set(COLUMNS[file]) <= set(table.columns)


def test_the_default_run_tells_the_leukaemias_apart(default_run):
    golub = default_run / "results/golub"
    summary = read_table(golub / "cv/summary.tsv").set_index("method")
    assert set(summary["protocol"]) == {"nested"}
    assert (summary.loc[[*RULE_METHODS, "svm", "forest"], "balanced_accuracy"] > 0.85).all()
    assert (read_table(golub / "cv/permutation.tsv")["p_value"] < 0.05).all()
    assert len(json.loads((golub / "panel/model.json").read_bytes())["genes"]) <= 10
    assert "can be told apart" in (default_run / "results/report.html").read_text()


def test_all_methods_are_tested_on_the_same_folds(default_run):
    predictions = read_table(default_run / "results/golub/cv/predictions.tsv")
    folds = predictions.pivot(index=["repeat", "sample"], columns="method", values="fold")
    assert len(folds) == 380 and folds.notna().all(axis=None) and (folds.nunique(axis=1) == 1).all()


def test_a_second_run_has_nothing_to_do(default_run):
    assert pending(default_run, []) == set()


@needs_mirror
@needs_weka
def test_statbicrm_beats_every_weka_learner_on_gse10245(tmp_path):
    (tmp_path / "run.yaml").write_text("{analyses: [statbicrm], comparators: [weka], cv: {repeats: 3}}")
    target = "results/gse10245/cv/summary.tsv"
    snakemake(tmp_path, ["gse10245"], target, "--configfile", tmp_path / "run.yaml", mirror=MIRROR)
    accuracy = read_table(tmp_path / target).pivot(index="method", columns="protocol", values="accuracy")
    assert list(accuracy) == ["nested", "published"]
    assert (accuracy.loc["statbicrm"] > accuracy.loc[[f"weka_{name}" for name in WEKA_LEARNERS]].max()).all()
