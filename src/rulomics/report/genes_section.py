"""The gene test's results, and any gene's values across the samples."""

import base64
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset, symbol_or_id
from rulomics.gene_info import shipped_table
from rulomics.identity import JOINT
from rulomics.report import plots
from rulomics.report.colours import GREY, class_colours
from rulomics.report.page import LARGEST_PAGE, Block
from rulomics.report.page_blocks import figure, folded, packed_json, paragraph, table
from rulomics.report.units import change_unit, value_unit
from rulomics.result_files import ResultFiles
from rulomics.rules.text import display_names
from rulomics.stats.blocks import ratio
from rulomics.stats.gene_test import FDR
from rulomics.stats.measurements import centred_by_cohort, comparable

_MOST_ROWS = 150_000  # about 4 MB
_IN_HEAT_MAP = 50
_BY_COHORT = 25
_LABELS_A_SIDE = 5
_GRID = (220, 140)  # dots in one cell would cover each other
_OF_COHORTS = {"cohorts": "cohorts", "effect": "effect", "i_squared": "I²"}
_MISSING = 255


def blocks(results: ResultFiles) -> Iterator[Block]:
    data = results.data
    genes = results["genes.tsv"].sort_values("p_value", kind="stable")  # its index stays the matrix's column
    genes = genes.assign(row=np.arange(len(genes)), differs=genes["q_value"] <= FDR)
    tested, found = genes.dropna(subset="p_value"), genes[genes["differs"]]
    listed = genes.head(_MOST_ROWS)
    yield paragraph(
        f"{len(found):,} of the {len(tested):,} tested differ between the classes, at a false discovery rate "
        f"of {FDR:.0%} (q ≤ {FDR:g}). {' '.join(results['genes_notes.txt'])}"
    )
    yield _lookup(results, listed)
    yield _gene_table(data, listed, len(genes))
    if len(tested):
        yield _volcano(data, tested)
    if len(found):
        yield _heat_map(data, found)
    if len(found) and "effect" in found:
        yield _effects_by_cohort(data, found.head(_BY_COHORT))
    if len(tested):
        yield from folded("The p-values of all genes", [_p_values(tested["p_value"])])


def _has_symbols(genes: pd.DataFrame) -> bool:
    return bool(((genes["symbol"] != "") & (genes["symbol"] != genes["gene"])).any())


def _gene_table(data: Dataset, genes: pd.DataFrame, total: int) -> Block:
    """The look-up reads its first columns."""
    is_pair, change = len(data.class_names) == 2, genes["log_fold_change"].where(genes["p_value"].notna())
    rows = genes[["gene", *["symbol"] * _has_symbols(genes)]].assign(
        **{
            "class": "" if is_pair else genes["class"].where(change.notna()),
            change_unit(data): change.round(3),
        },
        **{name: genes[name].map("{:.3g}".format).astype(float) for name in ("p_value", "q_value")},
        **{shown: genes[name].round(2) for name, shown in _OF_COHORTS.items() if name in genes},
    )
    said = [
        "Every gene, surest first."
        if len(genes) == total
        else f"The {len(genes):,} surest of {total:,} genes, to keep this page small; genes.tsv has all.",
        f"The difference is that of {_compared(data)}.",
        "The effect is in standard deviations, and I² is the share of its variance that lies between cohorts."
        * ("effect" in genes),
        "Click a row to see the gene above.",
    ]
    return table("genes", rows, " ".join(filter(None, said)), digits=5)


def _compared(data: Dataset) -> str:
    others = [name for name in data.class_names if name != data.case]
    return (
        f"{data.case} against {others[0]}"
        if len(others) == 1
        else "the class that stands out most against the rest"
    )


