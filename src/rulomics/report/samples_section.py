"""The samples by name: how each was called, which are alike, and what else is known of them."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from rulomics.arrays import Floats, Ints
from rulomics.data.confounding import class_links
from rulomics.data.dataset import Dataset
from rulomics.methods import title
from rulomics.report import plots
from rulomics.report.colours import GREY, class_colours
from rulomics.report.page import Block
from rulomics.report.page_blocks import bullets, figure, folded, of_method, paragraph, table
from rulomics.report.units import value_unit
from rulomics.result_files import ResultFiles
from rulomics.stats.blocks import gene_blocks

_VARIABLE_GENES = 2000
_GENES_SAMPLED = 60_000
_MOST_CORRELATED = 250
_MOST_NAMED = 20
_MOST_SHAPES = 9
_MOST_LEVELS = 8


def blocks(results: ResultFiles) -> Iterator[Block]:
    data = results.data
    held_out = pd.DataFrame(index=data.sheet.index)
    if results.settings["learners"]:
        method = results.settings["learners"][0]
        held_out = _held_out(
            of_method(results["cv/predictions.tsv"].query("protocol == 'nested'"), method), data
        )
        yield _score_figure(data, held_out, method)
    yield _sample_table(data, held_out)
    centred = _variable_genes(data)
    products = centred @ centred.T
    components, shares = _components(products)
    yield _component_figure(data, components, shares, centred.shape[1])
    yield from _links(data)
    yield from folded(
        "Each sample's values, and their correlations",
        [_distributions(data), _correlations(data, products, components)],
    )
    is_complete = not any(np.isnan(sample).any() for sample in data.values)
    if notes := [*data.notes, *["No value is missing."] * is_complete]:
        yield from folded("How the data was read", [bullets(notes)])


def _held_out(predictions: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """By sample: the mean `score` of the case, or of its own among more classes, and its `wrong` `calls`."""
    score = predictions["score"].to_numpy()
    if len(data.class_names) > 2:
        scores = predictions[[f"score_{name}" for name in data.class_names]].to_numpy()
        score = scores[np.arange(len(scores)), pd.Index(data.class_names).get_indexer(predictions["truth"])]
    rows = predictions.assign(score=score, wrong=predictions["truth"] != predictions["predicted"])
    by_sample = rows.groupby("sample").agg(
        score=("score", "mean"), wrong=("wrong", "sum"), calls=("wrong", "size")
    )
    mistaken = rows[rows["wrong"]].groupby(["sample", "predicted"]).size().sort_values(kind="stable")
    by_sample["taken_for"] = mistaken.reset_index().groupby("sample")["predicted"].last()
    return by_sample.reindex(data.samples)


def _worst_first(data: Dataset, held_out: pd.DataFrame) -> Ints:
    ideal = data.labels == data.case_label if len(data.class_names) == 2 else 1
    return np.lexsort((-abs(ideal - held_out["score"]), -held_out["wrong"]))


def _score_name(data: Dataset) -> str:
    return f"score for {data.case}" if len(data.class_names) == 2 else "score for its own class"


def _score_figure(data: Dataset, held_out: pd.DataFrame, method: str) -> Block:
    score, wrong = held_out["score"].to_numpy(), (held_out["wrong"] / held_out["calls"]).to_numpy()
    cohorts = np.zeros_like(data.labels) if data.cohorts is None else data.cohorts
    places = np.argsort(np.lexsort((score, data.labels, cohorts)))
    told = [
        f"\nscore {row.score:.2f}; wrong in {row.wrong:.0f} of {row.calls:.0f}"
        for row in held_out.itertuples()
    ]
    hover = plots.sample_names(data) + np.array(told, object)
    worst = _worst_first(data, held_out)[: min(_MOST_NAMED, (wrong > 0.5).sum())]
    names = _names(data, worst, np.c_[places, score], np.c_[places / len(places), score])
    across = plots.axis("samples, by class and score", showticklabels=False, showgrid=False, ticks="")
    borders = np.cumsum(np.bincount(cohorts)) - 0.5
    if data.cohorts is not None:
        names_of_cohorts = [plots.wrapped(name, 16) for name in data.cohort_names]
        across = plots.axis(
            tickvals=borders - np.bincount(cohorts) / 2, ticktext=names_of_cohorts, showgrid=False
        )
    lines = [
        {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": plots.DOTTED}
        for at in borders[:-1].tolist()
    ]
    dots = plots.sample_points(data, places, score, hover, np.where(wrong > 0.5, "x", "circle"))
    averaged = ", averaged over the repeats" if held_out["calls"].max() > 1 else ""
    return figure(
        "held_out_scores",
        plots.plot(
            dots,
            across,
            plots.axis(_score_name(data), 30, range=[-0.05, 1.08]),
            380,
            annotations=names,
            shapes=lines,
        ),
        f"{title(method)}: each sample's score when it was held out of training{averaged}. Crosses were "
        "mostly called wrongly. Point at a sample for its name.",
    )


def _names(data: Dataset, rows: Ints, points: Floats, scaled: Floats) -> list[dict[str, Any]]:
    """Names for the `points` of `rows`, but none that covers an earlier one. `scaled` axes are 1 long."""
    kept: list[int] = []
    for row in rows:
        room = [0.02 + 0.009 * len(str(data.samples[row])), 0.06]
        if (abs(scaled[kept] - scaled[row]) > room).any(axis=1).all():
            kept.append(row)
    look = {"showarrow": False, "yshift": 11, "font": {"size": 9}}
    return [
        {"x": points[at, 0].round(3), "y": points[at, 1].round(3), "text": str(data.samples[at]), **look}
        for at in kept
    ]


def _sample_table(data: Dataset, held_out: pd.DataFrame) -> Block:
    roles = data.roles
    fields = [roles.class_from, roles.group_from, roles.cohort_from, *roles.batch_from, *roles.covariates]
    known = pd.DataFrame({name: data.fields[name] for name in fields if name}, data.sheet.index)
    rows = pd.concat([pd.Series(data.samples, data.sheet.index, name="sample"), known], axis=1)
    if held_out.empty:
        return table("samples", rows, "The samples.", keep_headings=True)
    calls = {
        _score_name(data): held_out["score"].round(3),
        "called wrongly": [f"{row.wrong:.0f} of {row.calls:.0f}" for row in held_out.itertuples()],
        "taken for": held_out["taken_for"],
    }
    rows = pd.concat([rows, pd.DataFrame(calls).set_axis(rows.index)], axis=1)
    return table(
        "samples",
        rows.iloc[_worst_first(data, held_out)],
        "The samples, those most often called wrongly first. If the rules are good, one that is nearly "
        "always wrong may be mislabelled.",
        keep_headings=True,
    )


def _some_genes(data: Dataset, most: int = _GENES_SAMPLED) -> Floats:
    """All genes, or evenly spaced ones where there are more than a picture needs."""
    return data.values[:, :: -(-data.values.shape[1] // most)]


def _variable_genes(data: Dataset) -> Floats:
    """Samples × the most variable genes, centred within each cohort, with 0 for missing values."""
    values = _some_genes(data)
    cohorts = np.zeros_like(data.labels) if data.cohorts is None else data.cohorts

    def deviations(columns: slice | np.ndarray) -> Floats:
        part = values[:, columns].copy()
        for cohort in np.unique(cohorts):
            part[cohorts == cohort] -= np.nanmean(part[cohorts == cohort], axis=0)
        return np.nan_to_num(part)

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a gene without values
        squares = [
            (deviations(block) ** 2).sum(axis=0) for block in gene_blocks(values.shape[1], len(values))
        ]
        return deviations(np.argsort(-np.concatenate(squares), kind="stable")[:_VARIABLE_GENES])


def _components(products: Floats) -> tuple[Floats, Floats]:
    """The samples on the first two principal components, and those components' shares of the variance."""
    variances, vectors = eigh(products, subset_by_index=[len(products) - 2, len(products) - 1])
    vectors *= np.sign(vectors[abs(vectors).argmax(axis=0), [0, 1]])  # either sign is a solution
    points = vectors * np.sqrt(np.maximum(variances, 0))
    return points[:, ::-1].round(3), variances[::-1] / max(np.trace(products), 1e-300)


