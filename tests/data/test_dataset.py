import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_matrix
from support import made_up

from rulomics import InputError, RulePanel, analyse, load_model, read_dataset
from rulomics.data.dataset import Dataset
from rulomics.data.validate import as_dataset

ROLES = {"class_from": "class", "batch_from": ["site", "plate"], "cohort_from": "site", "covariates": ["age"]}
MORE = {"site": list("xxxxyyyyyy"), "plate": list("1122112222"), "age": [*map(str, range(30, 39)), "NA"]}


@pytest.fixture
def frames(study):
    sheet = pd.DataFrame({"class": study.classes, **MORE}, study.samples)
    sheet = sheet.assign(plate=sheet["plate"].astype(int), age=[*range(30, 39), np.nan])
    return pd.DataFrame(study.values, study.samples, study.genes), sheet[::-1]


def test_files_frames_anndata_and_a_saved_folder_give_one_data_set(study, frames, tmp_path):
    anndata = pytest.importorskip("anndata")
    values, sheet = frames
    read = study.read(sheet=study.sheet(**MORE), **ROLES)
    read.save(tmp_path / "saved")
    adata = anndata.AnnData(csr_matrix(values), sheet[::-1].astype({"class": "category"}), values.T[[]])
    made = [Dataset.from_frames(values, sheet, **ROLES), Dataset.from_anndata(adata, **ROLES)]
    for data in (read, *made, Dataset.load(tmp_path / "saved")):
        study.check(data)
        assert data.batches.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 3, 3]
        assert (data.cohort_names, data.cohorts.tolist()) == (["x", "y"], [0] * 4 + [1] * 6)
        assert_array_equal(data.covariates["age"], [*range(30, 39), np.nan])
        assert (data.case, data.notes, list(data.symbols)) == ("tumour", read.notes, study.genes)
        pd.testing.assert_frame_equal(data.sheet, read.sheet)


def test_keywords_stand_in_for_a_yaml_file_or_override_it(study, monkeypatch):
    assert study.read(cv={"repeats": 3}).settings["cv"]["repeats"] == 3
    monkeypatch.chdir(study.folder)
    data = read_dataset(matrix=Path("matrix.txt"), samples="sheet.txt", class_from="class")
    study.check(data)
    assert (data.name, data.case) == ("matrix", "tumour")
    assert read_dataset("study.yaml", case="normal").case == "normal"
    with pytest.raises(InputError, match="The keywords must name"):
        read_dataset(class_from="class")


def test_frames_are_transformed_and_left_as_they_were(frames):
    values, sheet = 2 ** frames[0], frames[1].assign(sick=[1, 0] * 5)
    data = Dataset.from_frames(values, sheet, class_from="sick", case=1, symbols={"MYC": "c-Myc"})
    np.testing.assert_allclose(data.values, frames[0])
    assert values.equals(2 ** frames[0])
    assert (data.transform, data.case, list(data.symbols)) == ("log2", "1", ["TP53", "EGFR", "MYC", "KRAS"])


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda values: values.T, {}, "values.T"),
        (lambda values: values[1:], {}, "only in `samples`: S1"),
        (lambda values: values.assign(note="a"), {}, "only numbers"),
        (lambda values: values, {"batch_form": "site"}, "Did you mean `batch_from`"),
        (lambda values: values, {"symbols": "map.tsv"}, "`symbols` is no file"),
        (lambda values: values, {"geo": "GSE1"}, "`geo` does not apply"),
        (lambda values: values, {"covariates": ["class"]}, "holds the classes"),
        (lambda values: values, {"cohort_from": "age"}, "S10 have no 'age'"),
    ],
)
def test_bad_frames_are_refused(frames, change, settings, message):
    with pytest.raises(InputError, match=message):
        Dataset.from_frames(change(frames[0]), frames[1], class_from="class", **settings)


def test_sheets_that_cannot_be_joined_are_refused(frames):
    values, sheet = frames
    with pytest.raises(InputError, match=r"set_index\('id'\)"):
        Dataset.from_frames(values, sheet.reset_index(names="id"), class_from="class")
    with pytest.raises(InputError, match="two columns named 'class'"):
        Dataset.from_frames(values, sheet.rename(columns={"site": "class"}), class_from="class")
    assert (
        Dataset.from_frames(values, sheet.astype({"plate": float}), class_from="plate", case=2.0).case == "2"
    )


def test_a_table_is_no_data_set_and_no_anndata(frames, tmp_path):
    with pytest.raises(InputError, match="needs a data set"):
        analyse(frames[0])
    with pytest.raises(InputError, match="needs an AnnData"):
        Dataset.from_anndata(frames[0])
    with pytest.raises(InputError, match="`permutations` must be a mapping"):
        analyse(Dataset.from_frames(*frames, class_from="class"), permutations=0, mirror=tmp_path)


def test_a_frame_is_predicted_as_its_file_is(study):
    study.genes = [f"g{at}" for at in range(30)]
    study.values = np.random.default_rng(0).poisson(200, (10, 30)).astype(float)
    study.values[::2, :3] *= 3
    data = study.read()
    RulePanel().fit(data.X, data.y).save(study.folder / "model.json")
    model, frame = (
        load_model(study.folder / "model.json"),
        pd.DataFrame(study.values, study.samples, study.genes),
    )
    more = frame.assign(__no_feature=10**7)
    pd.testing.assert_frame_equal(model.predict(more), model.predict(frame))
    assert more.drop(columns="__no_feature").equals(frame)


def test_a_folder_of_format_1_opens_whole():
    folder = Path(__file__).with_name("saved_version_1")
    data, saved = Dataset.load(folder), json.loads((folder / "dataset.json").read_text())
    assert saved.pop("attributes").items() <= data.fields.items()
    for key, value in saved.items():
        assert_array_equal(getattr(data, key), value)
    assert_array_equal(data.values, np.log2([[150, 800.5], [300, np.nan], [900, 200.5], [1200.5, 100.5]]))


def test_a_folder_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "dataset.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="later rulomics"):
        Dataset.load(tmp_path)


def test_taking_a_part_copies_it_unless_it_may_overwrite():
    data = made_up()
    part = data.take([1, 30], np.arange(200) % 2 == 1)
    assert part.X.equals(data.X.iloc[[1, 30], 1::2]) and part.classes.tolist() == ["A", "B"]
    assert not np.shares_memory(part.values, data.values)
    again = data.take([1, 30], np.arange(200) % 2 == 1, overwrite=True)
    assert again.X.equals(part.X) and np.shares_memory(again.values, data.values)


def test_a_part_of_x_knows_its_symbols_and_its_transform_until_it_is_changed(tmp_path):
    data = replace(made_up(), transform="log2")
    part = as_dataset(data.X.iloc[5:, [7, 3]], data.y[5:])
    assert (list(part.symbols), part.transform) == (["SYM7", "SYM3"], "log2")
    assert as_dataset(2**data.X, data.y).transform == "none"
    assert "SYM" in str(RulePanel().fit(data.X, data.y))
    data.X.to_parquet(tmp_path / "x.parquet")
    assert pickle.loads(pickle.dumps(data.X)).equals(data.X)


@pytest.mark.parametrize("rows", [slice(29, None, -1), slice(5, 35)])
def test_labels_of_other_samples_are_refused(rows):
    data = made_up()
    with pytest.raises(InputError, match="different orders"):
        as_dataset(data.X[:30], data.y.iloc[rows])
