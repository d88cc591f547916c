"""Which genes predict each other's state."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rulomics.arrays import Floats
from rulomics.data.dataset import symbol_or_id
from rulomics.network.graphml import one_network
from rulomics.report.page import Block, figure, file_table, paragraph
from rulomics.report.style import BLUE, DIVERGING, DOWN, GREY, PINK, UP, VERMILION, new_figure, shortened
from rulomics.result_files import ResultFiles
from rulomics.rules.text import display_names
from rulomics.words import counted, directions

_DRAWN = 60
_EDGE_COLUMNS = ["source", "target", "sign", "confidence", "stability"]


def blocks(results: ResultFiles) -> Iterator[Block]:
    if "network/edges.tsv" not in results:
        return
    alpha = results.settings["network"]["alpha"]
    yield paragraph(
        "An edge says that one gene's level predicts whether another, a target, is high or low: each of "
        f"its intervals is right in at least α = {alpha:.0%} of the samples. Edges are predictive, not "
        "causal. Targets differ between the classes, so many edges only reflect that two genes follow the "
        "same class."
    )
    yield from map(paragraph, results["network/notes.txt"])
    among_targets, with_all = (
        one_network(results["network/edges.tsv"], results["network/nodes.tsv"], kind) for kind in (1, 2)
    )
    edges = with_all[0]
    if edges.empty:
        return
    if count := len(among_targets[0]):
        drawn = f"{_DRAWN} surest of the " if count > _DRAWN else ""
        yield figure(
            "network",
            network_figure(*among_targets, most=_DRAWN, case=results.data.case, kind=results.data.kind),
            f"Type 1: the {drawn}{counted(count, 'edge')} among the targets. An arrow points at the gene "
            "that is predicted.",
        )
    yield figure(
        "predictors",
        predictors_figure(*with_all),
        f"Type 2: all genes as predictors give {counted(len(edges), 'edge')}; these genes predict the most "
        "targets. Stability is the share of bootstrap samples in which an edge is found again.",
    )
    yield figure(
        "false_edges",
        false_edges_figure(results["network/summary.tsv"]),
        "The edges found at each α, and those found after shuffling the targets. Trust an α at which the "
        "two lie far apart.",
    )
    yield file_table("network/edges.tsv", _readable(edges), "The edges, surest first.")
    if len(modules := results["network/modules.tsv"]):
        yield file_table("network/modules.tsv", modules, "Densely connected groups of genes (MCODE).")


def _readable(edges: pd.DataFrame) -> pd.DataFrame:
    """With the symbols too, where they are not the ids."""
    symbols = [f"{end}_symbol" for end in ("source", "target")]
    telling = (edges[symbols[0]] != edges["source"]) & (edges[symbols[0]] != "")
    return surest_first(edges).filter([*symbols * bool(telling.any()), *_EDGE_COLUMNS])


_POSITIVE, _NEGATIVE = "#444444", PINK
_MOST_LABELS = 100
_MOST_LINES = 20_000
_PREDICTORS = 30
_ARROWS: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.0014}
_ARROWS |= {"headwidth": 7, "headlength": 10, "headaxislength": 9}
_GOLDEN = (5**0.5 - 1) / 2


def network_figure(
    edges: pd.DataFrame, nodes: pd.DataFrame, most: int, case: str, kind: str = "expression"
) -> Figure:
    """The network's `most` stable edges. Genes are coloured by their change in the class `case`."""
    edges = surest_first(edges).head(most)
    figure, axes = new_figure(7, 7.2)
    draw_network(axes, edges, nodes)
    add_legend(figure, (nodes["role"] != "target").any(), shortened(case), kind)
    return figure


def surest_first(edges: pd.DataFrame) -> pd.DataFrame:
    measures = [column for column in ("stability", "confidence") if column in edges]
    return edges.sort_values(measures, ascending=False, kind="stable")


def draw_network(axes: Axes, edges: pd.DataFrame, nodes: pd.DataFrame) -> None:
    """Targets stand on a circle, with arrows for the edges among them.

    Other genes are diamonds: inside, among the targets that they predict, or outside if that is only one.
    """
    targets = _targets(nodes)
    angles = np.linspace(0.5, -1.5, len(targets), endpoint=False) * np.pi
    places = pd.Series(np.exp(1j * angles), targets["gene"])
    among = edges["source"].isin(places.index)
    if not among.all():
        _draw_sources(axes, edges[~among], places)
    _draw_arrows(axes, edges[among], places, opacity=0.7 if among.all() else 0.25)
    colours = np.where(targets["status"] == "up", UP, DOWN)
    x, y = _plane(places)
    axes.scatter(x, y, min(150, 6000 / len(targets)), colours, edgecolors="white", zorder=3)
    radius = 1.08 if among.all() else 1.25
    if len(targets) <= _MOST_LABELS:
        _label(axes, places, targets["name"], radius)
    reach = radius + 0.1 + 0.032 * targets["name"].str.len().max()
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_axis_off()


def add_legend(figure: Figure, others: bool, case: str, kind: str = "expression") -> None:
    raised, lowered = directions(kind)
    keys = [
        ("o", UP, f"{raised} in {case}"),
        ("o", DOWN, lowered),
        *[("D", GREY, "other gene")] * bool(others),
    ]
    keys += [("", _POSITIVE, "positive edge"), ("", _NEGATIVE, "negative edge")]
    lines = [Line2D([], [], marker=mark, color=colour, ls="" if mark else "-") for mark, colour, _ in keys]
    figure.legend(lines, [label for *_, label in keys], loc="outside lower center", ncols=len(keys))


