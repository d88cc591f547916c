from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import linked, made_up

from rulomics import analyse
from rulomics.biology.enrichment import RULE_COLUMNS, TERM_COLUMNS, analyse_enrichment, share_passing
from rulomics.biology.overrepresentation import Background, hypergeometric_tail
from rulomics.data.scale import as_log_cpm
from rulomics.gene_info import HUMAN, shipped_table
from rulomics.rules.conditions import NO_GENE, Conditions
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.model import RuleModel, membership
from rulomics.stats.differential import analyse_genes
from rulomics.stats.selection import Selection


def symbols(positions):
    return [f"SYM{at}" for at in positions]


def gene_test(data, q_values=1.0):
    """Of genes.tsv, what enrichment reads."""
    change = data.X[data.y == "A"].mean() - data.X[data.y != "A"].mean()
    columns = {"gene": data.genes, "q_value": q_values, "class": "A", "log_fold_change": change.to_numpy()}
    return pd.DataFrame(columns)


def enriched(data, libraries, *lists, **settings):
    return analyse_enrichment(data, libraries, gene_test(data), *lists, **settings)


def blocks(genes, size):
    return {f"set{start}": symbols(range(start, start + size)) for start in range(0, genes, size)}


@pytest.mark.parametrize(("total", "listed"), [(12, 10), (300, 40), (20000, 1500)])
def test_tails_equal_scipys(total, listed):
    rng = np.random.default_rng(total)
    sizes = rng.integers(1, min(total, 2000) + 1, 300)
    hits = rng.integers(0, np.minimum(sizes, listed) + 1)
    expected = stats.hypergeom.sf(hits - 1, total, sizes, listed)
    np.testing.assert_allclose(hypergeometric_tail(hits, total, sizes, listed), expected, 1e-9, 1e-290)


def test_both_tests_equal_scipys_on_the_measured_genes(library_of):
    rng = np.random.default_rng(0)
    sets = {f"set{at}": set(symbols(rng.choice(600, rng.integers(2, 90), replace=False))) for at in range(80)}
    measured = np.array([*symbols(rng.integers(200, 700, 700)), ""], dtype=object)
    columns = np.r_[rng.choice(700, 40, replace=False), 700]
    table = Background.of(library_of(sets), measured, 5, 40).test(columns).set_index("term")

    background = set(measured) & set().union(*sets.values())
    listed = set(measured[columns]) & background
    tested = {term: genes & background for term, genes in sets.items() if 5 <= len(genes & background) <= 40}
    hits, sizes = np.array([(len(genes & listed), len(genes)) for genes in tested.values()]).T
    assert 0 < len(table) == np.count_nonzero(hits) < len(tested) < len(sets)
    table = table.reindex(tested)[hits > 0]
    assert list(table["genes"]) == [", ".join(sorted(tested[term] & listed)) for term in table.index]
    np.testing.assert_allclose(table["fold"], (hits / len(listed) / sizes * len(background))[hits > 0])
    for less, name in enumerate(["value", "ease"]):
        p = stats.hypergeom.sf(hits - 1 - less, len(background), sizes, len(listed) - less)
        np.testing.assert_allclose(table[f"p_{name}"], p[hits > 0], 1e-10)
        np.testing.assert_allclose(table[f"q_{name}"], stats.false_discovery_control(p)[hits > 0], 1e-10)


def test_davids_worked_example(library_of):
    library = library_of({"term": symbols(range(40)), "rest": symbols(range(40, 30000))})
    row = Background.of(library, symbols(range(30000))).test(np.arange(37, 337)).iloc[0]
    assert (round(row["p_value"], 4), round(row["p_ease"], 3)) == (0.0074, 0.060)


def test_terms_without_a_hit_count_in_the_correction(library_of):
    table = Background.of(library_of(blocks(2000, 20)), symbols(range(2000))).test([0, 1, 20, 40, 60])
    assert table["q_value"].min() == pytest.approx(0.093, abs=5e-4)


def test_a_probe_of_several_genes_is_one_hit(library_of):
    measured = ["NEW /// SYM0 /// SYM1 /// SYM2", *symbols(range(1, 40))]
    assert list(Background.of(library_of(blocks(40, 10)), measured).test([0])["genes"]) == ["SYM0"]


def test_probes_without_a_symbol_do_not_lower_the_share_that_is_mapped(library_of):
    assert Background.of(library_of(blocks(40, 10)), ["SYM0", "", "", "NEW"]).mapped == 0.5


def test_a_few_chosen_sets_are_tested_against_all_measured_genes(library_of):
    measured = [*symbols(range(2000)), "SYM1999 /// OTHER", ""]
    row = Background.of(library_of(blocks(20, 20)), measured).test([0, 1, *range(100, 109)]).iloc[0]
    assert row["p_value"] == pytest.approx(0.00495215, abs=1e-8)


