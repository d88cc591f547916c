import io
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import linked, made_up

from rulomics import InputError, infer_network
from rulomics.network.graphml import one_network, write_graphml
from rulomics.network.networks import analyse_networks


def analysed(data, **settings):
    q_values = stats.false_discovery_control(
        np.nan_to_num(
            stats.f_oneway(*(rows for _, rows in data.X.groupby(data.y)), nan_policy="omit").pvalue, nan=1
        )
    )
    return analyse_networks(data, q_values, bootstraps=3, **settings)


@pytest.fixture(scope="module")
def data():
    data = linked(made_up(shifted=12), slice(12), slice(12, 24))
    data.symbols[:3] = ["TWIN", "TWIN", "<b> & $x /// OTHER"]
    return data


@pytest.fixture(scope="module")
def tables(data):
    return analysed(data).tables


def targets_of(tables):
    return tables["nodes"].query("type == 1").set_index("gene")


def test_default_targets_separate_the_classes_with_one_probe_for_a_symbol(data):
    targets = targets_of(analysed(data, targets=23).tables)
    assert set(targets.index) < {f"g{at}" for at in range(24)}
    assert list(targets["symbol"]).count("TWIN") == 1
    assert list(targets["status"] == "up") == [int(gene[1:]) < 12 for gene in targets.index]


def test_targets_are_named_by_id_or_symbol(data):
    networks = analysed(data, targets=["g15", "OTHER", "TWIN", "g1", "SYM150"])
    assert list(targets_of(networks.tables).index) == ["g15", "g2", "g0", "g1"]
    assert "SYM150" in networks.notes[0]
    with pytest.raises(InputError, match="no gene has the id or symbol triplet"):
        analysed(data, targets=["triplet"])


def test_the_edges_are_those_of_infer_network(data, tables):
    alone = infer_network(data.X, data.y, 0.8, targets_of(tables).index, symbols=data.symbols, bootstraps=3)
    assert len(alone) > 20
    pd.testing.assert_frame_equal(tables["edges"].query("alpha == 0.8").reset_index(drop=True), alone)


@pytest.mark.parametrize("kind", [1, 2])
def test_graphml_holds_the_network_that_the_tables_describe(tables, kind, tmp_path):
    edges, nodes = one_network(tables["edges"], tables["nodes"], kind)
    write_graphml(edges, nodes, tmp_path / "network.graphml")
    graph = nx.read_graphml(tmp_path / "network.graphml")
    assert len(graph.edges) == tables["summary"].set_index(["type", "alpha"])["edges"][kind, 0.8]
    for table in (nodes, tables["degrees"].query(f"type == {kind} and alpha == 0.8")):
        assert [graph.in_degree(gene) for gene in table["gene"]] == list(table["in_degree"])
        assert [graph.out_degree(gene) for gene in table["gene"]] == list(table["out_degree"])
    assert [name for _, name in graph.nodes(data="name")] == list(nodes["symbol"])
    assert [graph.edges[pair]["sign"] for pair in edges[["source", "target"]].to_numpy()] == list(
        edges["sign"]
    )
    first = [node for node, module in graph.nodes(data="module") if module == 1]
    assert (
        len(graph.subgraph(first).edges) == tables["modules"].set_index(["type", "module"])["edges"][kind, 1]
    )


def test_the_tests_are_scipys(tables):
    down, up, wide_down, wide_up = (
        rows for _, rows in tables["degrees"].query("alpha == 0.8").groupby(["type", "status"])
    )
    expected = [
        stats.ttest_rel(down["out_degree"], down["in_degree"], alternative="greater"),
        stats.ttest_rel(up["in_degree"], up["out_degree"], alternative="greater"),
        stats.ttest_ind(wide_up["in_degree"], wide_down["in_degree"], equal_var=False, alternative="greater"),
    ]
    found = tables["tests"].query("alpha == 0.8")["p_value"]
    np.testing.assert_allclose(found, [test.pvalue for test in expected])


@pytest.mark.filterwarnings("error:::rulomics")
@pytest.mark.parametrize(
    ("barren", "note"),
    [
        (replace(made_up(), values=np.ones((40, 200))), "There is no network"),
        (made_up((3, 3), genes=1, shift=9), "No gene predicts"),
        (made_up(), "beyond what the classes explain"),
        (made_up(shifted=0), "targets are differential genes, and none was found"),
        (linked(made_up(genes=2, shifted=2, shift=9), spread=3), "dense enough"),
    ],
)
def test_finding_nothing_keeps_the_headers_and_says_why(barren, note, tables, tmp_path):
    networks = analysed(barren)
    assert note in " ".join(networks.notes)
    assert {name: list(table) for name, table in networks.tables.items()} == {
        name: list(table) for name, table in tables.items()
    }
    write_graphml(
        *one_network(networks.tables["edges"], networks.tables["nodes"], 2), tmp_path / "empty.graphml"
    )


def test_three_classes_with_missing_values_give_targets_of_each():
    data = linked(made_up((20, 20, 20), genes=30, shifted=5, shift=4), slice(15))
    data.values[np.random.default_rng(0).random(data.values.shape) < 0.05] = np.nan
    edges = analysed(data, targets=6).tables["edges"].query("alpha == 0.9")
    source, target = (edges[end].str[1:].astype(int) // 5 for end in ("source", "target"))
    assert set(target) == {0, 1, 2}
    assert (source == target).all()


@pytest.mark.parametrize("size", [50, 51, 300])
def test_a_larger_study_keeps_its_network(size):
    edges = (
        analysed(linked(made_up((size, size), shift=3.5), slice(10), slice(10, 20)))
        .tables["edges"]
        .query("alpha == 0.8")
    )
    edges = edges[edges["sign"] > 0]
    assert len(edges) == 2 * 10 * 9
    assert set(edges["stability"]) == set(edges["cuts"]) == {1}


def test_graphml_is_well_formed_whatever_the_names(data):
    odd = ["a\x00", "a\x01", "\x1b[0m", "]]>&\"'<", "line\r\nbreak\t", "\ufffe", "β 😀"]
    names = np.array([*odd, *data.genes[len(odd) :]], dtype=object)
    tables = analysed(replace(data, genes=names, symbols=names), targets=24).tables
    edges, nodes = one_network(tables["edges"], tables["nodes"], 2)
    write_graphml(edges, nodes, file := io.BytesIO())
    graph = nx.parse_graphml(file.getvalue())
    assert (len(graph), len(graph.edges)) == (len(nodes), len(edges))
    spelt = ["a\\x00", "a\\x01", "\\x1b[0m", odd[3], "line\\r\nbreak\t", "\\ufffe", odd[6]]
    assert [graph.nodes[name]["name"] for name in spelt] == spelt
