"""Wang and Gotoh (2010): every table and figure, as published and as corrected."""

from collections.abc import Mapping
from functools import partial

from rulomics.data.dataset import Dataset
from rulomics.papers.networks import tables
from rulomics.papers.networks.examples import add_examples
from rulomics.papers.networks.figures import networks_figure, patterns_figure
from rulomics.papers.networks.networks import SHAPE, build_network
from rulomics.papers.results import PaperResults
from rulomics.papers.setup import Setup

# Item → the type of network, and how the item is made from it or the α at which it is drawn.
_TABLES = {
    "table_01": (1, tables.degree_table),
    "table_01_tests": (1, tables.direction_table),
    "table_02": (1, tables.pattern_table),
    "table_03": (1, tables.module_table),
    "table_04": (2, tables.degree_table),
    "table_05": (2, tables.contrast_table),
    "table_06": (2, tables.module_table),
}
_TERM_TABLES = {"table_S1": 1, "table_S2": 2}
_FIGURES = {
    "figure_01": (1, 0.95),
    "figure_02": (1, 0.85),
    "figure_03": (1, 0.8),
    "figure_05": (2, 0.85),
    "figure_06": (2, 0.8),
}
_EXAMPLES = ("table_07", "table_08", "table_09", "table_10")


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
        tables.add_table(results, item, pairs[kind], make)
    add_examples(results, colon)
    for item, kind in _TERM_TABLES.items():
        if setup.libraries:
            tables.add_table(
                results, item, pairs[kind], partial(tables.term_table, libraries=setup.libraries)
            )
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