def test_genes_with_many_probes_are_not_enriched_by_chance(library_of):
    measured = np.repeat(symbols(range(1000)), [30] * 50 + [3] * 950)
    columns = np.random.default_rng(0).choice(len(measured), 60, replace=False)
    data = replace(made_up(genes=len(measured)), symbols=measured.astype(object))
    libraries, chance, planted = [library_of(blocks(1000, 50))], data.genes[columns], data.genes[-60:]

    def best(kind, genes):
        return enriched(replace(data, kind=kind), libraries, modules={"list": genes}).terms.head(1)

    assert best("expression", chance).eval("term == 'set0' and p_value < 1e-6 and not significant").item()
    assert not (best("methylation", chance)["p_value"] < 0.01).any()
    assert best("methylation", planted).eval("term == 'set950' and significant").item()


@pytest.fixture
def frozen():
    """Rules on g0-g4, which are high in A, and on g10-g13, which are high in B."""
    columns = np.array([0, 1, 2, 3, 4, 10, 11, 12, 13, 199])
    conditions = Conditions.of([*range(10), 0, 0], minus=[*[NO_GENE] * 10, 1, 5], low=8)
    rules = [[2, 3, 4], [10], [11], [5, 6, 7, 8], [0, 9]]
    model = RuleModel(
        conditions, membership(rules, 12), np.array([0, 0, 0, 1, 0]), np.ones(5), np.ones(2) / 2, "soft"
    )
    fitted = SimpleNamespace(model_=model, columns_=columns, classes_=["A", "B"])
    return FrozenModel.of(fitted, made_up(), "panel")


def test_rules_are_ranked_by_the_significant_terms_that_hold_all_their_genes(library_of, frozen):
    sets = blocks(190, 10) | {
        "narrow": symbols([0, 1, 2, 3, 150]),
        "weak": symbols([0, 10, *range(100, 180)]),
    }
    found = enriched(made_up(), [library_of(sets)], [frozen])
    significant = found.terms[found.terms["significant"]].set_index(["list", "term"])
    assert list(significant.loc["panel: high in B"].index) == ["set10"]
    assert significant.loc["panel", "rule_ranks"].to_dict() == {"set0": "1, 2", "narrow": "2", "set10": "4"}
    assert significant.loc["panel", "rules"].to_dict() == {"set0": 2, "narrow": 1, "set10": 1}
    assert found.rules[["rank", "class", "terms"]].to_numpy().tolist() == [
        [2, "A", 2],
        [1, "A", 1],
        [4, "B", 1],
    ]
    assert found.rules["rule"][0] == "SYM0 − SYM1 ≥ 8 → A"
    assert not found.notes

    assert found.terms["list"].unique().tolist() == ["panel", "panel: high in A", "panel: high in B"]


def test_many_random_lists_seldom_give_a_significant_term(library_of):
    data, libraries = made_up(genes=2000), [library_of(blocks(2000, 200))]
    rng, corrected, per_list = np.random.default_rng(0), 0, 0
    for _ in range(4):
        lists = {f"list{at}": rng.choice(data.genes, 300, replace=False) for at in range(30)}
        terms = enriched(data, libraries, modules=lists).terms
        corrected += terms["significant"].any()
        per_list += (terms["p_value"] <= 0.05 / 10).any()
    assert corrected <= 1 < 2 <= per_list


@pytest.mark.parametrize(
    ("best", "families", "level"),
    [
        ([], 0, 0.05),
        ([0.04], 1, 0.05),
        ([0.04], 10, 0.005),
        ([1e-9, 0.009, 0.04], 10, 0.01),
        ([0.04] * 2, 2, 0.05),
    ],
)
def test_the_level_falls_with_the_share_of_lists_that_hold_something(best, families, level):
    assert 0.05 * share_passing(best, families, 0.05) == pytest.approx(level)


def test_ease_needs_more_hits(library_of):
    options = {"libraries": [library_of(blocks(200, 5))], "modules": {"pair": ["g0", "g1"]}}
    assert enriched(made_up(), **options).terms["significant"].all()
    assert not enriched(made_up(), **options, test="ease").terms["significant"].any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("spelling", "sets", "note"),
    [
        ("", None, "needs gene symbols"),
        ("Sym{}", blocks(200, 10), "knows only 0% of the measured symbols (such as Sym0"),
        ("SYM{}", {"all": symbols(range(200))}, "No term is significantly enriched for panel"),
    ],
)
def test_an_empty_result_says_why(library_of, frozen, spelling, sets, note):
    data = replace(made_up(), symbols=np.array([spelling.format(at) for at in range(200)], dtype=object))
    found = enriched(data, [library_of(sets)] if sets else [], [frozen], {"module": ["g0", "g1"]})
    assert note in found.notes[0]
    assert (found.terms.empty, list(found.terms), list(found.rules)) == (True, TERM_COLUMNS, RULE_COLUMNS)


def best_genes_as_differential(data, count):
    p_values = stats.ttest_ind(data.X[data.y == "A"], data.X[data.y != "A"]).pvalue
    return gene_test(data, (stats.rankdata(p_values) > count).astype(float))


