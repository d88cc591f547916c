"""Which genes predict each other's state."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.network.graphml import one_network
from rulomics.report import plots
from rulomics.report.colours import BLACK, GREY, MUTED, class_colours
from rulomics.report.page import Block
from rulomics.report.page_blocks import figure, paragraph, table
from rulomics.result_files import ResultFiles
from rulomics.rules.text import display_names
from rulomics.words import counted, directions

_DRAWN = 60
_PREDICTORS = 30
_MOST_ROWS = 50_000
_EDGE_COLUMNS = ["source", "target", "sign", "confidence", "correlation", "q_value", "stability"]
_SIGNS = {"positive edge": "#444444", "negative edge": MUTED[5]}


def network_blocks(results: ResultFiles) -> Iterator[Block]:
    settings = results.settings["network"]
    alpha = settings["alpha"]
    yield paragraph(
        "An edge says that one gene's level predicts whether another, a target, is high or low: each of "
        f"its intervals is right in at least α = {alpha:.0%} of the samples. Edges are predictive, not "
        "causal."
    )
    if is_tested := settings["treatment"] == "corrected" and settings["permutations"]:
        yield paragraph("Its two genes also vary together inside the classes: that is its correlation.")
    yield from map(paragraph, results["network/notes.txt"])
    (among_targets, targets), (edges, nodes) = (
        one_network(results["network/edges.tsv"], results["network/nodes.tsv"], kind) for kind in (1, 2)
    )
    if edges.empty:
        return
    if count := len(among_targets):
        yield figure(
            "network",
            _circle(_strongest_first(among_targets).head(_DRAWN), targets, results.data),
            f"Type 1: the {f'{_DRAWN} strongest of the ' * (count > _DRAWN)}{counted(count, 'edge')} among "
            "the targets. An arrow points at the gene that is predicted.",
        )
    yield figure(
        "predictors",
        _predictors(edges, nodes),
        f"Type 2: all genes as predictors give {counted(len(edges), 'edge')}; these genes predict the most "
        "targets. Stability is the share of bootstrap samples in which an edge is found again.",
    )
    for kind, rows in () if is_tested else results["network/summary.tsv"].groupby("type"):
        caption = (
            f"Type {kind}: the edges at each α, and those found when genes are shuffled within their class."
        )
        yield figure(f"false_edges_type_{kind}", _false_edges(rows), caption, "half")
    symbols = ["source_symbol", "target_symbol"] * bool((edges["source_symbol"] != edges["source"]).any())
    some = f" These are the first {_MOST_ROWS:,}; network/edges.tsv has all." * (len(edges) > _MOST_ROWS)
    shown = _strongest_first(edges).head(_MOST_ROWS).filter([*symbols, *_EDGE_COLUMNS])
    yield table("edges", shown, f"The edges, strongest first.{some}")
    if len(modules := results["network/modules.tsv"]):
        yield table("modules", modules, "Densely connected groups of genes (MCODE).")


def _strongest_first(edges: pd.DataFrame) -> pd.DataFrame:
    return edges.sort_values("correlation", key=abs, ascending=False, kind="stable")


def _names(nodes: pd.DataFrame) -> pd.Series:
    return pd.Series(display_names(nodes["gene"], nodes["symbol"]), nodes["gene"])


def _circle(edges: pd.DataFrame, nodes: pd.DataFrame, data: Dataset) -> plots.Plot:
    """The targets that have an edge, in the colour of the class in which they are higher."""
    nodes = nodes[nodes["gene"].isin([*edges["source"], *edges["target"]])].sort_values(
        "status", kind="stable"
    )
    names = _names(nodes)
    places = pd.Series(np.exp(2j * np.pi * (np.arange(len(nodes)) + 0.5) / len(nodes)), names.index)
    colours = class_colours(data.class_names)
    case, others = colours.pop(data.case), list(colours.values())
    traces = [
        plots.line(np.full(1, np.nan), np.full(1, np.nan), name, color=colour)
        for name, colour in _SIGNS.items()
    ]
    looks = zip(
        ("up", "down"), directions(data.kind), (case, others[0] if len(others) == 1 else GREY), strict=True
    )
    for status, word, colour in looks:
        own = (nodes["status"] == status).to_numpy()
        at = places.to_numpy()[own]
        dots = plots.points(at.real, at.imag, names[own], f"{word} in {data.case}", color=colour, size=12)
        upright = np.select([at.imag > 0.7, at.imag < -0.7], ["top", "bottom"], "middle")
        sides = [f"{up} {'right' if x > 0 else 'left'}" for up, x in zip(upright, at.real, strict=True)]
        traces.append(
            dots | {"mode": "markers+text", "text": names[own], "textposition": sides, "cliponaxis": False}
        )
    arrows = [
        {
            "axref": "x",
            "ayref": "y",
            "ax": start.real,
            "ay": start.imag,
            "x": end.real,
            "y": end.imag,
            "text": "",
        }
        | {"arrowhead": 2, "arrowwidth": 1, "arrowsize": 1.5, "standoff": 7, "startstandoff": 7}
        | {"arrowcolor": _SIGNS["negative edge" if sign < 0 else "positive edge"], "opacity": 0.7}
        for start, end, sign in zip(
            places[edges["source"]].round(3), places[edges["target"]].round(3), edges["sign"], strict=True
        )
    ]
    across, up = plots.axis(visible=False, range=[-1.7, 1.7]), plots.axis(visible=False, scaleanchor="x")
    return plots.plot(traces, across, up, 560, annotations=arrows)


def _predictors(edges: pd.DataFrame, nodes: pd.DataFrame) -> plots.Plot:
    """The genes that predict most targets, against those targets, with each edge's sign and stability."""
    measure = "stability" if "stability" in edges else "confidence"
    best = edges.groupby("source", sort=False)[measure].sum().nlargest(_PREDICTORS).index
    cells = edges[edges["source"].isin(best)].assign(shade=lambda rows: rows["sign"] * rows[measure])
    grid = cells.pivot(index="source", columns="target", values="shade").reindex(best)
    names = _names(nodes[nodes["gene"].isin([*grid.index, *grid.columns])])
    sources, targets = names[grid.index].tolist(), names[grid.columns].tolist()
    heat = {"type": "heatmap", "x": targets, "y": sources, "z": grid.to_numpy(float), "xgap": 1, "ygap": 1}
    small = {"tickfont": {"size": 10}, "showgrid": False}
    return plots.plot(
        [heat | plots.colour_scale(f"sign × {measure}", 1)],
        plots.named_axis(targets, "target", tickangle=-90, **small),
        plots.named_axis(sources, "source", autorange="reversed", **small),
        200 + 14 * len(sources),
    )


def _false_edges(summary: pd.DataFrame) -> plots.Plot:
    traces = [
        plots.line(summary["alpha"], summary["edges"], "found", "lines+markers", color=BLACK),
        plots.line(
            summary["alpha"], summary["false_edges"], "by chance", "lines+markers", color=GREY, dash="dash"
        ),
    ]
    return plots.plot(traces, plots.axis("confidence α", autorange="reversed"), plots.axis("edges"), 280)
