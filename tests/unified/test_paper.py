import pandas as pd
import pytest
from support import MIRROR, made_up, needs_mirror

from rulomics.config import load_spec
from rulomics.papers.catalogue import PAPERS
from rulomics.papers.paper_inputs import Setup
from rulomics.papers.paper_results import QUANTITY_COLUMNS
from rulomics.papers.published import compare
from rulomics.papers.unified_paper import leukaemia, regenerate
from rulomics.reading.read import build_dataset


@pytest.fixture(scope="module")
def results():
    """Made-up gastric data, and neither of the other two."""
    datasets = {
        "leukaemia1": "No copy.",
        "gastric": made_up((24, 24), genes=400),
        "colon": made_up((5, 5, 5)),
    }
    return regenerate(datasets, Setup(reduced=True))


def test_a_supplied_data_set_gets_its_tables(results):
    assert set(results.tables) == {"table_01", "table_04", "table_05", "figure_04"}
    assert set(results.figures) == {"figure_04", "figure_06"}
    for figure in results.figures.values():
        figure.draw_without_rendering()
    unified = results.tables["table_04"].query("method == 'unified'")
    assert unified["fdr_percent"].tolist() == pytest.approx(
        100 * 400 * unified["alpha"] / unified["selected"]
    )
    assert results.tables["table_05"].query("method == 'unified'")["correct"].tolist() == [24, 24]
    assert results.tables["figure_04"]["auc"].min() > 0.85


def test_only_its_numbers_are_compared(results):
    rows = compare({"unified": pd.DataFrame(results.quantities, columns=QUANTITY_COLUMNS)})
    computed = rows["item"].isin(["table_04", "table_05"]) & ~rows["quantity"].str.startswith("genes shared")
    assert (rows["verdict"] != "not run").equals(computed)
    assert set(rows.query("item == 'table_03'")["reason"]) == {"No copy."}
    assert rows.query("item == 'table_06'")["reason"].str.contains("two classes").all()


@needs_mirror
def test_golubs_filter_and_split():
    data = build_dataset(
        load_spec("leukaemia1") | PAPERS["unified"].datasets["leukaemia1"] | {"mirror": MIRROR, "cache": None}
    )
    split = leukaemia(data, 0)
    assert split.values.shape == (72, 3571)
    assert data.y.iloc[split.train].value_counts().to_dict() == {"ALL": 27, "AML": 11}
