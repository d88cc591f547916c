"""Tables 1 to 6, S1 and S2, each under both treatments."""

from collections.abc import Callable, Sequence

import pandas as pd

from rulomics.biology.gene_sets import Library
from rulomics.biology.overrepresentation import Background
from rulomics.network.degrees import direction_tests, in_degree_test, patterns
from rulomics.papers.networks.networks import ALPHA, Network, Pair
from rulomics.papers.results import PaperResults

_TERM_COLUMNS = ["module", "library", "term", "name", "hits", "size", "p_value", "q_value", "genes"]

#: A table, and its numbers by the names under which they are compared with the printed ones.
Made = tuple[pd.DataFrame, dict[str, float]]


def add_table(results: PaperResults, item: str, pair: Pair, make: Callable[[Network], Made]) -> None:
    """One table with a block of rows for each treatment."""
    made = {treatment: make(network) for treatment, network in pair.items()}
    tables = {treatment: table for treatment, (table, _) in made.items()}
    results.tables[item] = pd.concat(tables, names=["treatment"]).reset_index("treatment")
    for quantity, number in made["published"][1].items():
        results.record(item, quantity, number, made["corrected"][1].get(quantity, float("nan")))


def degree_table(network: Network) -> Made:
    """Tables 1 and 4. A cell is `degree (in-degree)`."""
    counts = _with_average(network)
    counts["gene"] = counts["gene"].map(network.genes["name"])
    counts["cell"] = [f"{row.degree} ({row.in_degree})" if row.degree else "0" for row in counts.itertuples()]
    table = counts.pivot_table("cell", ["gene", "status"], "alpha", "first", sort=False).reset_index()
    return table, {
        f"{row['gene']}, α {row['alpha']}, {measure.replace('_', '-')}": row[measure]
        for row in counts.to_dict("records")
        for measure in ("degree", "in_degree")
    }


def direction_table(network: Network) -> Made:
    """The paired tests that the text reports on Table 1."""
    table = _tests(network, direction_tests)
    return table, {f"{row.hypothesis}, α {row.alpha}, p": round(row.p_value, 4) for row in table.itertuples()}


def pattern_table(network: Network) -> Made:
    """Table 2."""
    table = patterns(network.at(ALPHA), network.status)
    table["gene"] = table["gene"].map(network.genes["name"])
    cells = table.drop(columns="status").melt("gene").dropna()
    return table, {f"{gene}, {pattern.replace('_', ' ')}": count for gene, pattern, count in cells.to_numpy()}


def contrast_table(network: Network) -> Made:
    """Table 5."""
    table = _tests(network, in_degree_test).rename(columns={"mean": "up", "against": "down"})
    numbers = {}
    for row in table.itertuples():
        numbers[f"α {row.alpha}, mean in-degree of up genes"] = row.up
        numbers[f"α {row.alpha}, mean in-degree of down genes"] = row.down
        numbers[f"α {row.alpha}, p"] = round(row.p_value, 4)
    return table, numbers


def module_table(network: Network) -> Made:
    """Tables 3 and 6."""
    rows = []
    numbers: dict[str, float] = {}
    for number, module in enumerate(network.modules(), 1):
        genes = network.genes.loc[module.nodes]
        up, down = (genes["name"][genes["status"] == status] for status in ("up", "down"))
        sizes = {
            "nodes": len(genes),
            "edges": module.edges,
            "clustering coefficient": round(module.density, 2),
        }
        names = {"up genes": ", ".join(up), "down genes": ", ".join(down)}
        rows.append({"module": number, **sizes, "score": module.score, **names})
        numbers |= {
            f"module {number}, {name}": size for name, size in (sizes | {"up genes": len(up)}).items()
        }
    return pd.DataFrame(rows), numbers | {"modules": len(rows)}


def term_table(network: Network, libraries: Sequence[Library]) -> Made:
    """Tables S1 and S2. As in BiNGO, the reference is the whole annotation, and every term is tested."""
    tables = []
    for library in libraries:
        symbols = [*network.genes["symbol"], *library.symbols.to_pylist()]
        background = Background.of(library, symbols, min_size=1, max_size=None)
        for number, module in enumerate(network.modules(), 1):
            tables.append(
                background.test(module.nodes).assign(module=number, library=library.name)[_TERM_COLUMNS]
            )
    terms = pd.concat(tables).sort_values(["module", "p_value"])
    # The treatments' modules differ, so only the published ones have numbers to compare.
    numbers = {f"module {row.module}, {row.term}, p": row.p_value for row in terms.itertuples()}
    return terms[(terms["hits"] > 1) & (terms["p_value"] <= 0.05)], numbers if network.legacy else {}


def _with_average(network: Network) -> pd.DataFrame:
    """The degrees at each α, as text, and their rounded means as the α `average`."""
    counts = network.degrees()
    means = counts.drop(columns="alpha").groupby(["gene", "status"], sort=False).mean().round().astype(int)
    counts["alpha"] = counts["alpha"].map("{:g}".format)
    return pd.concat([counts, means.reset_index().assign(alpha="average")], ignore_index=True)


def _tests(network: Network, test: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    tests = {alpha: test(counts) for alpha, counts in _with_average(network).groupby("alpha", sort=False)}
    return pd.concat(tests, names=["alpha"]).reset_index("alpha")
