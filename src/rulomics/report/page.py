"""Sections into one HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from rulomics import __version__
from rulomics.report.contents import TITLES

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
    def of_dataset(
        cls, name: str, sections: Mapping[str, Sequence[Mapping[str, Any]]], folder: str
    ) -> "Chapter":
        return cls(
            name, [(title, sections[key]) for key, title in TITLES.items() if sections.get(key)], folder
        )

    @property
    def verdicts(self) -> list[Mapping[str, Any]]:
        return [block for _, blocks in self.sections for block in blocks if block["kind"] == "verdict"]


def write_page(title: str, chapters: Sequence[Chapter], path: str | Path) -> None:
    page = _TEMPLATES.get_template("page.html").render(title=title, chapters=chapters, version=__version__)
    Path(path).write_text(page, encoding="utf-8")