def _component_figure(data: Dataset, components: Floats, shares: Floats, genes: int) -> Block:
    fields = [name for name in (data.roles.cohort_from, *data.roles.batch_from) if name]
    field = next((name for name in fields if len(set(data.fields[name])) <= _MOST_SHAPES), None)
    levels = data.fields[field] if field else [""] * len(components)
    shapes, hover = plots.markers(levels), plots.sample_names(data)
    for name in data.roles.batch_from:
        hover = hover + np.array([f"\n{name}: {level}" for level in data.fields[name]], object)
    traces = list(
        plots.sample_points(
            data, components[:, 0], components[:, 1], hover, [shapes[level] for level in levels]
        )
    )
    if field:
        traces += [plots.key(level or "blank", color=GREY, symbol=shape) for level, shape in shapes.items()]
    scaled = components / np.maximum(np.ptp(components, axis=0), 1e-9)
    outermost = np.argsort(-(scaled**2).sum(axis=1), kind="stable")[:_MOST_NAMED]
    names = _names(data, outermost, components, scaled)
    across, up = (plots.axis(f"component {at} ({share:.1%})") for at, share in enumerate(shares, 1))
    centred = ", each centred within its cohort" if data.cohorts is not None else ""
    return figure(
        "pca",
        plots.plot(traces, across, up, 440, annotations=names),
        f"Principal components of the {genes:,} most variable genes{centred}. Samples that lie close are "
        "alike; groups that do not follow the classes point to a batch or a subtype."
        + (f" Shapes show {field}." if field else "")
        + " The outermost are named, and any other when pointed at.",
    )


