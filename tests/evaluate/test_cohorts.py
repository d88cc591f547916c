"""Several cohorts: joining them, leaving each out, and the genes that classifiers may use."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score
from support import changed, from_values, made_up
from workflows import differing, pending, results, snakemake, write_dataset

from rulomics import InputError, RulePanel, analyse, join_cohorts, read_dataset
from rulomics.data.confounding import class_links
from rulomics.data.usable_genes import usable_genes
from rulomics.evaluate.across_cohorts import _half_width
from rulomics.evaluate.cross_validation import Classifier
from rulomics.evaluate.folds import make_folds, shuffled_folds
from rulomics.formats.gene_lists import read_gene_list
from rulomics.rules.predict import predict_source

QUICK = {"analyses": ["panel"], "permutations": {"panel": 20}, "comparators": [], "cv": {"repeats": 2}}
LEVELS = np.random.default_rng(9).normal(0, 2, 200)


def cohort(seed, sizes=(12, 12), shift=2.0):
    data = made_up(sizes, shift=shift, seed=seed)
    offsets = np.random.default_rng([seed, 1]).normal(0, 0.3, 200)
    return replace(data, name=f"lab{seed}", values=data.values + LEVELS + offsets)


def test_a_gene_is_its_highest_probe_in_each_sample_and_costs_are_named():
    first, second = cohort(1), cohort(2).take(columns=np.arange(2, 200))
    symbols = first.symbols.copy()
    symbols[[6, 7, 8]] = "SYM5", "", "SYM8 /// SYM9"
    data = join_cohorts([replace(first, symbols=symbols), second])
    assert set(second.symbols) - set(data.genes) == {"SYM6", "SYM7", "SYM8"}
    assert np.array_equal(data.X["SYM5"], np.r_[first.values[:, 5:7].max(axis=1), second.values[:, 3]])
    assert "lab2 has" in data.notes[2] and "lacks 2 genes: SYM0, SYM1" in data.notes[2]
    assert data.samples[0] == "lab1:s0" and data.groups is None and not data.warnings


def test_each_cohort_is_left_out_and_shuffled_on_its_own():
    data = join_cohorts([cohort(1), cohort(2, (5, 15)), cohort(3, (9,))])
    folds = make_folds(data)
    assert [set(data.cohorts[fold.test]) for fold in folds] == [{0}, {1}, {2}]
    assert all(
        len(fold.train) + len(fold.test) == 53 and data.cohorts[fold.test[0]] not in data.cohorts[fold.train]
        for fold in folds
    )
    for fold in shuffled_folds(data, 4, 5):
        assert sorted(fold.labels[fold.test]) == sorted(data.labels[fold.test])


def test_the_only_cohort_with_both_classes_is_split_and_says_so():
    results = analyse(join_cohorts([cohort(1), cohort(3, (9,))]), **QUICK)
    table = results["cv/cohorts.tsv"].set_index("cohort")
    assert table["left_out"].to_dict() == {"lab1": False, "lab3": True}
    assert np.isnan(table["balanced_accuracy"]["lab3"]) and table["accuracy"]["lab3"] > 0.7


def test_the_headline_is_the_mean_over_cohorts_and_pooled_methods_are_left_out():
    data = join_cohorts([cohort(1, shift=0.8), cohort(2, (6, 40), 0.8), cohort(3, (20, 5), 0.8)])
    results = analyse(data, **QUICK | {"analyses": ["panel", "statbicrm", "dqb"]})
    by_cohort = results["cv/predictions.tsv"].groupby("fold")
    recalls = [recall_score(rows["truth"], rows["predicted"], average="macro") for _, rows in by_cohort]
    areas = [roc_auc_score(rows["truth"] == data.case, rows["score"]) for _, rows in by_cohort]
    (row,) = results.summary.itertuples()
    assert (row.balanced_accuracy, row.auc) == pytest.approx((np.mean(recalls), np.mean(areas)))
    assert results["cv/cohorts.tsv"]["balanced_accuracy"].tolist() == pytest.approx(recalls)
    assert results["cv/permutation.tsv"]["balanced_accuracy"].item() == pytest.approx(row.balanced_accuracy)
    assert "StatBicRM and DQB" in results.report


def test_a_cohorts_offset_is_no_signal():
    parts = [cohort(seed, sizes, shift=0) for seed, sizes in enumerate([(25, 5), (5, 25), (24, 6), (6, 24)])]
    parts[::2] = [replace(part, values=part.values + 2 * (np.arange(200) < 20)) for part in parts[::2]]
    assert analyse(join_cohorts(parts), **QUICK).verdict.level == "chance"


@pytest.mark.parametrize("cohorts", [2, 4, 8])
@pytest.mark.parametrize("spread", [0, 0.08])
def test_the_interval_holds_the_mean_of_all_possible_cohorts(cohorts, spread):
    rng = np.random.default_rng(cohorts)
    errors = rng.uniform(0.03, 0.09, (150, cohorts))
    figures = rng.normal(0, np.hypot(errors, spread))
    reaches = np.array(list(map(_half_width, figures, errors)))
    assert np.mean(abs(figures.mean(axis=1)) <= reaches) >= 0.9
    assert reaches.mean() < 0.3 / np.sqrt(cohorts)


@pytest.mark.parametrize(("ids", "are_linked"), [("NA{}", True), ("P{}", False)])
def test_a_patient_of_two_cohorts_never_trains_for_itself(ids, are_linked):
    def with_patients(data, start):
        numbers = np.arange(24) + start + 12000 * are_linked
        return replace(data, sheet=data.sheet.assign(donor=[ids.format(number) for number in numbers]))

    data = join_cohorts([with_patients(cohort(1), 0), with_patients(cohort(2), 20), cohort(3)])
    assert len(make_folds(data)[0].train) == (44 if are_linked else 48)


def test_a_sample_that_two_studies_published_is_found_by_its_values():
    first, second = cohort(1), cohort(2)
    second.values[0] = first.values[3] - first.values.mean(axis=0) + second.values.mean(axis=0)
    data = join_cohorts([first, second])
    assert data.patients[3] == data.patients[24] and len(set(data.patients)) == 47


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (changed(cohort(2, (9,)), classes=["a_"] * 9), "no cohort holds 'a_' beside"),
        (replace(cohort(2), symbols=np.full(200, "", object)), "share 0 genes"),
        (replace(cohort(2), kind="methylation"), "kind of values"),
    ],
)
def test_cohorts_that_cannot_be_joined_say_why(second, message):
    with pytest.raises(InputError, match=message):
        join_cohorts([cohort(1), second])


def test_every_classifier_keeps_to_the_usable_genes():
    only, other = [f"SYM{at}" for at in range(5, 60)], cohort(2).take(columns=np.arange(200) != 12)
    settings = {"genes": {"only": only, "exclude": ["g11"]}, "validate_on": [other]}
    results = analyse(
        cohort(1),
        **QUICK
        | settings
        | {"analyses": ["panel", "statbicrm"], "permutations": {"panel": 0, "statbicrm": 0}},
    )
    used = {
        *results["cv/chosen.tsv"]["gene"],
        *(gene for model in results.models.values() for gene in model.genes),
    }
    assert {"g5", "g10"} <= used <= {f"g{at}" for at in range(5, 60)} - {"g11", "g12"}
    assert len(results.genes) == 200


def test_a_validation_cohorts_values_and_labels_stay_unseen():
    other = cohort(2)
    spoilt = changed(other, values=other.values[::-1] + 1, classes=other.classes[np.r_[6:24, 0:6]])
    first, second = (analyse(cohort(1), **QUICK, validate_on=[one]) for one in (other, spoilt))
    assert first.content("panel/model.json") == second.content("panel/model.json")
    pd.testing.assert_frame_equal(first.summary, second.summary)


def test_too_few_usable_genes_name_the_cause():
    with pytest.raises(InputError, match=r"not in the data \(2\): TP53, EGFR"):
        usable_genes(cohort(1), only=["TP53", "EGFR"])


@pytest.mark.parametrize("text", ["A\nB\n", "\ufeffA\r\n\r\nB", '# mine\n"A", "B"', "A;B;", "A\tB\nA"])
def test_a_gene_list_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "genes.txt").write_text(text, encoding="utf-8")
    assert read_gene_list(tmp_path / "genes.txt") == ["A", "B"]


@pytest.fixture
def study(tmp_path):
    """Logs by symbol, counts by old name, and a cohort of one class."""
    names = ["CXCL8", "TP53", "GBP5", "KLF2", "DUSP3", "ESR1", "EGFR", "MYC", "KRAS", "ACTB", "GAPDH", "CD4"]
    logs, counts, alone = (
        replace(made_up(sizes, 12, 3, seed=seed), genes=np.array(names, dtype=object))
        for seed, sizes in enumerate([(10, 10), (10, 10), (6,)])
    )
    counts = replace(
        counts, values=np.round(2**counts.values), genes=np.array(["IL8", *names[1:]], dtype=object)
    )
    write_dataset(tmp_path, logs, "logs")
    write_dataset(tmp_path / "lab", counts, "counts", transform="log_cpm")
    write_dataset(tmp_path, alone, "alone")
    (tmp_path / "assay.txt").write_text("\n".join(names[:8]))
    (tmp_path / "study.yaml").write_text(
        "cohorts: [logs.yaml, lab/counts.yaml, alone.yaml]\ngenes: {only: assay.txt}\n"
        "analyses: [panel]\ncomparators: []\npermutations: {panel: 5}\n"
    )
    return tmp_path / "study.yaml"


def test_a_study_of_yaml_files_runs_and_follows_its_cohorts_files(study):
    folder = study.parent
    snakemake(folder, [study], "results/study/report.html")
    found = analyse(study, mirror=folder)
    found.save(folder / "python/results/study")
    assert differing(results(folder), results(folder / "python")) == []
    assert "CXCL8" in found.data.genes and found.data.cohort_names == ["alone", "counts", "logs"]
    (folder / "lab/counts.csv").write_text((folder / "lab/counts.csv").read_text().replace(",A", ",B", 1))
    assert "study/read" in pending(folder, [study])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cohorts: [logs.yaml, alone.yaml]\nclass_from: class", "belongs in each cohort's own YAML"),
        ("cohorts: [logs.yaml, study.yaml]", "not one cohort"),
        ("cohorts: [logs.yaml, absent.yaml]", r"study\.yaml: .*absent\.yaml is no YAML file"),
    ],
)
def test_a_faulty_list_of_cohorts_is_explained(study, text, message):
    study.write_text(text)
    with pytest.raises(InputError, match=message):
        read_dataset(study)


def test_a_cohorts_own_mix_of_classes_confounds_none_of_its_fields():
    def with_fields(data, age, batches):
        return replace(
            data, sheet=data.sheet.assign(age=age + np.arange(30) % 5, patient=np.arange(30))
        ).with_labels(batches=batches)

    mixed, by_class = np.arange(30) % 2, np.arange(30) < 12
    young, old = with_fields(cohort(1, (26, 4)), 20, mixed), with_fields(cohort(2, (4, 26)), 60, mixed)
    data = join_cohorts([young, old])
    assert not data.warnings and not any(link.follows for link in class_links(data))
    data = join_cohorts([young, old, with_fields(cohort(3, (12, 18)), 40, by_class)])
    assert [link.field for link in class_links(data) if link.follows] == ["batch"]


@pytest.mark.parametrize("form", ["repeated rows", "wider logs", "counts", "logged counts", "rounded"])
def test_a_raw_cohort_is_predicted_as_when_it_is_left_out(tmp_path, form):
    levels = np.random.default_rng(0).normal(0, 2, 1200)
    symbols = [symbol for symbol in pd.unique(read_dataset("golub").symbols) if symbol.isalnum()][:1200]

    def table(seed):
        data = made_up((8, 8), 1200, 3, seed=seed)
        return pd.DataFrame((data.values + levels).T, symbols, [f"{seed}{name}" for name in data.samples])

    new = table(3)
    tables = {"array": table(1), "compressed": table(2) * 0.6}
    tables["new"] = {
        "repeated rows": pd.concat([new.apply(np.flipud, axis=1, result_type="broadcast") - 2, new]),
        "wider logs": new * 1.25,
        "counts": np.round(2**new) + 1,
        "logged counts": np.log2(np.round(2 ** (new - 4)) + 1),
        "rounded": np.log2(np.round(2 ** (new + 2)) + 1),  # bright intensities, without zeros
    }[form]
    classes = ["A"] * 8 + ["B"] * 8
    for name, values in tables.items():
        values.to_csv(tmp_path / f"{name}.csv", index_label="gene")
        pd.Series(classes, values.columns, name="class").to_csv(
            tmp_path / f"{name}.txt", index_label="sample"
        )
    data = join_cohorts(
        read_dataset(matrix=tmp_path / f"{name}.csv", samples=tmp_path / f"{name}.txt", class_from="class")
        for name in tables
    )
    train, test = data.take(np.arange(32)), data.take(np.arange(32, 48))
    panel = RulePanel().fit(train.X, train.y, cohorts=train.cohorts)
    panel.save(tmp_path / "model.json")
    found = predict_source(tmp_path / "model.json", tmp_path / "new.csv").table
    expected = panel.predict_proba(test.X)[:, data.case_label]
    assert np.ptp(expected) > 0.3 and found["score"].to_numpy() == pytest.approx(expected, abs=1e-9)
    assert not found["qc"].str.contains("natural log").any()


def test_a_merged_matrix_keeps_the_genes_that_every_cohort_measures():
    data = cohort(1)
    data.values[::2, :3] = data.values[1::2, 2:4] = data.values[0, 9] = np.nan
    merged = from_values(data.values, data.classes, {"study": ["x", "y"] * 12}, cohort_from="study")
    assert len(merged.genes) == 196 and any("x lacks 3, y lacks 2" in note for note in merged.notes)


def test_the_gain_on_covariates_is_the_difference_of_the_means_over_cohorts():
    parts = [cohort(seed, sizes) for seed, sizes in enumerate([(25, 5), (5, 25), (24, 6), (6, 24)])]
    ages = [np.arange(30) % 5 + 30 * (seed % 2) for seed in range(4)]
    parts = [replace(part, sheet=part.sheet.assign(age=age)) for part, age in zip(parts, ages, strict=True)]
    results = analyse(join_cohorts(parts, covariates=["age"]), **QUICK | {"permutations": {"panel": 0}})
    means = results.summary.set_index("method")["balanced_accuracy"]
    gain = results["cv/gain.tsv"].set_index("method").loc["panel"]
    assert gain["balanced_accuracy_gain"] == pytest.approx(means["panel"] - means["clinical"])
    assert 0.05 < gain["balanced_accuracy_gain"] - gain["balanced_accuracy_gain_low"] < 0.25


@pytest.mark.parametrize("method", ["panel", "svm"])
def test_the_published_protocol_selects_genes_within_cohorts(method):
    first, second = cohort(1, (27, 3), 1.8), cohort(2, (3, 27), 1.8)
    first.values[:, 20:110] += 8
    second.values[:, 110:] += 8
    data = join_cohorts([first, second])
    classifier = Classifier.named(method, {"genes": 20} if method == "svm" else {})
    table = classifier.predictions(data, {"published": make_folds(data)})
    assert all(
        roc_auc_score(rows["truth"] == data.case, rows["score"]) > 0.9 for _, rows in table.groupby("fold")
    )