def _lookup(results: ResultFiles, genes: pd.DataFrame) -> Block:
    """The page keeps as many records as it has room for: those of the rules' genes, then the table's rows."""
    data, learners = results.data, results.settings["learners"]
    in_rules = results[f"{learners[0]}/model.json"].genes if learners else []
    ahead = genes[genes["gene"].isin(in_rules)]
    size = -(-(8 + len(data.samples)) // 3) * 3  # whole triples, so that base64 can be cut between records
    length = size // 3 * 4
    columns = np.r_[ahead.index, genes.index][: LARGEST_PAGE // length]
    study: dict[str, Any] = {
        "samples": data.samples,
        "classes": [
            {"name": plots.wrapped(name, 20), "colour": colour, "members": np.flatnonzero(data.labels == at)}
            for at, (name, colour) in enumerate(class_colours(data.class_names).items())
        ],
        "cohorts": data.roles.cohort_from
        and [plots.wrapped(name, 16) for name in data.fields[data.roles.cohort_from]],
        "unit": value_unit(data),
        "has_symbols": _has_symbols(genes),
        "other_names": _other_names(data.organism, genes),
        "ahead": ahead["row"],
        "record_length": length,
    }
    own_scales = " Each cohort is on its own scale." * (data.cohorts is not None)
    return {
        "kind": "lookup",
        "caption": f"Each dot is a sample, placed to within 0.2% of the gene's range.{own_scales}",
        "packed": packed_json(study),
        "records": base64.b64encode(_records(data.values, columns, size)).decode(),
        "record_length": length,
        "ahead": len(ahead),
        "genes": len(genes),
    }


def _other_names(organism: str, genes: pd.DataFrame) -> dict[str, str]:
    """Each symbol's old names and Ensembl ids, between bars. A name that is another gene's is left out."""
    known, ids = shipped_table(organism), set(genes["gene"].str.partition(".")[0])
    symbols = set(JOINT.join(genes["symbol"]).split(JOINT)) - {""}
    names = defaultdict(list)
    for name, symbol in (known.by_old_name | known.by_ensembl).items():
        if symbol in symbols and name not in known.current and name not in ids:
            names[symbol].append(name)
    return {symbol: "|".join(own) for symbol, own in names.items()}


def _records(values: Floats, columns: Ints, size: int) -> bytes:
    """For each column, its least value and a step as two floats, then each sample's number of steps."""
    records = np.zeros((len(columns), size), np.uint8)
    least, most = (np.nan_to_num(bound.reduce(values, axis=0)[columns]) for bound in (np.fmin, np.fmax))
    step = np.where(most > least, (most - least) / (_MISSING - 1), 1)
    records[:, :8] = np.column_stack([least, step]).astype("<f4").view(np.uint8)
    for at, sample in enumerate(values, 8):
        records[:, at] = np.nan_to_num(np.rint((sample[columns] - least) / step), nan=_MISSING)
    return records.tobytes()


def _volcano(data: Dataset, genes: pd.DataFrame) -> Block:
    genes = genes.assign(
        x=genes["log_fold_change"].round(3), y=-np.log10(genes["p_value"].clip(1e-300)).round(3)
    )
    genes = genes.assign(name=symbol_or_id(genes["symbol"], genes["gene"])).dropna(subset="x")
    if is_pair := len(data.class_names) == 2:
        genes["class"] = np.where(genes["x"] > 0, data.case, data.class_names[1 - data.case_label])
    genes["class"] = genes["class"].where(genes["differs"], "")
    spans = np.maximum(np.ptp(genes[["x", "y"]].to_numpy(), axis=0), 1e-9)
    drawn = genes[~(genes[["x", "y"]] * np.array(_GRID) // spans).assign(of=genes["class"]).duplicated()]
    counts, traces = genes["class"].value_counts(), []
    higher = "more methylated in" if data.kind == "methylation" else "higher in"
    for name, colour in {"": "#BDBDBD", **class_colours(data.class_names)}.items():
        if len(own := drawn[drawn["class"] == name]):
            said = f"{higher if is_pair else 'stands out in'} {name}" if name else f"q > {FDR:g}"
            dots = plots.points(
                own["x"], own["y"], own["name"], f"{said} ({counts[name]:,})", color=colour, size=4
            )
            traces.append(dots | {"customdata": own["row"]})
    reach, top = 1.45 * max(float(genes["x"].abs().max()), 0.1), 1.05 * max(float(genes["y"].max()), 1)
    names = [name for side in (-1, 1) for name in _striking(genes[genes["differs"]], side, reach, top)]
    across = plots.axis(change_unit(data), range=[-reach, reach])
    return figure(
        "volcano",
        plots.plot(
            traces, across, plots.axis("−log10 p", range=[0, top]), 460, annotations=names, showlegend=True
        ),
        f"Each gene, for {_compared(data)}. Higher dots are surer; of dots that cover each other one is "
        "drawn. Point at one for its name, and click to see it across the samples.",
    )


def _striking(genes: pd.DataFrame, side: int, reach: float, top: float) -> Iterator[dict[str, Any]]:
    """Names for the most striking genes of one side, in a column at its edge so that none overlap."""
    ranked = genes.assign(striking=side * genes["x"] * genes["y"]).query("striking > 0")
    best = (
        ranked.sort_values("striking", ascending=False, kind="stable")
        .drop_duplicates("name")
        .head(_LABELS_A_SIDE)
    )
    for at, gene in enumerate(best.sort_values("y", ascending=False, kind="stable").itertuples()):
        place = {"axref": "x", "ayref": "y", "ax": 0.99 * side * reach, "ay": top * (0.96 - 0.08 * at)}
        look = {"arrowhead": 0, "arrowwidth": 0.6, "arrowcolor": GREY, "font": {"size": 10}}
        name = {"text": gene.name.replace(" /// ", "/"), "xanchor": "right" if side > 0 else "left"}
        yield {"x": gene.x, "y": gene.y, **place, **look, **name}


def _heat_map(data: Dataset, found: pd.DataFrame) -> Block:
    turns = found.groupby(["class", found["log_fold_change"] > 0]).cumcount().argsort(kind="stable")
    best = found.iloc[turns[:_IN_HEAT_MAP]]
    values = centred_by_cohort(comparable(data).take(columns=best.index)).values
    scores = ratio(values - np.nanmean(values, axis=0), np.nanstd(values, axis=0, ddof=1))
    samples, rows = heat_map_order(scores, data.labels)
    names = np.array(display_names(best["gene"], best["symbol"]))[rows].tolist()
    within = " in its cohort" * (data.cohorts is not None)
    return figure(
        "heat_map",
        plots.sample_heat_map(
            data.take(samples, [0]), scores[np.ix_(samples, rows)].T, names, "z-score", 2.5
        ),
        f"The surest genes of each class and direction: purple is above a gene's mean{within}, and green "
        "below. They were chosen to differ, so this is no evidence that the classes can be told apart.",
    )


def heat_map_order(scores: Floats, labels: Ints) -> tuple[Ints, Ints]:
    """The samples, clustered within their class, and the genes, clustered."""
    filled = np.nan_to_num(scores)
    members = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return np.concatenate([member[_clustered(filled[member])] for member in members]), _clustered(filled.T)


def _clustered(rows: Floats) -> Ints:
    return leaves_list(linkage(rows, "average")) if len(rows) > 1 else np.arange(len(rows))


def _effects_by_cohort(data: Dataset, genes: pd.DataFrame) -> Block:
    genes = genes.sort_values("effect", ascending=False, kind="stable")
    effects = genes[[f"effect_{name}" for name in data.cohort_names]].to_numpy(float).round(2)
    cohorts = [plots.wrapped(name, 16) for name in data.cohort_names]
    names = display_names(genes["gene"], genes["symbol"])
    heat = {"type": "heatmap", "x": cohorts, "y": names, "z": effects, "xgap": 1, "ygap": 1}
    plot = plots.plot(
        [heat | plots.colour_scale("effect", float(np.nanmax(abs(effects))))],
        plots.named_axis(cohorts, showgrid=False),
        plots.named_axis(names, autorange="reversed", showgrid=False, tickfont={"size": 10}),
        130 + 15 * len(names),
    )
    caption = "The surest genes' effect in each cohort, in standard deviations. A gap had no test."
    return figure("effects_by_cohort", plot, caption)


def _p_values(p: pd.Series) -> Block:
    counts, edges = np.histogram(p, 20, (0, 1))
    bars = {"type": "bar", "x": edges[1:] - 0.025, "y": counts, "marker": {"color": GREY}, "hoverinfo": "y"}
    plot = plots.plot([bars], plots.axis("p"), plots.axis("genes"), 280, bargap=0.05)
    return figure(
        "p_values", plot, "A peak near 0 means real differences; without one, there are few or none."
    )
