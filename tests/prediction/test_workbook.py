"""The exported workbook, as LibreOffice recalculates it."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from support import needs

from rulomics import InputError
from rulomics.rules.workbook import FIRST_ROW, SCALE_CELL

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fill(frozen, values, scale, path):
    frozen.export(path)
    book = load_workbook(path)
    book["Samples"][SCALE_CELL] = scale
    for row, cells in enumerate(values.to_numpy().tolist(), FIRST_ROW):
        for column, value in enumerate(cells, 2):
            book["Samples"].cell(row, column).value = None if pd.isna(value) else value
    book.save(path)


def awkward(frozen, data):
    """Clear samples, middling ones, and some with gaps, a zero or a value on a cut."""
    clear = data.X[frozen.genes].reset_index(drop=True)
    table = pd.concat([clear, (clear + clear[::-1].to_numpy()) / 2], ignore_index=True)
    conditions = frozen.model.conditions
    table.iloc[0, 0] = table.iloc[1, 2:] = np.nan
    table.iloc[[2, 3, -1, -2, -3, -4], conditions.gene[0]] = 0
    table.iloc[4, conditions.gene[0]] = table.iloc[4, conditions.minus[0]] + conditions.low[0]
    table.iloc[5] += 20
    table.iloc[6] = 36 - table.iloc[6]
    table.iloc[7] = 8
    return table


@needs(shutil.which("soffice"), "LibreOffice")
def test_the_workbook_equals_predict(cohort, freeze, tmp_path):
    two, three = freeze(cohort()), freeze(cohort(sizes=(15, 15, 15)))
    symbols = np.array(["=1+1", '"&A1&"', "1-Mar", *two.symbols[3:]], dtype=object)
    hostile = replace(two, symbols=symbols, class_names=["=2+2", "@B"], case="=2+2", dataset="=3+3\x07")
    threshold = {"label": 0, "score": 0.2, "target": "sensitivity", "value": 0.99}
    strict = replace(two, model=replace(two.model, parameters={"threshold": threshold}), no_call_below=0.3)
    cycles = 35 - cohort(1).X[two.genes].reset_index(drop=True)
    cycles.iloc[0, 0], cycles.iloc[1, 1] = 40, 43
    cycles.iloc[2] = 40
    cases = {
        "logs": (hostile, awkward(two, cohort(1)), "log2"),
        "strict": (strict, awkward(strict, cohort(1)), "log2"),
        "three": (three, awkward(three, cohort(1, (10, 10, 10))), "log2"),
        "cycles": (two, cycles, "Ct"),
    }
    for name, (frozen, values, scale) in cases.items():
        fill(frozen, values.astype(object).replace({40: "Undetermined"}), scale, tmp_path / f"{name}.xlsx")
    fill(two, pd.DataFrame([["8,5", *[8] * 9], [800, *[8] * 9]]), "log2", tmp_path / "typos.xlsx")
    options = [f"-env:UserInstallation={(tmp_path / 'user').as_uri()}", "--headless", "--convert-to", "xlsx"]
    subprocess.run(["soffice", *options, "--outdir", tmp_path / "out", *tmp_path.glob("*.xlsx")], check=True)

    def sheet(name):
        table = pd.read_excel(tmp_path / "out" / f"{name}.xlsx", header=FIRST_ROW - 2)
        return table.fillna({"Call": "", "QC": ""})

    for name, (frozen, values, scale) in cases.items():
        found, expected = sheet(name), frozen.predict(values, transform="ct" if scale == "Ct" else "none")
        assert (found[len(values) :][["Call", "QC"]] == "").all(axis=None)
        found = found[: len(values)]
        assert found["Call"].tolist() == expected["predicted"].tolist()
        np.testing.assert_allclose(found[f"Score of {frozen.case}"], expected["score"], atol=1e-9)
        assert found["QC"].str.startswith("no call").tolist() == (expected["predicted"] == "").tolist()
    assert sheet("logs").columns[1:4].tolist() == symbols[:3].tolist()
    assert sheet("typos")["QC"][:2].str.startswith("no call: a value is not a number").all()


def test_a_failed_reaction_gets_no_call_however_few_the_genes(cohort, freeze):
    frozen = freeze(cohort(), max_genes=4)
    cycles = 35 - cohort(1).X[frozen.genes].reset_index(drop=True)[:2]
    cycles.iloc[1] = 40
    found = frozen.predict(cycles, transform="ct")
    assert (found["predicted"] == "").tolist() == [False, True]
    assert "none of the model's genes was detected" in found["qc"][1]


def test_users_text_is_in_no_formula(cohort, freeze, tmp_path):
    frozen = freeze(cohort())
    replace(frozen, symbols="=EVIL" + frozen.symbols, class_names=["=EVIL", "B"], case="B").export(
        tmp_path / "p.xlsx"
    )
    cells = [cell for sheet in load_workbook(tmp_path / "p.xlsx") for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if "EVIL" in str(cell.value)} == {"s"}


def test_only_a_panel_is_exported_and_only_as_xlsx(cohort, freeze, tmp_path):
    with pytest.raises(InputError, match="Only a panel"):
        freeze(cohort(), "statbicrm").export(tmp_path / "p.xlsx")
    with pytest.raises(InputError, match=r"must end in \.xlsx"):
        freeze(cohort()).export(tmp_path / "p.csv")
    assert not list(tmp_path.iterdir())
