"""Figures with a panel for each gene or class."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rulomics.report.style import new_figure

_ACROSS = 3


def new_panels(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """`count` panels in rows of three, each of about that many inches."""
    across, down = min(count, _ACROSS), -(-count // _ACROSS)
    figure, grid = new_figure(
        1.2 + width * across, 0.6 + height * down, nrows=down, ncols=across, squeeze=False
    )
    for axes in grid.flat[count:]:
        axes.remove()
    return figure, list(grid.flat[:count])
