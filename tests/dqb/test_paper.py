import pytest
from support import ROOT, needs_mirror, needs_weka

from rulomics.evaluate.weka_install import find_weka
from rulomics.papers.catalogue import PAPERS
from rulomics.papers.dqb_paper import regenerate
from rulomics.papers.dqb_runs import DQBRuns, run_dataset
from rulomics.papers.paper_inputs import Setup
from rulomics.papers.published import published_numbers
from rulomics.stats.between_methods import kruskal_wallis
from rulomics.tables import read_table


@needs_mirror
@needs_weka
def test_saved_studies_give_every_table_and_every_published_quantity(raw, tmp_path):
    for name in PAPERS["dqb"].datasets:
        run_dataset(raw(name), reduced=True, weka=find_weka()).save(tmp_path / name)
    results = regenerate(
        {name: DQBRuns.load(tmp_path / name) for name in PAPERS["dqb"].datasets},
        Setup(reduced=True, weka=find_weka()),
    )
    assert set(results.tables) == {f"table_{number:02}" for number in range(1, 19)} | {"table_17_test"}
    ours = {(item, quantity): numbers for item, quantity, *numbers, _ in results.quantities}
    assert set(published_numbers("dqb").set_index(["item", "quantity"]).index) <= set(ours)
    assert ours["table_03", "colon, accuracy"][0] == pytest.approx(100 * 57 / 62)
    assert ours["table_18", "srbct, CFS-OneR, multi-class"][0] == pytest.approx(100 * 62 / 83)
    resubstituted, nested = ours["table_10", "length 4, dynamic, mean"]
    assert resubstituted > 95 > 90 > nested > 60
    for item in ("table_16", "table_17", "table_18"):
        quoted = read_table(ROOT / "resources" / "quoted" / f"dqb_{item}.tsv")
        assert list(quoted) == list(results.tables[item])


@needs_mirror
@pytest.mark.parametrize("present", [[], ["lung"]])
def test_an_absent_data_set_leaves_the_rest(raw, present):
    done = {name: run_dataset(raw(name), reduced=True) for name in present}
    results = regenerate(
        dict.fromkeys(PAPERS["dqb"].datasets, "It is offline.") | done, Setup(reduced=True, weka="No Weka.")
    )
    assert ("table_06" in results.tables) == bool(present)
    assert "table_04" not in results.tables
    assert {"table_04", "table_10", "table_18"} <= {
        row[0] for row in results.quantities if row[4] == "It is offline."
    }


def test_kruskal_wallis_on_the_first_rows_of_table_17():
    rows = [[99.19, 100, 100], [93.54, 97.22, 98.95], [88.70, 95.83, 98.95]]
    rows += [[92.44, 91.89, 93.75], [93.60, 92.82, 98.53], [93.60, 96.43, 99.11]]
    assert kruskal_wallis(*rows) == pytest.approx((9.591097, 0.087686), abs=1e-6)
