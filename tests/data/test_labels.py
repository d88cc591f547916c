"""Joining the sheet, and each sample's class and patient."""

import numpy as np
import pytest

from rulomics.errors import InputError
from rulomics.reading.read import read_dataset

SHEETS = {
    "reversed": lambda rows: [rows[0], *rows[:0:-1]],
    "ids last": lambda rows: [row[::-1] for row in rows],
    "title": lambda rows: [["Study 7", "final"], *rows],
    "other letter case": lambda rows: [
        ["SAMPLE", "Class "],
        *([id.lower(), label] for id, label in rows[1:]),
    ],
    "spaces": lambda rows: [[f" {cell}\u00a0" for cell in row] for row in rows],
    "r table": lambda rows: [["class", "age"], *([*row, "50"] for row in rows[1:])],
    "line break in a note": lambda rows: [[*rows[0], "note"], [*rows[1], '"two\nlines"'], *rows[2:]],
}


@pytest.mark.parametrize("form", SHEETS)
def test_every_form_of_sheet_gives_the_same_data(study, form):
    study.check(study.read(sheet=SHEETS[form](study.sheet())))


def test_row_numbers_are_not_taken_for_numeric_ids(study):
    study.samples = [str(number) for number in range(10, 0, -1)]
    study.check(study.read(sheet=[[str(at or "row"), *row] for at, row in enumerate(study.sheet())]))


def test_unmatched_samples_stop_unless_dropping_is_asked_for(study):
    sheet = study.sheet()
    sheet[3][0] = "Q"
    with pytest.raises(InputError, match=r"only in matrix.txt: S3\. Samples only in sheet.txt: Q\."):
        study.read(sheet=sheet)
    data = study.read(sheet=sheet, drop_unmatched=True)
    np.testing.assert_array_equal(data.values, np.delete(study.values, 2, axis=0))
    assert list(data.classes) == study.classes[:2] + study.classes[3:]
    assert "S3" in data.warnings[0]


@pytest.mark.parametrize(("in_matrix", "in_sheet"), [("X1.A", "1-A"), ("001", "1"), ("7", "7.0")])
def test_near_ids_are_shown_and_not_joined(study, in_matrix, in_sheet):
    rows, sheet = study.rows(), study.sheet()
    rows[0][1], sheet[1][0] = in_matrix, in_sheet
    with pytest.raises(InputError, match=f"Nearly the same: '{in_matrix}' and '{in_sheet}'"):
        study.read(rows, sheet)


def test_a_sample_listed_twice_stops(study):
    with pytest.raises(InputError, match="lists S1 more than once"):
        study.read(sheet=[*study.sheet(), ["S1", "normal"]])


@pytest.mark.parametrize(
    "pair", [("NA", "None"), ("1", "0"), ("yes", "no"), ("001", "1"), ("CR/PR", "a<b"), ("ER+", "ER-")]
)
def test_labels_stay_text_in_the_sheet_and_the_yaml(study, pair):
    study.classes = list(pair) * 5
    study.check(study.read())
    first, second = pair
    config = f"""
        matrix: matrix.txt
        samples: sheet.txt
        class_from: class
        classes: {{{first}: {first}, {second}: [{second}]}}
        case: {second}
        expect: {{{first}: 5, {second}: 5}}
    """
    data = read_dataset(study.write("typed.yaml", config))
    study.check(data)
    assert data.case == second


@pytest.mark.parametrize("settings", [{}, {"classes": {"tumour": "tumour", "normal": "normal"}}])
def test_another_letter_case_is_the_same_class_with_a_warning(study, settings):
    sheet = study.sheet()
    sheet[1][1] = "Tumour "
    data = study.read(sheet=sheet, **settings)
    study.check(data)
    assert "'Tumour' is taken" in data.warnings[0]


@pytest.mark.parametrize("word", ["NA", "#N/A", "NaN", "unknown", "-", "[Not Available]"])
def test_a_missing_value_is_no_third_class_and_no_patient(study, word):
    study.classes[:2] = [word] * 2
    data = study.read(sheet=study.sheet(patient=[*"112233", *[word] * 4]), group_from="patient")
    assert list(data.classes) == study.classes[2:]
    assert list(data.groups) == [*"2233", *study.samples[6:]]
    assert f"{word!r} (2)" in data.warnings[0]
    assert word in study.read(classes={name: name for name in study.classes}).class_names


