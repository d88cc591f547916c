"""Whether the samples are fit to compare, and what reading them decided."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.linalg import eigh

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset
from rulomics.report.page import Block, bullets, figure, paragraph, table
from rulomics.report.style import (
    DIVERGING,
    GREY,
    class_legend,
    class_strip,
    dot_size,
    new_figure,
    sample_colours,
    shortened,
)
from rulomics.result_files import ResultFiles
from rulomics.stats.blocks import gene_blocks

_MOST_LEVELS = 8


def blocks(results: ResultFiles) -> Iterator[Block]:
    data = results.data
    is_complete = not any(np.isnan(sample).any() for sample in data.values)
    yield bullets([*data.notes, *(["No value is missing."] if is_complete else [])])
    yield figure(
        "distributions",
        distributions(data),
        "Each sample's values: the bar spans the middle half, the line 1% to 99%, and the black mark is the "
        "median. A sample unlike the others may be a failed array; a class that differs throughout, a batch.",
    )
    factors = _factors(data)
    batch = next((name for name in factors if "batch" in name.lower()), None)
    yield figure(
        "samples",
        sample_structure(data, batch),
        f"The samples on the {min(VARIABLE_GENES, len(data.genes)):,} most variable genes, each centred. "
        "Left: samples that lie close are alike. Right: red pairs are alike. Groups that do not follow the "
        "classes point to a batch or a subtype.",
    )
    if factors:
        yield table(
            pd.DataFrame([_against_class(data, name) for name in factors]),
            "Other things known of the samples. Association (Cramér's V) runs from 0, unrelated to the "
            "class, to 1, where the rules cannot tell that attribute from the class.",
        )
    else:
        yield paragraph(
            "No batch or other attribute is known of the samples, so confounding was not checked."
        )


def _factors(data: Dataset) -> list[str]:
    """The attributes that split the samples into a few groups."""
    most = min(_MOST_LEVELS, len(data.samples) // 2)
    others = {name: cells for name, cells in data.fields.items() if name != data.roles.class_from}
    return [name for name, cells in others.items() if 1 < len(set(cells)) <= most]


def _against_class(data: Dataset, attribute: str) -> dict[str, object]:
    counts = pd.crosstab(np.array(data.fields[attribute], dtype=object), data.classes)
    shares = counts.to_numpy() ** 2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))
    association = np.sqrt(max(shares.sum() - 1, 0) / (min(counts.shape) - 1))
    levels = {
        f"in {name}": "; ".join(f"{level or 'blank'}: {count}" for level, count in column.items() if count)
        for name, column in counts.items()
    }
    return {"attribute": attribute, "association": round(association, 2), **levels}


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
    shares = [0.01, 0.25, 0.5, 0.75, 0.99]
    lowest, low, median, high, highest = np.array([np.nanquantile(values[at], shares) for at in order]).T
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
    batches = np.array(data.fields[batch] if batch else [""] * len(points))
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
