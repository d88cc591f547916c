"""The one look of the papers' figures."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rulomics.arrays import Texts
from rulomics.report.colours import BLUE, PALETTE, VERMILION, class_colours

UP, DOWN = VERMILION, BLUE
DIVERGING = "RdBu_r"
DPI = 150

mpl.rcParams.update(
    {
        "axes.prop_cycle": mpl.cycler(color=PALETTE),  # type: ignore[attr-defined]
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # a `$` in a user's class name stays a `$`
        "axes.formatter.use_mathtext": False,
    }
)


def new_figure(width: float = 6.4, height: float = 4.0, **grid: Any) -> tuple[Figure, Any]:
    """A figure, in inches, and its axes; `grid` goes to `Figure.subplots`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(**grid)


def shortened(text: str, length: int = 24) -> str:
    """A user's label, cut so that it cannot squeeze the axes out of a figure."""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def save_figure(figure: Figure, path: Path) -> None:
    figure.savefig(path, dpi=DPI)


def dot_size(samples: int) -> float:
    """Smaller dots for more samples."""
    return float(np.clip(1500 / samples, 4, 26))


def sample_colours(classes: Texts) -> np.ndarray:
    """Samples × RGB."""
    colours = class_colours(classes.tolist())
    return np.array([to_rgb(colours[name]) for name in classes])


def class_legend(figure: Figure, classes: Texts) -> None:
    colours = class_colours(classes.tolist())
    handles = [Patch(color=colour) for colour in colours.values()]
    labels = [f" {shortened(name)}" for name in colours]  # matplotlib hides a label that starts with "_"
    figure.legend(handles, labels, loc="outside upper center", ncols=min(len(colours), 4))


def class_strip(axes: Axes, classes: Texts) -> None:
    """A band above a heat map that gives each column's class."""
    strip = axes.inset_axes((0, 1.01, 1, 0.03))
    strip.imshow(sample_colours(classes)[None], aspect="auto", interpolation="nearest")
    strip.set_axis_off()
