"""The colours of all figures. In the report, those of `PALETTE` always stand for classes."""

from collections.abc import Iterable
from itertools import cycle

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, YELLOW, BLACK = PALETTE = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#F0E442",
    "#000000",
)
#: Paul Tol's muted colours: for methods, and for classes past the eighth.
MUTED = ("#332288", "#999933", "#882255", "#44AA99", "#DDCC77", "#AA4499", "#117733", "#CC6677")
GREY = "#9A9A9A"
#: ColorBrewer's PRGn. Red and blue would pass for the first two classes.
DIVERGING = [[0, "#00441B"], [0.25, "#5AAE61"], [0.5, "#F7F7F7"], [0.75, "#9970AB"], [1, "#40004B"]]


def class_colours(classes: Iterable[str]) -> dict[str, str]:
    """A colour per class, the same in every figure of a data set."""
    return dict(zip(sorted(set(classes)), cycle([*PALETTE, *MUTED])))
