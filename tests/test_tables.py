import pandas as pd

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
