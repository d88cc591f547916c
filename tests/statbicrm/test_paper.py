from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import made_up, needs_peers, needs_weka

from rulomics import closed_itemsets
from rulomics.biology.gene_sets import read_gmt, write_gmt
from rulomics.evaluate.weka_install import find_weka
from rulomics.papers import statbicrm_accuracy, statbicrm_itemsets, statbicrm_rules
from rulomics.papers.catalogue import PAPERS, STUDIES
from rulomics.papers.paper_inputs import Setup
from rulomics.papers.paper_results import PaperResults
from rulomics.papers.published import compare
from rulomics.papers.statbicrm_paper import regenerate
from rulomics.tables import read_table


def paired(size, seed):
    """Classes in which the n-th samples resemble each other, so that the paper's Pearson test passes."""
    data = made_up((size, size), genes=80, shift=6, seed=seed)
    return replace(data, values=data.values + np.tile(1.5 * data.values[:size] - 12, (2, 1)).clip(-3, 12))


@pytest.fixture
def datasets():
    methylation = paired(18, 1)
    return {
        "gse10245": made_up((20, 12), genes=80, shift=2.5),
        "gse31699_expression": replace(paired(18, 0), name="expression"),
        "gse31699_methylation": replace(
            methylation, values=1 / (1 + np.exp(methylation.values / 4 - 2)), kind="methylation"
        ),
        "ds4": paired(15, 2),
    }


def verdicts(results, folder):
    results.save([], folder / "quantities.tsv", "")
    return compare({"statbicrm": read_table(folder / "quantities.tsv", text=["quantity", "not_run"])})


@needs_weka
@needs_peers
def test_every_table_and_figure_is_made(datasets, tmp_path):
    terms = {term for study in STUDIES.values() for term in statbicrm_rules.singled_out(study, "term")["id"]}
    sets = [(term, "planted", [f"SYM{at}" for at in range(20)]) for term in terms]
    sets.append(("GO:0000001", "the rest", [f"SYM{at}" for at in range(20, 500)]))
    for name in PAPERS["statbicrm"].libraries:
        write_gmt(sets, tmp_path / f"{name}.gmt")
    libraries = [read_gmt(tmp_path / f"{name}.gmt") for name in PAPERS["statbicrm"].libraries]

    results = regenerate(datasets, Setup(reduced=True, weka=find_weka(), libraries=libraries))
    assert set(results.tables) == {f"table_{n:02}" for n in range(1, 16)} | {
        "integration",
        *("text_S2", "text_S3", "file_S1", "file_S2", "file_S3"),
        "table_09_no_shift",
    }
    assert set(results.figures) == {f"figure_{n:02}" for n in range(5, 12)}
    assert "not run" not in set(verdicts(results, tmp_path)["verdict"])

    common = results.tables["table_02"].query("test == 'common'")[["up", "down"]].sum()
    assert common.between(8, 10).all()
    assert (
        results.tables["table_06"].set_index(["protocol", "method"])["accuracy"]["nested", "statbicrm"] > 90
    )
    assert set(results.tables["table_12"]["name"]) == {"planted"}
    assert set(results.tables["table_13"]["terms"]) == {len(terms)}
    assert results.tables["table_09_no_shift"].set_index("protocol")["accuracy"]["nested"] < 75
    opposed = results.tables["integration"].set_index("gene")["pattern"]
    assert len(opposed) > 5
    assert all((int(gene[3:]) < 10) == (pattern == "up and hypo") for gene, pattern in opposed.items())


def test_what_cannot_be_had_is_not_run(datasets, tmp_path, monkeypatch):
    monkeypatch.setattr(statbicrm_itemsets, "find_spec", lambda _: None)
    present = dict.fromkeys(PAPERS["statbicrm"].datasets, "No data.") | {"gse10245": datasets["gse10245"]}
    table = verdicts(regenerate(present, Setup(reduced=True, weka="No Weka.")), tmp_path)
    reasons = table.set_index(["item", "quantity"])["reason"].where(table["verdict"].to_numpy() == "not run")
    assert pd.isna(reasons["table_06", "StatBicRM, accuracy"])
    assert reasons["table_06", "Weka JRip, accuracy"] == reasons["table_10", "DS1, Weka JRip"] == "No Weka."
    assert set(reasons["table_07"]) == set(reasons["table_09"]) == set(reasons["integration"]) == {"No data."}
    assert reasons["table_11", "DS2, rank of MCM4+"] == "No data."
    assert reasons["figure_11"].str.contains("pyfim").all()
    assert reasons["table_13"].str.contains("gene sets|KEGG").all()


@pytest.mark.parametrize(("ours", "compared"), [(95, True), (70, False)])
def test_falling_behind_does_not_reproduce_a_significant_lead(monkeypatch, ours, compared):
    tests = pd.DataFrame(
        {"protocol": ["published", "nested"], "against": "weka_JRip", "anova_p": 1e-7, "corrected_p": 0.2}
    )
    monkeypatch.setattr(statbicrm_accuracy, "compare_methods", lambda _: tests)
    repeats = pd.DataFrame(
        {
            "protocol": ["published", "nested"] * 2,
            "method": np.repeat(["statbicrm", "weka_JRip"], 2),
            "accuracy": [ours, 90, 85, 85],
        }
    )
    results = PaperResults()
    statbicrm_accuracy.anova_rows(results, STUDIES["gse10245"], None, repeats)
    assert results.quantities[0][2:4] == pytest.approx((1e-7 if compared else np.nan, 0.2), nan_ok=True)


def test_a_file_that_was_not_made_holds_the_reason(tmp_path):
    results = PaperResults()
    results.not_run("table_10", "No Weka.", "DS1")
    results.not_run("table_13", "No KEGG.", "kegg")
    results.not_run("table_13", "No gene sets.")
    files = [tmp_path / f"table_{number}.tsv" for number in (10, 13, 14)]
    results.save(files, tmp_path / "quantities.tsv", "No data.")
    assert [read_table(file)["not run"][0] for file in files] == ["No Weka.", "No gene sets.", "No data."]


@needs_peers
def test_itemset_counts_agree_with_other_ways_to_them(monkeypatch):
    monkeypatch.setattr(statbicrm_itemsets, "_GENES", {"ArDS5": 20, "ArDS6": 25})
    results = PaperResults()
    statbicrm_itemsets.add_itemsets(results, range(5, 8, 2), seed=0)
    table = results.tables["text_S3"]
    assert table["Apriori"].tolist() == table["Eclat"].tolist() == table["H-mine"].tolist()
    closed = closed_itemsets(np.random.default_rng(0).random((60, 20)) < 0.5, 5, 2)
    assert table["StatBicRM"][0] == sum(one.samples[0] >= 30 or one.samples[-1] < 30 for one in closed) > 0
