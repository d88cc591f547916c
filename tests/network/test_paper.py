"""Wang and Gotoh's results on Alon's colon data."""

import numpy as np
import pytest
from support import MIRROR, made_up, needs_mirror

from rulomics import infer_network
from rulomics.biology.gene_sets import read_gmt
from rulomics.config import load_spec
from rulomics.discretise.mdl import cut_points
from rulomics.network.edges import Targets
from rulomics.papers.catalogue import PAPERS
from rulomics.papers.networks_paper import build_network, paper_genes, regenerate
from rulomics.papers.paper_inputs import Setup
from rulomics.papers.published import published_numbers
from rulomics.reading.read import build_dataset

CUTS = {
    **{249: 1696.2275, 1423: 735.8031, 245: 1048.3779, 267: 1136.7481, 765: 842.3056, 415: 1798.6551},
    **{1494: 319.4719, 1892: 186.1931, 1967: 816.3257, 1917: 100.8542, 493: 379.3894, 822: 845.7},
    **{1671: 59.8281, 581: 300.2619, 513: 447.0431, 625: 229.9912, 1771: 88.9025, 1060: 120.3838},
    **{1115: 68.5038, 1472: 89.9356},
}
# Where the printed tables are wrong, or differ for no known cause: our values.
EXCEPTIONS = {
    "table_01": {
        **{"KCNMB1, α 0.8, degree": 15, "IL8, α 0.75, degree": 19},
        **{"PCBD1, α 0.85, degree": 13, "PCBD1, α 0.85, in-degree": 12},
        **{"MYL9, α average, degree": 11, "IL8, α average, degree": 7, "PCBD1, α average, degree": 11},
    },
    "table_01_tests": {
        "down genes: out-degree > in-degree, α 0.8, p": 0.0138,
        "up genes: in-degree > out-degree, α 0.85, p": 0.0358,
    },
    "table_02": {"KCNMB1, pattern 2": 7, "IL8, pattern 3": 0, "IL8, pattern 4": 4},
    "table_03": {},
    "table_04": {
        **{"DES, α 0.9, in-degree": 4, "ACTA2, α 0.8, in-degree": 49, "ACTA2, α 0.8, degree": 57},
        **{"TPM3, α 0.95, degree": 1, "S100A11, α 0.9, degree": 66, "CSRP1, α 0.85, degree": 10},
        **{"myosin, α 0.85, degree": 4, "IL8, α 0.85, degree": 3, "CSRP1, α 0.8, degree": 20},
        **{
            "ACTA2, α average, degree": 19,
            "ACTA2, α average, in-degree": 16,
            "KCNMB1, α average, in-degree": 11,
        },
    },
    "table_05": {
        **{"α 0.9, mean in-degree of down genes": 5.8, "α 0.9, p": 0.0687},
        **{"α 0.8, mean in-degree of down genes": 31.8, "α 0.8, p": 0.018},
        **{"α average, mean in-degree of down genes": 10.5, "α average, p": 0.0216},
    },
    "table_06": {"module 1, up genes": 4, "module 3, clustering coefficient": 0.67},
    **{figure: {} for figure in ("figure_01", "figure_05", "figure_06")},
}
MODULES = {
    (1, "published"): [
        ([245, 415, 581, 625, 822, 1115, 1472, 1494, 1892, 1917, 1967], 66, 6.0),
        ([513, 1671, 1771], 3, 1.0),
    ],
    (2, "published"): [
        ([181, 348, 581, 625, 737, 791, 822, 920, 1115, 1472, 1494, 1581, 1635, 1917, 1967, 1974], 88, 5.5),
        ([249, 415, 787, 997, 1380, 1423, 1892], 14, 2.0),
        ([513, 893, 1060], 4, 1.333),
    ],
    (1, "corrected"): [
        ([245, 415, 822, 1494, 1892, 1967], 20, 5.2),
        ([513, 625, 1060, 1472, 1671, 1771], 15, 4.8),
    ],
}


@pytest.fixture(scope="module")
def colon():
    return build_dataset(load_spec("colon", {"mirror": str(MIRROR)}) | PAPERS["networks"].datasets["colon"])


@pytest.fixture(scope="module")
def results(colon):
    return regenerate({"colon": colon}, Setup(libraries=[read_gmt(MIRROR / "gene_sets" / "go_mf.gmt.gz")]))