@pytest.mark.parametrize("word", ["NA", "Unknown", "-"])
def test_a_missing_value_is_never_the_case(study, word):
    study.classes = [word] * 3 + ["normal"] * 7
    data = study.read()
    assert data.case == "normal" and f"{word!r} counts as a class" in data.warnings[0]


def test_a_minus_among_pluses_is_a_class(study):
    study.classes = ["-"] * 2 + ["+"] * 5 + ["++"] * 3
    data = study.read()
    study.check(data)
    assert data.case == "++"


def test_keep_and_exclude_choose_the_samples(study):
    sheet = study.sheet(tissue=["skin"] * 2 + ["Cornea"] * 4 + ["limbus"] * 4)
    sheet[10][0] = "gone"
    keys = {"keep": {"tissue": ["cornea", "limbus"]}, "exclude": ["s3", "S10", "gone"]}
    data = study.read(sheet=sheet, **keys)
    assert list(data.samples) == study.samples[3:9]
    np.testing.assert_array_equal(data.values, study.values[3:9])
    assert "`exclude` (2): S10, S3." in data.notes[2] and "`keep` (2): S1, S2." in data.notes[3]
    with pytest.raises(InputError, match=r"names S-3, but no sample has that id\. Did you mean 'S3'"):
        study.read(exclude=["S-3"])
    with pytest.raises(InputError, match=r"no sample matches 'tumor' in 'class'\. Correct `keep`"):
        study.read(keep={"class": "tumor"})


@pytest.mark.parametrize(("separator", "length"), [("-", 12), (".", 12), ("-", 15)])
def test_a_sheet_of_patients_labels_their_barcodes(study, separator, length):
    study.samples = [f"TCGA-ZZ-900{at}-01A-11R-A00Z-07".replace("-", separator) for at in range(10)]
    sheet = [[row[0].replace(".", "-")[:length], row[1]] for row in study.sheet()]
    study.check(study.read(sheet=[sheet[0], *sheet[:0:-1]]))


def test_normal_tissue_does_not_get_its_patients_class(study):
    study.samples = [f"TCGA-ZZ-900{at % 8}-{'01' if at < 8 else '11'}A" for at in range(10)]
    sheet = [["patient", "class"], *([f"TCGA-ZZ-900{at}", "AB"[at % 2]] for at in range(8))]
    with pytest.raises(InputError, match="normal tissue would get its tumour's class"):
        study.read(sheet=sheet)
    assert list(study.read(sheet=sheet, keep={"sample_type": "primary tumour"}).classes) == list("AB" * 4)
    data = study.read(sheet=sheet, class_from="sample_type")
    assert list(data.classes[7:9]) == ["primary tumour", "normal tissue"] and data.groups[0] == data.groups[8]


def test_ids_that_begin_the_others_are_shown_without_advice_to_drop_them(study):
    sheet = [study.sheet()[0], *([f"{sample}_L001_R1", label] for sample, label in study.sheet()[1:])]
    with pytest.raises(InputError, match=r"as 'S1' is of 'S1_L001_R1'\. No id is in both"):
        study.read(sheet=sheet, drop_unmatched=True)


def test_listing_both_letter_cases_keeps_them_apart(study):
    study.classes = ["AA", "aa"] * 5
    study.check(study.read(classes={"AA": "AA", "aa": "aa"}))


