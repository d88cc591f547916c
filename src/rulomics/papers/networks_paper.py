"""Wang and Gotoh (2010): every table and figure, as published and as corrected."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.arrays import Floats, Ints, Texts
from rulomics.biology.gene_sets import Library
from rulomics.biology.overrepresentation import Background
from rulomics.data.dataset import Dataset
from rulomics.discretise.mdl import cut_points
from rulomics.network.degrees import PATTERNS, degrees, direction_tests, in_degree_test, patterns
from rulomics.network.edges import ALPHAS, Targets, find_edges
from rulomics.network.infer import is_up, status_signs
from rulomics.network.mcode import Module, find_modules
from rulomics.network.within_class import WithinClass
from rulomics.papers.figure_style import DOWN, UP, new_figure
from rulomics.papers.networks_figures import add_legend, draw_network
from rulomics.papers.paper_inputs import Setup
from rulomics.papers.paper_results import PaperResults
from rulomics.source import WORKFLOW
from rulomics.tables import read_table

_TERM_TABLES = {"table_S1": 1, "table_S2": 2}
_FIGURES = {
    "figure_01": (1, 0.95),
    "figure_02": (1, 0.85),
    "figure_03": (1, 0.8),
    "figure_05": (2, 0.85),
    "figure_06": (2, 0.8),
}
_EXAMPLES = ("table_07", "table_08", "table_09", "table_10")
SHAPE = (62, 2000)
ALPHA = 0.8
GRIDS = {1: ALPHAS, 2: ALPHAS[:5]}
_TERM_COLUMNS = ["module", "library", "term", "name", "hits", "size", "p_value", "q_value", "genes"]

#: A table, and its numbers by the names under which they are compared with the printed ones.
Made = tuple[pd.DataFrame, dict[str, float]]
_SAMPLES = np.array([1, 2, 61, 62])
_TARGET, _SOURCE = 249, 245
_STATES = np.array(["Downregulation", "Upregulation"], dtype=object)
_ROLES = {"down": ("S", DOWN), "up": ("A", UP)}


@dataclass(frozen=True, eq=False)
class Network:
    """Genes are columns of the data, counted from 0."""

    edges: pd.DataFrame  #: at the lowest α of `alphas`
    alphas: tuple[float, ...]
    genes: pd.DataFrame  #: by column: the paper's `name`, today's `symbol`, and `status`
    targets: pd.Index  #: in the order of the paper's tables
    legacy: bool

    @property
    def status(self) -> pd.Series:
        return self.genes["status"][self.targets]

    def at(self, alpha: float) -> pd.DataFrame:
        return self.edges[self.edges["confidence"] >= alpha]

    def degrees(self) -> pd.DataFrame:
        return degrees(self.edges, self.status, self.alphas)

    def hubs(self, alpha: float) -> int:
        """The number of targets that most of the genes predict."""
        return int((self.at(alpha)["target"].value_counts() > len(self.genes) / 2).sum())

    def modules(self) -> list[Module]:
        return find_modules(self.at(ALPHA)["source"], self.at(ALPHA)["target"], self.legacy)


#: One type of network, by treatment.
Pair = dict[str, Network]


def paper_genes() -> pd.DataFrame:
    """By column from 0: the 18 targets, CSRP1 with three columns, and other genes that the paper names."""
    genes = read_table(WORKFLOW / "resources" / "networks_genes.tsv")
    return genes.set_index(genes["column"].to_numpy() - 1)


def build_network(colon: Dataset, kind: int, treatment: str) -> Network:
    """Type 1 merges a gene's columns, keeping any edge that one of them gives. Type 2 takes the first.

    Here `corrected` mends only the paper's own slips, to show what rests on them: a source needs a cut, and
    signs come from the rules. No edge is tested within the classes.
    """
    data, named = colon, paper_genes()
    genes = pd.DataFrame({"name": np.arange(1, SHAPE[1] + 1).astype(str), "symbol": colon.symbols})
    genes.loc[named.index, ["name", "symbol"]] = named[["name", "symbol"]]
    genes["status"] = np.where(is_up(data), "up", "down")

    names = named["name"][named["role"] == "target"]
    first = names.index.to_series().groupby(names).transform("first")
    columns = names.index.to_numpy() if kind == 1 else first.unique()
    targets = Targets.of(data.values, data.labels, columns, corrected=False)
    edges = find_edges(data.values, targets, min(GRIDS[kind]), WithinClass.of(data, shuffles=0, seed=0))
    edges = (
        edges.assign(sign=status_signs(data, edges)) if treatment == "published" else edges.query("cuts > 0")
    )
    if kind == 1:
        edges = edges[edges["source"].isin(columns)].sort_values("confidence", ascending=False, kind="stable")
        edges = edges.assign(source=edges["source"].map(first), target=edges["target"].map(first))
        edges = edges[edges["source"] != edges["target"]].drop_duplicates(["source", "target"])
    return Network(edges, GRIDS[kind], genes, pd.Index(first.unique()), legacy=treatment == "published")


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


def add_examples(results: PaperResults, colon: Dataset) -> None:
    """Tables 7 to 10: the paper's worked example, in which gene 245 predicts gene 249."""
    target = colon.values[:, _TARGET - 1]
    states = _intervals(target, cut_points(target, colon.labels))
    _add_pair(results, ("table_07", "table_08"), colon, _TARGET, "class", colon.classes)
    _add_pair(results, ("table_09", "table_10"), colon, _SOURCE, f"gene {_TARGET}", _STATES[states])
    results.record("table_08", "leave-one-out accuracy", 100 * _leave_one_out(target, colon.labels))


