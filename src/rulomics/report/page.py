"""The pieces of a page, and the one HTML file that holds them. The template escapes all their text."""

import base64
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from rulomics import __version__
from rulomics.report.contents import TITLES
from rulomics.report.style import DPI, save_figure

Block = dict[str, Any]

_ROWS_SHOWN = 200
_LONGEST_CELL = 400
_SCREEN_DPI = 96


def heading(text: str) -> Block:
    return {"kind": "heading", "text": text}


def paragraph(text: str) -> Block:
    return {"kind": "paragraph", "text": text}


def verdict(text: str, good: bool | None) -> Block:
    """A data set's answer, which the page also repeats in its first lines."""
    return {"kind": "verdict", "text": text, "good": good}


def warning(text: str) -> Block:
    return {"kind": "warning", "text": text}


def bullets(items: list[str], numbered: bool = False) -> Block:
    return {"kind": "bullets", "entries": items, "numbered": numbered}


def table(
    rows: pd.DataFrame, caption: str, link: str = "", shown: int = _ROWS_SHOWN, digits: int = 3
) -> Block:
    """A table that sorts and filters. `link` leads to its TSV, from the data set's folder."""
    rows = rows.loc[:, (rows.notna() & (rows != "")).any() | rows.empty]
    names = [str(column) for column in rows.columns]
    return {
        "kind": "table",
        "caption": caption,
        "link": link,
        "total": len(rows),
        "columns": [name.replace("_", " ") if name.isidentifier() else name for name in names],
        "numeric": [rows[column].dtype.kind in "iuf" for column in rows.columns],
        "rows": [[_cell(value, digits) for value in row] for row in rows.head(shown).itertuples(index=False)],
    }


def file_table(file: str, rows: pd.DataFrame, caption: str, **options: int) -> Block:
    """`rows`, linked to the `file` that they come from."""
    return table(rows, caption, file, **options)


def figure(name: str, drawing: Figure, caption: str) -> Block:
    """A figure inside the page, with the bytes of its `pdf` for print."""
    save_figure(drawing, png := BytesIO())
    drawing.set_layout_engine("none")  # laying out takes half the time, and is done
    drawing.savefig(pdf := BytesIO(), dpi=DPI, format="pdf", metadata={"CreationDate": None})
    return picture(png.getvalue(), caption, f"{name}.pdf") | {"pdf": pdf.getvalue()}


def picture(png: bytes, caption: str, link: str) -> Block:
    width = round(Image.open(BytesIO(png)).width * _SCREEN_DPI / DPI)
    return {
        "kind": "figure",
        "caption": caption,
        "link": link,
        "width": width,
        "png": base64.b64encode(png).decode(),
    }


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 10**digits else f"{value:.{digits}g}"
    text = str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Chapter:
    """A data set's, or a paper's, part of a page."""

    title: str
    sections: Sequence[tuple[str, Sequence[Mapping[str, Any]]]]  #: each with its title and blocks
    folder: str = "."  #: from the page to where the blocks' links count from

    @classmethod
    def of_dataset(cls, name: str, topics: Sequence[Mapping[str, Any]], folder: str = ".") -> "Chapter":
        sections = ChainMap(*map(dict, topics))
        return cls(
            name, [(title, sections[key]) for key, title in TITLES.items() if sections.get(key)], folder
        )

    @property
    def verdicts(self) -> list[Mapping[str, Any]]:
        return [block for _, blocks in self.sections for block in blocks if block["kind"] == "verdict"]


def page_text(title: str, chapters: Sequence[Chapter]) -> str:
    return _TEMPLATES.get_template("page.html").render(title=title, chapters=chapters, version=__version__)