def test_blank_and_other_labels_are_left_out_and_listed(study):
    study.classes[:2] = ["", "other"]
    data = study.read(classes={"T": {"pattern": "^TUM"}, "N": "normal"})
    assert list(data.classes) == ["T", "N"] * 4
    np.testing.assert_array_equal(data.values, study.values[2:])
    assert "blank (1): S1." in data.warnings[0]
    assert "'other' (1)" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"class_from": "type"}, r"no field is named 'type'(?s:.*)class: 'tumour' \(5\), 'normal' \(5\)"),
        ({"classes": {"A": {"pattern": "m"}, "B": "normal"}}, r"S2 \('normal'\) matches both 'A' and 'B'"),
        ({"classes": {"A": ["tumour", "tumor"], "B": "normal"}}, "no sample matches 'tumor'"),
        ({"expect": {"tumour": 6, "normal": 4}}, r"`expect` says 'tumour' \(6\)(?s:.*)sample: 'S1'"),
        ({"case": "cancer"}, "`case` is 'cancer'"),
        ({"group_from": "class"}, "come from one patient"),
        ({"group_from": "sample", "group_pattern": "Z"}, "does not match 'S1'"),
    ],
)
def test_wrong_settings_say_what_there_is(study, settings, message):
    with pytest.raises(InputError, match=f"study.yaml: .*{message}"):
        study.read(**settings)


def test_tiny_classes(study):
    study.classes = ["a"] * 10
    with pytest.raises(InputError, match="two classes are needed"):
        study.read()
    study.classes[0] = "b"
    with pytest.raises(InputError, match="only one sample is 'b'"):
        study.read()
    study.classes[1] = "b"
    data = study.read()
    assert "few samples in 'b' (2)" in data.warnings[0]
    assert "80% accurate" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("large", "small", "case"), [("AC", "SCC", "SCC"), ("tumour", "non-tumour", "tumour"), ("1", "0", "1")]
)
def test_the_default_case_is_the_smallest_class_that_is_no_control(study, large, small, case):
    study.classes = [large] * 6 + [small] * 4
    assert study.read().case == case


def test_patients_come_from_a_field_or_part_of_one(study):
    biopsies = [f"p{at // 2}-{'ab'[at % 2]}" for at in range(8)] + ["", ""]
    data = study.read(sheet=study.sheet(biopsy=biopsies), group_from="Biopsy", group_pattern=r"(\w+)-")
    assert list(data.groups) == ["p0", "p0", "p1", "p1", "p2", "p2", "p3", "p3", "S9", "S10"]
    assert data.fields["biopsy"] == biopsies


def test_a_patient_column_is_used_without_being_named(study):
    sheet = study.sheet(Patient_ID=list("1122334455"))
    assert list(study.read(sheet=sheet).groups) == list("1122334455")
    assert study.read(sheet=sheet, group_from=None).groups is None
    assert study.read(sheet=study.sheet(patient=["yes", "no"] * 5)).groups is None


def test_a_patient_column_of_yes_and_no_names_no_patients(study):
    assert study.read(sheet=study.sheet(patient=["yes"] * 5 + ["no"] * 5)).groups is None


def test_ids_that_differ_in_their_class_letter_are_one_patient(study):
    study.samples = [f"P{patient}-{letter}" for patient in range(5) for letter in "TN"]
    assert list(study.read().groups) == [sample[:2] for sample in study.samples]
    assert study.read(group_from=None).groups is None
    study.classes.sort()  # now the letters are wells or replicates
    assert study.read().groups is None


def test_copies_of_a_sample_share_a_group(study):
    study.genes = [f"g{at}" for at in range(30)]
    study.values = np.random.default_rng(1).normal(size=(10, 30))
    assert study.read().groups is None
    study.values[4] = study.values[0]
    data = study.read()
    assert list(data.groups) == [*study.samples[:4], "S1", *study.samples[5:]]
    assert "S1 = S5 have identical values" in data.warnings[0]


def test_a_sample_with_no_values_is_left_out(study):
    study.values[0] = np.nan
    data = study.read()
    assert list(data.samples) == study.samples[1:]
    assert "no values (1): S1" in data.warnings[0]


def test_only_a_batch_that_follows_the_classes_is_a_warning(study):
    follows, crosses = list("ab" * 5), list("aabbaabbab")
    assert "confounded with 'scan_date'" in study.read(sheet=study.sheet(scan_date=follows)).warnings[0]
    assert not study.read(sheet=study.sheet(batch=crosses, chip=study.samples, stage=follows)).warnings
