"""`predict`, `recalibrate` and `export` as they are typed."""

import pytest
from support import changed
from typer.testing import CliRunner

from rulomics import InputError, load_model
from rulomics.atomic import replacing
from rulomics.cli import app
from rulomics.tables import read_table


@pytest.fixture
def run(cohort, freeze, tmp_path, monkeypatch):
    """In a folder with a model, and Ct values of its genes from an assay with offsets of its own."""
    monkeypatch.chdir(tmp_path)
    frozen, new = freeze(cohort()), cohort(1)
    frozen.save("model.json")
    cycles = 35 - new.X[frozen.genes] + [2, -2, 1, 0, -1, 2, -2, 0, 1, -1]
    cycles.set_axis(frozen.symbols, axis=1).T.to_csv("ct.csv")
    new.y.iloc[16:24].to_csv("known.csv")
    keys = "matrix: ct.csv\nsamples: known.csv\nclass_from: class\ndrop_unmatched: true\ntransform: ct\n"
    (tmp_path / "known.yaml").write_text(keys)
    return lambda line: CliRunner().invoke(app, line)


def test_from_a_panel_to_qpcr(run, cohort):
    assert "No call on 40 of 40" in run("predict model.json ct.csv").stderr
    moved = run("recalibrate model.json known.yaml -o moved.json")
    assert "balanced accuracy there: 100.0% (4 of 4 A and 4 of 4 B)" in moved.stdout
    assert set(load_model("moved.json").recalibrations[0].sources) == {"ct.csv", "known.csv"}
    assert run("predict moved.json ct.csv -o calls.tsv").exit_code == 0
    assert read_table("calls.tsv")["predicted"].tolist() == cohort(1).classes.tolist()
    assert run("export moved.json -o panel.xlsx").exit_code == 0


@pytest.mark.parametrize(
    "line",
    [
        "predict model.json ct.csv -o ./ct.csv",
        "predict model.json ct.csv -o link.tsv",
        "predict model.json known.yaml -o known.csv",
        "predict model.json known.yaml -o known.yaml",
        "recalibrate model.json known.yaml -o model.json",
        "export model.json -o model.json",
    ],
)
def test_no_input_is_overwritten(line, run, tmp_path):
    (tmp_path / "link.tsv").symlink_to("model.json")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert "is an input of this command" in str(run(line).exception)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (output := tmp_path / "calls.tsv").write_text("earlier")
    with (
        pytest.raises(InputError, match=r"calls\.tsv cannot be written: No space"),
        replacing(output) as draft,
    ):
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_local_file_whose_ids_match_needs_no_annotation(cohort, freeze, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data, new = cohort(), cohort(1)
    freeze(data).save("model.json")
    freeze(changed(data, genes="other_" + data.genes)).save("other.json")
    new.X.T.to_csv("new.csv")
    (tmp_path / "empty").mkdir()
    said = {
        model: CliRunner().invoke(
            app, f"predict {model} new.csv --platform GPL96 --mirror empty --cache cache"
        )
        for model in ("model.json", "other.json")
    }
    assert said["model.json"].exit_code == 0 and "GPL96" not in said["model.json"].stderr
    assert "GPL96" in str(said["other.json"].exception)
