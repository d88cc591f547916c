"""Figures that show whether the samples are fit to compare."""

import warnings

import numpy as np
from matplotlib.figure import Figure
from scipy.linalg import eigh

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset
from rulomics.report.figures.samples import class_legend, class_strip, dot_size, sample_colours
from rulomics.report.style import DIVERGING, GREY, new_figure, shortened
from rulomics.stats.blocks import gene_blocks

VARIABLE_GENES = 2000
_GENES_SAMPLED = 60_000
_NAMED_SAMPLES = 60
_MARKERS = "os^DvP*X"


def variable_genes(data: Dataset) -> Floats:
    """Samples × the most variable genes, centred, with 0 for missing values."""
    values = _some_genes(data)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a gene without values
        blocks = gene_blocks(values.shape[1], len(values))
        variances = np.concatenate([np.nanvar(values[:, block], axis=0) for block in blocks])
        chosen = values[:, np.argsort(-np.nan_to_num(variances), kind="stable")[:VARIABLE_GENES]]
        return np.nan_to_num(chosen - np.nanmean(chosen, axis=0))


def distributions(data: Dataset) -> Figure:
    """Each sample's quantiles and, if any are missing, its share of missing values."""
    order = np.argsort(data.labels, kind="stable")
    places, colours = np.arange(len(order)), sample_colours(data.classes)[order]
    missing = np.array([np.isnan(data.values[sample]).mean() for sample in order])
    heights = [3, 1] if missing.any() else [3]
    figure, axes = new_figure(
        9, sum(heights) + 0.6, nrows=len(heights), height_ratios=heights, sharex=True, squeeze=False
    )
    top, bottom = axes[0, 0], axes[-1, 0]
    values = _some_genes(data)
    levels = [0.01, 0.25, 0.5, 0.75, 0.99]
    lowest, low, median, high, highest = np.array([np.nanquantile(values[at], levels) for at in order]).T
    width = float(np.clip(380 / len(order), 0.5, 16))
    top.vlines(places, lowest, highest, colors=colours, linewidth=min(1, width / 3))
    top.vlines(places, low, high, colors=colours, linewidth=width)
    top.hlines(median, places - 0.4, places + 0.4, colors="black", linewidth=1.2)
    top.set(ylabel="value as analysed", xlim=(-1, len(order)))
    if missing.any():
        bottom.vlines(places, 0, 100 * missing, colors=colours, linewidth=width)
        bottom.set(ylabel="missing (%)", ylim=(0, None))
    if len(order) <= _NAMED_SAMPLES:
        bottom.set_xticks(
            places, [shortened(name, 14) for name in data.samples[order]], rotation=90, fontsize=7
        )
    else:
        bottom.set(xticks=[], xlabel=f"{len(order):,} samples")
    class_legend(figure, data.classes)
    return figure


def sample_structure(data: Dataset, batch: str | None = None) -> Figure:
    """The first two principal components, shaped by the attribute `batch`, and the samples' correlations."""
    centred = variable_genes(data)
    products = centred @ centred.T
    figure, (left, right) = new_figure(9, 4.2, ncols=2)

    variances, vectors = eigh(products, subset_by_index=[len(products) - 2, len(products) - 1])
    points = (vectors * np.sqrt(np.maximum(variances, 0)))[:, ::-1]
    shares = variances[::-1] / max(np.trace(products), 1e-300)
    batches = np.array(data.attributes[batch] if batch else [""] * len(points))
    colours = sample_colours(data.classes)
    for marker, level in zip(_MARKERS, np.unique(batches), strict=False):
        shown = batches == level
        left.scatter(*points[shown].T, c=colours[shown], s=dot_size(len(points)), marker=marker, linewidths=0)
        left.scatter([], [], color=GREY, marker=marker, label=f" {shortened(level)}")
    if batch:
        left.legend(title=shortened(batch), fontsize=7)
    left.set(xlabel=f"component 1 ({shares[0]:.1%})", ylabel=f"component 2 ({shares[1]:.1%})")

    order = np.lexsort((points[:, 0], data.labels))
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-300))
    correlations = (products / np.outer(lengths, lengths)).astype(np.float32)[np.ix_(order, order)]
    np.fill_diagonal(correlations, np.nan)
    limit = max(float(np.nanquantile(abs(correlations), 0.99)), 0.01)
    image = right.imshow(
        correlations, cmap=DIVERGING, vmin=-limit, vmax=limit, aspect="auto", interpolation_stage="data"
    )
    right.set(xticks=[], yticks=[], xlabel="samples", ylabel="samples")
    class_strip(right, data.classes[order])
    figure.colorbar(image, ax=right, label="correlation", shrink=0.8)
    class_legend(figure, data.classes)
    return figure


def _some_genes(data: Dataset) -> Floats:
    """All genes, or evenly spaced ones where there are more than a picture needs."""
    return data.values[:, :: -(-data.values.shape[1] // _GENES_SAMPLED)]