def _add_pair(
    results: PaperResults, items: tuple[str, str], colon: Dataset, gene: int, heading: str, decisions: Texts
) -> None:
    """An excerpt of a decision table, as measured and as cut, and the rules of `gene`."""
    labels = np.unique(decisions, return_inverse=True)[1]
    columns = {f"gene {number}": colon.values[:, number - 1] for number in (1, gene, colon.values.shape[1])}
    cut = {name: _interval_names(values, cut_points(values, labels)) for name, values in columns.items()}
    for item, cells in zip(items, (pd.DataFrame(columns), pd.DataFrame(cut)), strict=True):
        results.tables[item] = cells.assign(**{heading: decisions}).iloc[_SAMPLES - 1]
        results.tables[item].insert(0, "sample", _SAMPLES)

    values = columns[f"gene {gene}"]
    for sample in _SAMPLES:
        results.record(items[0], f"gene {gene}, sample {sample}", values[sample - 1])
    cuts = cut_points(values, labels)
    results.record(items[1], f"gene {gene}, cut", cuts[0])
    for side, members in (("low", values <= cuts[0]), ("high", values > cuts[0])):
        confidence = np.bincount(labels[members]).max() / members.sum()
        results.record(items[1], f"gene {gene} {side}, confidence", 100 * confidence)


def _intervals(values: Floats, cuts: Floats) -> Ints:
    return np.searchsorted(cuts, values)


def _interval_names(values: Floats, cuts: Floats) -> Texts:
    bounds = ["-inf", *(f"{cut:.4f}" for cut in cuts), "inf"]
    names = [f"({low}, {high}]" for low, high in pairwise(bounds)] if len(cuts) else ["All"]
    return np.array(names, dtype=object)[_intervals(values, cuts)]


def _leave_one_out(values: Floats, labels: Ints) -> float:
    """The accuracy of one gene's rules, with the cut fitted again without each sample."""
    right = 0
    for sample in range(len(values)):
        others = np.arange(len(values)) != sample
        intervals = _intervals(values, cut_points(values[others], labels[others]))
        right += np.bincount(labels[others & (intervals == intervals[sample])]).argmax() == labels[sample]
    return right / len(values)


