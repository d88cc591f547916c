"""Each rule over the samples."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rulomics.arrays import Floats, Texts
from rulomics.report.figures.samples import class_legend, dot_size, sample_colours
from rulomics.report.style import new_figure, shortened
from rulomics.rules.model import RuleModel
from rulomics.rules.text import Condition, Rule

_COLUMNS = 3
_SHADE: dict[str, Any] = {"color": "#E4E4E4", "linewidth": 0, "zorder": 0}


def rule_plots(model: RuleModel, rules: Sequence[Rule], values: Floats, classes: Texts) -> Figure:
    """A panel per rule of `model`, shaded where the rule holds. `values` are those of the model's genes."""
    rows = -(-len(rules) // _COLUMNS)
    figure, grid = new_figure(9, 2.6 * rows + 0.3, nrows=rows, ncols=_COLUMNS, squeeze=False)
    members = model.readable
    for at, (axes, rule) in enumerate(zip(grid.flat, rules, strict=False)):
        conditions = model.conditions.take(members.indices[members.indptr[at] : members.indptr[at + 1]])
        if len(conditions) == 2:
            _plane(axes, rule.conditions, conditions.quantities(values), classes)
        elif len(conditions) == 1:
            _strips(axes, rule.conditions[0], conditions.quantities(values)[:, 0], classes)
        else:
            nearest = Condition("margin of the tightest condition", None, 0, np.inf, strict=False)
            _strips(axes, nearest, conditions.margins(values).min(axis=1), classes)
        axes.set_title(textwrap.fill(str(rule), 36, max_lines=3, placeholder=" …"), fontsize=8)
    for axes in grid.flat[len(rules) :]:
        axes.set_axis_off()
    class_legend(figure, classes)
    return figure


def _strips(axes: Axes, condition: Condition, quantity: Floats, classes: Texts) -> None:
    names, places = np.unique(classes, return_inverse=True)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(places))
    axes.scatter(
        places + jitter, quantity, c=sample_colours(classes), s=dot_size(len(places)) / 2, linewidths=0
    )
    limits = axes.get_ylim()
    axes.axhspan(*np.clip([condition.low, condition.high], *limits), **_SHADE)
    axes.set_xticks(
        range(len(names)), [shortened(name, 12) for name in names], rotation=30 * (len(names) > 3)
    )
    axes.set(ylabel=shortened(condition.quantity, 34), ylim=limits, xlim=(-0.6, len(names) - 0.4))


def _plane(axes: Axes, conditions: Sequence[Condition], quantities: Floats, classes: Texts) -> None:
    across, up = conditions
    axes.scatter(
        quantities[:, 0],
        quantities[:, 1],
        c=sample_colours(classes),
        s=dot_size(len(classes)) / 2,
        linewidths=0,
    )
    width, height = axes.get_xlim(), axes.get_ylim()
    axes.fill_between(
        np.clip([across.low, across.high], *width), *np.clip([up.low, up.high], *height), **_SHADE
    )
    axes.set(
        xlabel=shortened(across.quantity, 34), ylabel=shortened(up.quantity, 34), xlim=width, ylim=height
    )