@pytest.mark.parametrize("role", [None, "batches", "cohorts", "groups"])
def test_genes_that_vary_together_are_enriched_only_if_they_follow_the_class(library_of, role):
    modules = [slice(start, start + 20) for start in range(0, 400, 20)]
    libraries, plain, calibrated = [library_of(blocks(1000, 20))], 0, 0
    roles = {role: np.arange(24) % (12 if role == "groups" else 2)} if role else {}
    for seed in range(12):
        data = linked(made_up((12, 12), genes=1000, shifted=0, seed=seed), *modules).with_labels(**roles)
        rng = np.random.default_rng(seed)
        swapped = np.tile(rng.random(12) < 0.5, 2)  # within patients, and so within batches
        data = data.with_labels(classes=np.where(swapped, data.classes[::-1], data.classes))
        terms = analyse_enrichment(data, libraries, best_genes_as_differential(data, 50)).terms
        plain += (terms["p_value"] < 1e-4).any()
        calibrated += terms["significant"].any()
    assert calibrated <= 2 < 6 <= plain

    data.values[:, 20:40] += 3 * (data.classes == "A")[:, None]
    data.values[:, 900:920] -= 3 * (data.classes == "A")[:, None]
    terms = analyse_enrichment(data, libraries, best_genes_as_differential(data, 40)).terms
    assert terms.query("significant")[["list", "term"]].to_numpy().tolist() == [
        ["differential: up in A", "set20"],
        ["differential: down in A", "set900"],
    ]


def test_a_transcript_that_takes_most_reads_hides_no_term(library_of):
    modules = [slice(start, start + 20) for start in range(0, 400, 20)]
    data = linked(made_up(genes=1000, shifted=0), *modules, spread=5)
    is_case, counts = data.classes == "A", np.exp2(data.values).round()
    counts[is_case, :20] *= 8
    counts[is_case, -1] = 7 * counts[is_case].sum(axis=1)  # so, per million, those twenty do not rise
    data = as_log_cpm(replace(data, values=counts))
    genes = analyse_genes(data, Selection(permutations=10, sam_permutations=10)).genes.reset_index()
    terms = analyse_enrichment(data, [library_of(blocks(1000, 20))], genes).terms
    assert terms.query("significant")["term"].tolist() == ["set0"]


def test_a_differential_list_without_terms_is_named(library_of):
    data = made_up(genes=1000, shifted=0)
    data.values[data.classes == "A", :20] += 3
    data.values[data.classes == "A", 25::50] -= 3
    found = analyse_enrichment(data, [library_of(blocks(1000, 20))], best_genes_as_differential(data, 40))
    assert found.notes == ["No term is significantly enriched for the list 'differential: down in A'."]


def test_three_against_three_can_have_terms(library_of):
    data = made_up((3, 3), genes=1000, shifted=20, shift=8)
    terms = analyse_enrichment(
        data, [library_of(blocks(1000, 20))], best_genes_as_differential(data, 40)
    ).terms
    assert list(terms.query("significant")["term"]) == ["set0", "set20"]


def test_genes_that_were_not_tested_are_no_background(library_of):
    data = made_up()
    genes = gene_test(data, np.repeat([0, 1, np.nan], [10, 90, 100])).iloc[::-1]
    terms = analyse_enrichment(data, [library_of(blocks(200, 10))], genes).terms
    assert terms[["term", "hits", "background"]].to_numpy().tolist() == [["set0", 10, 100]]


@pytest.mark.parametrize("names", [["IL8", "CYR61", "SEPT9", "CXCL8"], ["3576", "3491", "10801"]])
def test_a_library_may_use_old_symbols_or_entrez_ids(library_of, names):
    known = shipped_table(HUMAN).by_entrez
    others = list(known if names[0].isdecimal() else known.values())[::50]
    data = replace(made_up(), organism=HUMAN)
    data.symbols[:3] = ["CXCL8", "CCN1", "SEPTIN9"]
    terms = enriched(
        data,
        [library_of({"set": names, "others": set(others) - set(names)})],
        modules={"list": data.genes[:3]},
        min_size=1,
    ).terms
    assert terms[["genes", "size"]].to_numpy().tolist() == [["CCN1, CXCL8, SEPTIN9", 3]]


@pytest.mark.parametrize("shifted", [0, 10])
def test_only_a_method_that_beats_chance_has_terms_and_biomarkers(library_of, tmp_path, shifted):
    library_of(blocks(200, 20))
    results = analyse(
        made_up(shifted=shifted, shift=3),
        analyses=["panel", "enrichment"],
        comparators=[],
        cv={"repeats": 1},
        permutations={"panel": 20},
        enrichment={"gene_sets": [str(tmp_path / "sets.gmt")]},
    )
    assert len(results["panel/rules.tsv"])
    assert bool(len(results["biomarkers.tsv"])) == bool(shifted)
    assert ("panel" in set(results["enrichment/terms.tsv"]["list"])) == bool(shifted)
    assert ("do not beat chance" in " ".join(results["enrichment/notes.txt"])) != bool(shifted)