def _links(data: Dataset) -> Iterator[Block]:
    links = class_links(data)
    if not any(link.field in data.sheet for link in links):
        yield paragraph(
            "No batch or other attribute is known of the samples, so only their values were checked."
        )
    rows = [
        {"attribute": link.field, "technical": "yes" * link.technical, "association": round(link.strength, 2)}
        | {
            "p_value": link.p_value,
            "follows the class": link.follows,
            "by class": _by_class(data, link.field),
        }
        for link in links
    ]
    if rows:
        yield table(
            "attributes",
            pd.DataFrame(rows),
            "What else goes with the class. Association runs from 0, unrelated, to 1, where the rules cannot "
            "tell that attribute from the class.",
        )


def _by_class(data: Dataset, field: str) -> str:
    """A field's levels with their counts or, of many numbers, its median."""
    if field not in data.sheet:
        return ""
    cells = pd.Series(data.fields[field]).replace("", "blank")
    if cells.nunique() <= _MOST_LEVELS:
        said = cells.groupby(data.classes).agg(
            lambda own: ", ".join(f"{level} ({count})" for level, count in sorted(own.value_counts().items()))
        )
    elif pd.api.types.is_numeric_dtype(data.sheet[field]):
        said = data.sheet[field].groupby(data.classes).median().dropna().map("median {:.4g}".format)
    else:
        return ""
    return "; ".join(f"{name}: {text}" for name, text in said.items())


def _distributions(data: Dataset) -> Block:
    values = _some_genes(data, 10_000)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # none of these genes is known
        quantiles = np.array([np.nanquantile(sample, [0.01, 0.25, 0.5, 0.75, 0.99]) for sample in values])
    traces = [
        dict(zip(["lowerfence", "q1", "median", "q3", "upperfence"], quantiles[own].T, strict=True))
        | {"type": "box", "x": data.samples[own], "name": plots.wrapped(name), "marker": {"color": colour}}
        | {"line": {"width": 1}, "whiskerwidth": 0}
        for at, (name, colour) in enumerate(class_colours(data.class_names).items())
        for own in [data.labels == at]
    ]
    order = data.samples[np.lexsort((data.labels,) if data.cohorts is None else (data.labels, data.cohorts))]
    missing = np.array([np.isnan(sample).mean() for sample in data.values])
    gaps = f" {data.samples[missing.argmax()]} has most values missing: {missing.max():.1%}." * bool(
        missing.any()
    )
    return figure(
        "distributions",
        plots.plot(
            traces,
            plots.named_axis(order, tickangle=-90, tickfont={"size": 9}),
            plots.axis(value_unit(data)),
            380,
        ),
        "Each sample's values: the box spans the middle half, and the line 1% to 99%. A sample unlike the "
        f"others may have failed; a class that differs throughout may be a batch.{gaps}",
    )


def _correlations(data: Dataset, products: Floats, components: Floats) -> Block:
    order = np.lexsort((components[:, 0], data.labels))[:: -(-len(products) // _MOST_CORRELATED)]
    lengths = np.sqrt(np.maximum(products.diagonal()[order], 1e-300))
    correlations = products[np.ix_(order, order)] / np.outer(lengths, lengths)
    np.fill_diagonal(correlations, np.nan)
    reach = round(max(float(np.nanquantile(abs(correlations), 0.99)), 0.01), 2)
    some = f" Only {len(order)} evenly spaced samples are drawn." * (len(order) < len(products))
    return figure(
        "correlations",
        plots.sample_heat_map(
            data.take(order, [0]), correlations, list(data.samples[order]), "correlation", reach
        ),
        f"The samples' correlations on the genes of the principal components. Purple pairs are alike.{some}",
    )
