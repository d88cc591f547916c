"""A network as the paper draws it."""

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
from rulomics.papers.figure_style import DOWN, UP, shortened
from rulomics.report.colours import GREY, PINK
from rulomics.rules.text import display_names
from rulomics.words import directions

_POSITIVE, _NEGATIVE = "#444444", PINK
_MOST_LABELS = 100
_MOST_LINES = 20_000
_ARROWS: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.0014}
_ARROWS |= {"headwidth": 7, "headlength": 10, "headaxislength": 9}
_GOLDEN = (5**0.5 - 1) / 2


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