@needs_mirror
def test_the_targets_and_their_cuts(colon):
    genes = paper_genes()
    assert all(map(str.startswith, colon.genes[genes.index], genes["accession"]))
    columns = genes["column"][genes["role"] == "target"]
    found = {column: cut_points(colon.values[:, column - 1], colon.labels).item() for column in columns}
    assert found == pytest.approx(CUTS, abs=1e-3)
    assert len(Targets.of(colon.values, colon.labels, np.arange(2000), corrected=False)) == 135


@needs_mirror
@pytest.mark.parametrize(
    ("kind", "treatment", "counts"),
    [
        (1, "published", [0, 3, 18, 74, 115, 179, 213]),
        (1, "corrected", [0, 3, 18, 43, 68, 95, 109]),
        (2, "published", [2, 28, 271, 4927, 6925]),
        (2, "corrected", [2, 28, 271, 441, 763]),
    ],
)
def test_edge_counts(colon, kind, treatment, counts):
    network = build_network(colon, kind, treatment)
    assert [len(network.at(alpha)) for alpha in network.alphas] == counts


@needs_mirror
@pytest.mark.parametrize(("kind", "treatment"), MODULES)
def test_modules(colon, kind, treatment):
    modules = build_network(colon, kind, treatment).modules()
    assert [((one.nodes + 1).tolist(), one.edges, round(one.score, 3)) for one in modules] == MODULES[
        kind, treatment
    ]


@needs_mirror
@pytest.mark.parametrize("item", EXCEPTIONS)
def test_printed_tables_match_but_for_the_known_exceptions(results, item):
    ours = {quantity: number for name, quantity, number, *_ in results.quantities if name == item}
    printed = published_numbers("networks").query("item == @item")
    differing = printed[~np.isclose(printed["published"], [ours[name] for name in printed["quantity"]])]
    assert len(printed)
    assert {name: ours[name] for name in differing["quantity"]} == EXCEPTIONS[item]
    assert (differing["reason"] != "").all()


@needs_mirror
def test_the_corrected_network_loses_the_papers_findings(colon, results):
    network = build_network(colon, 1, "corrected")
    negative = network.at(0.8).query("sign < 0")[["source", "target"]].map(network.genes["name"].get)
    assert sorted(negative.to_numpy().tolist()) == [["CSRP1", "IL8"], ["DARS", "myosin"]]
    patterns = results.tables["table_02"].groupby("treatment").sum(numeric_only=True)
    assert patterns.loc["published"].tolist() == [39, 48, 6, 22, 6, 48, 39, 22]
    assert patterns.loc["corrected"].tolist() == [1, 45, 1, 21, 1, 45, 1, 21]
    assert ("table_05", "α 0.8, p", 0.018, 0.0737, "") in results.quantities


@needs_mirror
def test_a_shuffled_lopsided_target_is_a_hub_only_as_published(colon):
    X = colon.X.copy()
    order = np.random.default_rng(0).permutation(len(X))
    X.iloc[:, 1114] = colon.values[order, 1114]
    options = {"y": colon.classes[order], "alpha": 0.85, "targets": [colon.genes[1114]], "permutations": 0}
    assert len(infer_network(X, treatment="published", **options)) > 1900
    assert len(infer_network(X, **options)) < 5


@needs_mirror
def test_the_worked_example(colon, results):
    edge = infer_network(colon.X, colon.y, 0.95, [colon.genes[248]]).set_index("source").loc[colon.genes[244]]
    assert (edge["cut"], edge["confidence"], edge["sign"]) == pytest.approx((1048.3779, 44 / 46, 1))
    ours = {quantity: number for item, quantity, number, *_ in results.quantities if item == "table_08"}
    assert list(ours.values()) == pytest.approx([1696.2275, 3800 / 44, 1600 / 18, 5300 / 62])
    assert list(results.tables["table_10"]["gene 249"]) == ["Downregulation", "Upregulation"] * 2
    assert "ATP binding" in set(results.tables["table_S1"].query("module == 2")["name"])


@pytest.mark.parametrize("colon", ["It could not be downloaded.", made_up()])
def test_without_the_colon_data_nothing_is_run(colon):
    results = regenerate({"colon": colon}, Setup())
    assert not results.tables
    assert {item for item, *_, why in results.quantities if why} >= set(published_numbers("networks")["item"])