def predictors_figure(edges: pd.DataFrame, nodes: pd.DataFrame) -> Figure:
    """The genes that predict most targets, against those targets, with each edge's sign and stability."""
    measure = "stability" if "stability" in edges else "confidence"
    best = edges.groupby("source", sort=False)[measure].sum().nlargest(_PREDICTORS).index
    targets = _targets(nodes).head(2 * _PREDICTORS)
    cells = edges[edges["source"].isin(best)].assign(shade=lambda rows: rows["sign"] * rows[measure])
    grid = cells.pivot(index="source", columns="target", values="shade").reindex(
        best, columns=targets["gene"]
    )
    figure, axes = new_figure(3.2 + 0.2 * max(len(targets), 8), 1.8 + 0.18 * max(len(best), 8))
    image = axes.imshow(grid.to_numpy(float), cmap=DIVERGING, vmin=-1, vmax=1, aspect="auto")
    axes.set_xticks(range(len(targets)), targets["name"], rotation=90, fontsize=8)
    axes.set_yticks(range(len(best)), _names(nodes)[best], fontsize=8)
    axes.set(xlabel="target", ylabel="source")
    figure.colorbar(image, label=f"sign × {measure}", shrink=0.6)
    return figure


def false_edges_figure(summary: pd.DataFrame) -> Figure:
    """From summary.tsv: the edges at each α, beside the number that shuffled targets get."""
    figure, panels = new_figure(7.5, 3, ncols=2)
    for axes, (kind, rows) in zip(panels, summary.groupby("type"), strict=True):
        axes.plot(rows["alpha"], rows["edges"], "o-", color=BLUE, label="found")
        axes.plot(rows["alpha"], rows["false_edges"], "s--", color=VERMILION, label="by chance")
        axes.set(title=f"Type {kind}", xlabel="confidence α", ylabel="edges")
        axes.invert_xaxis()
    panels[0].legend()
    return figure


def _names(nodes: pd.DataFrame) -> pd.Series:
    """By gene id. A symbol that the network's targets share gets its id too."""
    names = pd.Series(symbol_or_id(nodes["symbol"], nodes["gene"]), nodes.index)
    targets = nodes[nodes["role"] == "target"]
    names.loc[targets.index] = display_names(targets["gene"], targets["symbol"])
    return pd.Series([shortened(name, 20) for name in names], nodes["gene"])


def _targets(nodes: pd.DataFrame) -> pd.DataFrame:
    named = nodes.assign(name=_names(nodes).to_numpy())
    return named[named["role"] == "target"].sort_values("status", ascending=False, kind="stable")


def _draw_sources(axes: Axes, edges: pd.DataFrame, places: pd.Series) -> None:
    edges = edges.nlargest(_MOST_LINES, "confidence")
    ends = pd.Series(places[edges["target"]].to_numpy(), edges["source"]).groupby(level=0, sort=False)
    centres, alone = ends.sum() / ends.size(), ends.size() == 1
    # A sunflower's spiral spreads genes of the same targets evenly over a small disc.
    turn = np.arange(len(centres))
    spread = np.sqrt(turn * 2**0.5 % 1) * np.exp(2j * np.pi * _GOLDEN * turn)
    spots = centres * np.where(alone, 1.14, 0.85) + np.where(alone, 0.08, 0.1) * spread
    lines = np.stack([_plane(spots[edges["source"]]).T, _plane(places[edges["target"]]).T], axis=1)
    colours = to_rgba_array([_NEGATIVE, _POSITIVE], min(0.5, 3 / len(edges) ** 0.5))[(edges["sign"] >= 0) * 1]
    axes.add_collection(LineCollection(list(lines), colors=colours, linewidths=0.4, rasterized=True))
    axes.plot(*_plane(spots), "D", color=GREY, markersize=2, markeredgewidth=0, rasterized=True)


def _draw_arrows(axes: Axes, edges: pd.DataFrame, places: pd.Series, opacity: float) -> None:
    """Each arrow keeps a little to its right, so that a reciprocal pair shows as two."""
    if edges.empty:
        return
    start, end = (places[edges[column]].to_numpy() for column in ("source", "target"))
    along = (end - start) / abs(end - start)
    gap = np.minimum(0.06, abs(end - start) / 4) * along
    axes.quiver(
        *_plane(start + gap - 0.012j * along),
        *_plane(end - start - 2 * gap),
        color=to_rgba_array([_NEGATIVE, _POSITIVE], opacity)[(edges["sign"] >= 0) * 1],
        **_ARROWS,
    )


def _label(axes: Axes, places: pd.Series, names: pd.Series, radius: float) -> None:
    """Names run outward from the circle, and are never upside down."""
    for place, name in zip(places, names, strict=True):
        left = place.real < -1e-9
        angle = np.angle(-place if left else place, deg=True)
        style: dict[str, Any] = {"ha": "right" if left else "left", "va": "center", "rotation_mode": "anchor"}
        axes.text(radius * place.real, radius * place.imag, name, rotation=angle, fontsize=8, **style)


def _plane(points: pd.Series | np.ndarray) -> Floats:
    """2 × points, from complex numbers."""
    return np.array([np.real(points), np.imag(points)])
