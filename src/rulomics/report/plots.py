"""The kinds of plot that sections share, as the JSON that plotly.js draws.

All their strings are plain text, in which a line break is kept: the page escapes what plotly.js would take
for markup. Only a `hovertemplate` is left as it is, so it never holds a user's text.
"""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset
from rulomics.report.colours import BLACK, DIVERGING, GREY, class_colours

Plot = dict[str, Any]
Trace = dict[str, Any]

DOTTED = {"color": GREY, "dash": "dot", "width": 1}
PERCENT = {"tickformat": ".0%"}
_MARKERS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "triangle-down", "hexagram")


def plot(
    traces: Iterable[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 340, **more: Any
) -> Plot:
    return {"data": list(traces), "layout": {"xaxis": x, "yaxis": y, "height": height, **more}}


def axis(title: str = "", width: int = 44, /, **more: Any) -> dict[str, Any]:
    return {"title": {"text": wrapped(title, width)}, **more}


def named_axis(names: Iterable[Any], title: str = "", /, **more: Any) -> dict[str, Any]:
    """An axis of names, in this order. Names such as `001` or `1-Mar` stay as they are."""
    return axis(title, type="category", categoryorder="array", categoryarray=list(names), **more)


def rows_axis(labels: Sequence[str], width: int = 26) -> dict[str, Any]:
    """An axis whose positions 0, 1, … run downward under `labels`, which may repeat."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [wrapped(label, width) for label in labels]}
    return axis(range=[len(labels) - 0.4, -0.6], showgrid=False, **ticks)


def rows_height(labels: Sequence[str], width: int = 26) -> int:
    lines = max(wrapped(label, width).count("\n") + 1 for label in labels)
    return 110 + len(labels) * (9 + 14 * lines)


def wrapped(text: Any, width: int = 28) -> str:
    """A long label takes more lines, and is never cut."""
    return textwrap.fill(str(text), width) or str(text)


def points(x: ArrayLike, y: ArrayLike, hover: ArrayLike, name: str = "", /, **marker: Any) -> Trace:
    """Dots that say what they are when pointed at. With a `name` they are in the legend."""
    told = {"hovertext": hover, "hoverinfo": "text", "name": wrapped(name), "showlegend": bool(name)}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **told}


def line(x: ArrayLike, y: ArrayLike, name: str = "", mode: str = "lines", /, **look: Any) -> Trace:
    told = {"name": wrapped(name, 34), "showlegend": bool(name), "hoverinfo": "x+y+name" if name else "skip"}
    return {"type": "scatter", "mode": mode, "x": x, "y": y, "line": look, **told}


def sample_names(data: Dataset) -> np.ndarray:
    """What pointing at a sample shows: its name, class and cohort."""
    columns = [data.fields[name] for name in (data.roles.class_from, data.roles.cohort_from) if name]
    return np.array(["\n".join(map(str, row)) for row in zip(data.samples, *columns, strict=True)], object)


def sample_points(
    data: Dataset, x: np.ndarray, y: Floats, hover: np.ndarray | None = None, symbols: ArrayLike = "circle"
) -> Iterator[Trace]:
    """A dot for each sample, in its class's colour."""
    hover = sample_names(data) if hover is None else hover
    size, shapes = float(np.clip(60 / len(x) ** 0.5, 5, 8)), np.broadcast_to(symbols, len(x))
    for at, (name, colour) in enumerate(class_colours(data.class_names).items()):
        own, look = data.labels == at, {"color": colour, "size": size, "opacity": 0.85}
        yield points(x[own], y[own], hover[own], symbol=shapes[own], **look) | {"legendgroup": str(at)}
        yield key(str(name), **look) | {"legendgroup": str(at)}  # the dots' own would have the first's shape


def key(name: str, **marker: Any) -> Trace:
    """An entry of the legend alone."""
    return points(np.full(1, np.nan), np.full(1, np.nan), [""], name, **marker)


def markers(levels: Iterable[str]) -> dict[str, str]:
    return dict(zip(sorted(set(levels)), cycle(_MARKERS)))


def sample_heat_map(data: Dataset, cells: Floats, rows: Sequence[str], unit: str, reach: float) -> Plot:
    """`cells` are `rows` × the samples of `data`, whose classes form a band on top."""
    samples = list(map(str, data.samples))
    heat = {
        "type": "heatmap",
        "x": samples,
        "y": list(rows),
        "z": cells.round(2),
        **colour_scale(unit, reach),
    }
    band = [
        {"type": "bar", "x": data.samples[own], "y": np.ones(own.sum(), int), "yaxis": "y2"}
        | {"marker": {"color": colour, "line": {"width": 0}}, "name": wrapped(name), "hoverinfo": "x+name"}
        for at, (name, colour) in enumerate(class_colours(data.class_names).items())
        for own in [data.labels == at]
    ]
    small = {"tickfont": {"size": 9}, "showgrid": False, "showline": False, "ticks": ""}
    height = 190 + 12 * min(len(rows), 50)
    return plot(
        [heat, *band],
        named_axis(samples, tickangle=-90, **small),
        named_axis(rows, autorange="reversed", domain=[0, 1 - 20 / height], **small),
        height,
        yaxis2={"domain": [1 - 16 / height, 1], "visible": False, "range": [0, 1], "fixedrange": True},
        bargap=0,
        barmode="overlay",
    )


def colour_scale(unit: str, reach: float) -> dict[str, Any]:
    """The keys of a heat map whose values lie around 0."""
    bar = {"title": {"text": unit, "side": "right"}, "thickness": 10, "len": 0.5, "outlinewidth": 0}
    hover = {"hovertemplate": "%{y}<br>%{x}<br>%{z}<extra></extra>", "hoverongaps": False}
    return {"colorscale": DIVERGING, "zmin": -reach, "zmax": reach, "colorbar": bar, **hover}


def forest(rows: pd.DataFrame, labels: Sequence[str], chance: float, marked: ArrayLike) -> Plot:
    """Each row's balanced accuracy with its interval, beside `chance`. `marked` rows are black diamonds."""
    middle, low, high = (rows[f"balanced_accuracy{end}"].to_numpy(float) for end in ("", "_low", "_high"))
    hover = np.array(
        [
            f"{row[0]}\n{row[1]:.1%} ({row[2]:.1%} to {row[3]:.1%})"
            for row in zip(labels, middle, low, high, strict=True)
        ]
    )
    traces = [line([chance, chance], [-1, len(rows)], "guessing", **DOTTED) | {"hoverinfo": "skip"}]
    for own, colour, symbol in (
        (~np.asarray(marked), "#666666", "circle"),
        (np.asarray(marked), BLACK, "diamond"),
    ):
        bars = {"array": (high - middle)[own], "arrayminus": (middle - low)[own], "symmetric": False}
        dots = points(middle[own], np.flatnonzero(own), hover[own], color=colour, symbol=symbol, size=9)
        traces.append(dots | {"error_x": bars | {"color": colour, "width": 0, "thickness": 1.5}})
    reach = [max(float(np.nanmin([*low, chance])) - 0.05, 0), 1.02]
    across = axis("balanced accuracy", range=reach, **PERCENT)
    return plot(traces, across, rows_axis(labels), rows_height(labels), showlegend=True)