def networks_figure(pair: Pair, alpha: float) -> Figure:
    figure, panels = new_figure(12, 6.9, ncols=2)
    for axes, (treatment, network) in zip(panels, pair.items(), strict=True):
        genes, edges = network.genes.loc[network.targets], network.at(alpha)
        nodes = pd.DataFrame({"gene": genes.index, "symbol": genes["name"], "status": genes["status"]})
        draw_network(axes, edges, nodes.assign(role="target"))
        axes.set_title(f"{treatment}: {len(edges):,} edges at α = {alpha}")
    add_legend(figure, others=not edges["source"].isin(genes.index).all(), case="tumours")
    return figure


def patterns_figure(pair: Pair) -> Figure:
    """The eight patterns, each with its number of edges in the Type 1 network."""
    totals = {
        treatment: patterns(one.at(ALPHA), one.status).iloc[:, 2:].sum() for treatment, one in pair.items()
    }
    figure, panels = new_figure(9, 4.6, nrows=2, ncols=4)
    for axes, (number, (own, end, other)) in zip(panels.flat, PATTERNS.items(), strict=True):
        for x, y, status in [(0, 1, own), (-1, 0, other), (0, 0, other), (1, 0, other)]:
            letter, colour = _ROLES[status]
            circle = {"boxstyle": "circle", "color": colour}
            axes.text(x, y, letter, ha="center", va="center", color="white", bbox=circle)
        arrow = {"arrowstyle": "->" if end == "source" else "<-", "shrinkA": 12, "shrinkB": 12}
        for x in (-1, 0, 1):
            axes.annotate("", (x, 0), (0, 1), arrowprops=arrow)
        counts = ", ".join(f"{treatment} {total[f'pattern_{number}']}" for treatment, total in totals.items())
        axes.set(title=f"Pattern {number}\n{counts}", xlim=(-1.5, 1.5), ylim=(-0.4, 1.2))
        axes.set_axis_off()
    figure.supxlabel(f"S: down in tumours. A: up in tumours. Edges of Type 1 at α = {ALPHA}.", fontsize=9)
    return figure


# Item → the type of network, and how the item is made from it or the α at which it is drawn.
_TABLES = {
    "table_01": (1, degree_table),
    "table_01_tests": (1, direction_table),
    "table_02": (1, pattern_table),
    "table_03": (1, module_table),
    "table_04": (2, degree_table),
    "table_05": (2, contrast_table),
    "table_06": (2, module_table),
}


def regenerate(datasets: Mapping[str, Dataset | str], setup: Setup) -> PaperResults:
    results, colon = PaperResults(), datasets["colon"]
    if not isinstance(colon, str) and colon.values.shape != SHAPE:
        colon = f"The paper's genes are columns of Alon's {SHAPE[0]} × {SHAPE[1]} matrix, which this is not."
    if isinstance(colon, str):
        for item in [*_TABLES, *_EXAMPLES, *_TERM_TABLES, *_FIGURES]:
            results.not_run(item, colon)
        return results

    pairs = {
        kind: {treatment: build_network(colon, kind, treatment) for treatment in ("published", "corrected")}
        for kind in (1, 2)
    }
    for item, (kind, make) in _TABLES.items():
        add_table(results, item, pairs[kind], make)
    add_examples(results, colon)
    for item, kind in _TERM_TABLES.items():
        if setup.libraries:
            add_table(results, item, pairs[kind], partial(term_table, libraries=setup.libraries))
            results.not_run(item, "The gene sets at hand give this term to none of the module's genes.")
        else:
            results.not_run(item, "GO's gene sets could not be had.")
    for item, (kind, alpha) in _FIGURES.items():
        results.figures[item] = networks_figure(pairs[kind], alpha)
        networks = pairs[kind].values()
        results.record(item, "edges", *(len(network.at(alpha)) for network in networks))
        results.record(item, "hubs", *(network.hubs(alpha) for network in networks))
    results.figures["figure_04"] = patterns_figure(pairs[1])
    return results
