import pandas as pd
import pytest

from rulomics.tables import read_table, write_table

FORMULAS = ["=1+1", "@SUM(A1)", "+cmd|x", "-ve", "-2+3"]
HARMLESS = ["NA", "001", "1E5", "None", "ER+", "-", "-1", "a\tb", 'say "x"', "5'UTR", "ü"]


def test_text_comes_back_as_it_was(tmp_path):
    table = pd.DataFrame({"class": FORMULAS + HARMLESS, "score": -0.5})
    write_table(table, tmp_path / "t.tsv")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.tsv"), table)


def test_only_formulas_are_disarmed(tmp_path):
    write_table(pd.DataFrame({"gene": FORMULAS + HARMLESS}), tmp_path / "t.tsv")
    cells = pd.read_csv(tmp_path / "t.tsv", sep="\t", dtype=str, keep_default_na=False)["gene"]
    assert cells.tolist() == [f"'{text}" for text in FORMULAS] + HARMLESS


@pytest.mark.filterwarnings("ignore:.*infer_string")
@pytest.mark.parametrize("string_dtype", [True, False], ids=["pandas 3", "pandas 2"])
def test_a_perfect_classifier_of_signed_classes_stays_perfect(tmp_path, string_dtype):
    classes = ["+ve", "-ve", "+ve"]
    with pd.option_context("future.infer_string", string_dtype):
        write_table(pd.DataFrame({"predicted": classes, "flag": [True, None, False]}), tmp_path / "t.tsv")
        assert (read_table(tmp_path / "t.tsv")["predicted"] == classes).mean() == 1
