"""The unified framework's figures: star coordinates and ROC curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.arrays import Floats, Texts
from rulomics.papers.figure_style import (
    class_legend,
    dot_size,
    new_figure,
    sample_colours,
)
from rulomics.report.colours import PALETTE, YELLOW

_COLUMNS = 3


def star_panels(points: Mapping[str, Floats | None], classes: Texts) -> Figure:
    """Samples × 3 star coordinates under each title; None leaves a panel empty."""
    rows, columns = -(-len(points) // _COLUMNS), min(len(points), _COLUMNS)
    size = 4.4 if len(points) == 1 else 3.0
    figure, grid = new_figure(
        size * columns, size * rows, nrows=rows, ncols=columns, squeeze=False, subplot_kw={"projection": "3d"}
    )
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, (title, found) in zip(grid.flat, points.items(), strict=False):
        axes.set_title(title)
        if found is not None:
            _draw_samples(axes, found, classes)
    class_legend(figure, classes)
    return figure


def roc_curves(curves: pd.DataFrame) -> Figure:
    """A panel per `noise` and a line per `method`, of `true_positive_rate` against `false_positive_rate`."""
    panels = curves[curves["false_positive_rate"] >= 1e-3].groupby("noise", sort=False)
    figure, grid = new_figure(
        3.6 * panels.ngroups + 1.8, 3.6, ncols=panels.ngroups, sharey=True, squeeze=False
    )
    for axes, (noise, panel) in zip(grid.flat, panels, strict=True):
        axes.set_prop_cycle(color=[colour for colour in PALETTE if colour != YELLOW])  # too pale for a line
        for method, curve in panel.groupby("method", sort=False):
            axes.semilogx(
                curve["false_positive_rate"], curve["true_positive_rate"], label=method, linewidth=1.2
            )
        axes.set_xticks([1e-3, 1e-2, 0.1, 1], ["0.001", "0.01", "0.1", "1"])
        axes.set(
            title=f"{noise} noise", xlabel="share of other genes selected", xlim=(1e-3, 1), ylim=(None, 1)
        )
    grid[0, 0].set_ylabel("share of differential genes selected")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _draw_samples(axes: Any, points: Floats, classes: Texts) -> None:
    axes.set_axis_on()
    axes.scatter(*points.T, c=sample_colours(classes), s=dot_size(len(points)), depthshade=False)
    # One scale on all three axes, so that distances can be compared; the units mean nothing.
    middles, reach = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0).max() / 2 or 1
    for name, middle in zip("xyz", middles, strict=True):
        axes.set(**{f"{name}lim": (middle - reach, middle + reach), f"{name}ticklabels": []})
        getattr(axes, f"set_{name}label")(name, labelpad=-12)
    axes.view_init(elev=20, azim=-70)
