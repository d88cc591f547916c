import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from support import MIRROR, ROOT, needs_mirror

from rulomics import InputError, read_dataset
from rulomics.evaluate.validation import score_sentence, shared_samples, validate
from rulomics.rules.predict import predict_source
from rulomics.tables import read_table


def write(data, folder, name, more=""):
    data.X.T.to_csv(folder / f"{name}.tsv", sep="\t")
    data.y.to_csv(folder / f"{name}.csv")
    (folder / f"{name}.yaml").write_text(
        f"matrix: {name}.tsv\nsamples: {name}.csv\nclass_from: class\n{more}"
    )
    return folder / f"{name}.yaml"


def test_training_samples_are_flagged_and_not_scored(cohort, freeze):
    training, new = cohort(), cohort(1, name="new")
    new.values[:3] = 1.3 * training.values[5:8] + 2
    new.classes[10:14] = "B"
    predictions, summary, notes = validate([freeze(training)], training, [new])
    assert predictions["in_training"].tolist() == [True] * 3 + [False] * 37
    scored = predictions[3:]
    assert summary["samples"][0] == 37
    assert (
        summary["balanced_accuracy"][0] == balanced_accuracy_score(scored["truth"], scored["predicted"]) < 1
    )
    assert summary["balanced_accuracy_low"][0] < summary["balanced_accuracy"][0]
    assert "3 of 40 samples are also in" in notes[0]


def test_an_accession_is_shared_with_its_patient_but_a_plain_id_is_not(cohort):
    training, new = cohort(), cohort(1, groups=(np.arange(40) // 2).astype(str).astype(object))
    training.samples[0] = new.samples[4] = "GSM12"
    assert np.flatnonzero(shared_samples(training, new)).tolist() == [4, 5]


def test_samples_of_very_distinct_classes_are_no_copies(cohort):
    training, new = cohort(), cohort(1)
    training.values[:20, :600] += 20
    new.values[:20, :600] += 20
    assert not shared_samples(training, new).any()


@needs_mirror
def test_golubs_training_set_is_recognised_in_its_raw_form(freeze):
    training, raw = read_dataset("golub"), read_dataset("leukaemia1", MIRROR)
    predictions, summary, _ = validate([freeze(training)], training, [raw])
    assert predictions["in_training"].tolist() == [False] * 34 + [True] * 38
    assert summary["balanced_accuracy"][0] > 0.85


def test_other_class_names_or_another_assay_are_errors(cohort, freeze):
    training, new = cohort(), cohort(1)
    with pytest.raises(InputError, match="leaves 'a', 'b' without a match"):
        validate([freeze(training)], training, [new.with_labels(classes=new.y.str.lower().to_numpy(object))])
    with pytest.raises(InputError, match="holds methylation"):
        validate([freeze(training)], training, [replace(new, kind="methylation")])


def test_a_model_whose_genes_are_missing_is_left_out_with_a_note(cohort, freeze):
    training = cohort()
    new = cohort(1, genes=training.genes + "x", symbols=training.symbols + "x")
    predictions, summary, notes = validate([freeze(training)], training, [new])
    assert (len(predictions), len(summary)) == (0, 0)
    assert "predicted" in predictions
    assert "too few of the model's genes" in notes[0]


def test_a_source_with_labels_is_scored(cohort, freeze, tmp_path):
    freeze(cohort()).save(tmp_path / "model.json")
    new = cohort(1)
    new.classes[0] = "B"
    new.X.assign(**{"class": new.y}).to_csv(tmp_path / "rows.csv")
    for source in (write(new, tmp_path, "new"), tmp_path / "rows.csv"):
        assert score_sentence(predict_source(tmp_path / "model.json", source)).endswith(" accuracy 97.5%.")
    assert score_sentence(predict_source(tmp_path / "model.json", tmp_path / "new.tsv")) == ""


def test_a_yaml_of_one_class_has_all_its_samples_predicted(cohort, freeze, tmp_path):
    freeze(cohort()).save(tmp_path / "model.json")
    new = cohort(1)
    new.classes[:20] = "case"
    found = predict_source(tmp_path / "model.json", write(new, tmp_path, "new", "classes: {A: case}"))
    assert found.table.equals(predict_source(tmp_path / "model.json", tmp_path / "new.tsv").table)
    assert score_sentence(found).startswith("On 20 samples, all A: accuracy 100.0%")


def test_a_covariate_coded_like_the_classes_is_not_scored(cohort, freeze, tmp_path):
    codes = np.repeat(["0", "1"], 20).astype(object)
    freeze(cohort(classes=codes, case="1")).save(tmp_path / "model.json")
    for column, truth in [("sex", [""] * 40), ("class", list(codes))]:
        cohort(1).X.assign(**{column: codes}).rename(columns=str.upper).to_csv(tmp_path / "rows.csv")
        assert predict_source(tmp_path / "model.json", tmp_path / "rows.csv").truth == truth


def test_the_workflow_validates_on_a_second_yaml(cohort, tmp_path):
    write(cohort(1, (8, 8, 8)), tmp_path, "second")
    first = write(
        cohort(0, (9, 9, 9)),
        tmp_path,
        "first",
        "analyses: [panel]\ncomparators: [svm]\nvalidate_on: [second.yaml]\n",
    )
    target = "results/first/validation/summary.tsv"
    options = ["--cores", "1", "--directory", tmp_path, "--config", f"datasets=[{first}]"]
    subprocess.run([sys.executable, "-m", "snakemake", target, *options], cwd=ROOT, check=True)
    summary = read_table(tmp_path / target)
    assert summary[["cohort", "method", "samples"]].to_numpy().tolist() == [
        ["second", "panel", 24],
        ["second", "svm", 24],
    ]
    assert summary["balanced_accuracy"].min() > 0.9
