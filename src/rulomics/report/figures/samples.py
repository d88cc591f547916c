"""What the figures that show samples by class have in common."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rulomics.arrays import Texts
from rulomics.report.style import class_colours, shortened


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
