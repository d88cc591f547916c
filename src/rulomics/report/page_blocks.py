"""The pieces of a page: text, tables and figures, as plain values that JSON can hold."""

import base64
import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulomics.methods import title as method_title
from rulomics.report.page import Block, packed
from rulomics.tables import FORMULA

_PAGE_OF_ROWS = 10
_WHOLE_UP_TO = 16
_HEADINGS = {"p_value": "p", "q_value": "q", "auc": "AUC", "mcc": "MCC", "ppv": "PPV", "npv": "NPV"}


def heading(text: str) -> Block:
    return {"kind": "heading", "text": text}


def paragraph(text: str) -> Block:
    return {"kind": "paragraph", "text": text}


def bullets(entries: Iterable[str]) -> Block:
    return {"kind": "bullets", "entries": list(entries)}


def warnings(causes: Iterable[list[str]]) -> Block:
    """One box for all. The first sentence of each cause is shown, and the others fold under it."""
    return {"kind": "warnings", "causes": list(causes)}


def folded(title: str, blocks: Iterable[Block]) -> list[Block]:
    """Blocks that stay closed until they are asked for; nothing if there are none."""
    inside = list(blocks)
    return [{"kind": "folded", "title": title, "blocks": inside}] if inside else []


def table(
    name: str,
    rows: pd.DataFrame,
    caption: str,
    *,
    digits: int = 3,
    whole: bool = False,
    keep_headings: bool = False,
) -> Block:
    """A table whose every row can be searched, sorted and downloaded. Empty columns are left out.

    It is shown, and printed, a page at a time, unless it is short or `whole`.
    """
    if {"gene", "symbol"} <= set(rows) and rows["symbol"].tolist() == rows["gene"].tolist():
        rows = rows.drop(columns="symbol")
    columns = [column for _, column in rows.items() if rows.empty or (column.notna() & (column != "")).any()]
    cells = [_cells(column, digits) for column in columns]
    names = [str(column.name) for column in columns]
    numeric = [column.dtype.kind in "iuf" for column in columns]
    shown = len(rows) if whole or len(rows) <= _WHOLE_UP_TO else _PAGE_OF_ROWS
    return {
        "kind": "table",
        "name": name,
        "caption": caption,
        "total": len(rows),
        "headings": names if keep_headings else [_heading(name) for name in names],
        "numeric": numeric,
        "first": list(zip(*(column[:shown] for column in cells), strict=True)),
        "packed": packed_json({"columns": cells, "numeric": numeric, "formula": FORMULA}),
    }


def _heading(name: str) -> str:
    return _HEADINGS.get(name, name.replace("_", " ") if name.isidentifier() else name)


def _cells(column: pd.Series, digits: int) -> list[str]:
    values = column.astype(object).where(column.notna(), "").tolist()
    if column.dtype.kind == "b":
        return ["yes" if value else "no" for value in values]
    large, short = 10**digits, f".{digits}g"
    return [
        format(value, ".0f" if abs(value) >= large else short) if isinstance(value, float) else str(value)
        for value in values
    ]


def share(value: float, name: str = "") -> str:
    """A metric as it is read: the AUC as a number, and any other in percent."""
    return "" if pd.isna(value) else f"{value:.3f}" if name == "auc" else f"{value:.1%}"


def interval(row: Mapping[str, Any] | pd.Series, name: str) -> str:
    """`83–99%`; empty if the row has none."""
    low, high = (row.get(f"{name}_{end}") for end in ("low", "high"))
    if low is None or pd.isna(low):
        return ""
    return f"{low:.2f}–{high:.2f}" if name == "auc" else f"{100 * low:.0f}–{high:.0%}"


def with_intervals(rows: pd.DataFrame, labels: list[str], metrics: Iterable[str]) -> pd.DataFrame:
    """The columns `labels`, and those of `metrics` that `rows` has as `95.0% (83–99%)`."""

    def cell(row: pd.Series, name: str) -> str:
        return share(row[name], name) + (f" ({ends})" if (ends := interval(row, name)) else "")

    cells = {name: [cell(row, name) for _, row in rows.iterrows()] for name in metrics if name in rows}
    return rows[labels].assign(**cells)


def of_method(rows: pd.DataFrame, method: str) -> pd.DataFrame:
    return rows[rows["method"] == method]


def titled(rows: pd.DataFrame) -> pd.DataFrame:
    """With the methods' names for readers."""
    return rows.assign(
        **{name: rows[name].map(method_title) for name in ("method", "against") if name in rows}
    )


def figure(name: str, plot: Mapping[str, Any], caption: str, width: str = "full") -> Block:
    """A plot of `rulomics.report.plots`, which the browser draws. `width` is full, half or third."""
    about = {"name": name, "caption": caption, "width": width, "height": plot["layout"]["height"]}
    return {"kind": "figure", **about, "packed": packed_json(plot)}


def picture(name: str, png: bytes, caption: str) -> Block:
    return {"kind": "picture", "name": name, "caption": caption, "png": base64.b64encode(png).decode()}


def packed_json(values: Any) -> str:
    """Arrays become lists, with five decimals and null for what is missing."""
    return packed(json.dumps(values, default=_as_list, separators=(",", ":"), allow_nan=False))


def _as_list(values: Any) -> Any:
    array = np.asarray(values)
    if array.dtype.kind == "f":
        rounded = array.astype(float).round(5) + 0.0  # −0.0 becomes 0.0
        return np.ma.masked_invalid(rounded).tolist()
    return array.tolist()
