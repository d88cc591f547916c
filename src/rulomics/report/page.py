"""The one HTML file that holds chapters of blocks, with the libraries that show them.

The template escapes all text. What a script reads is packed, so none of it can end its element.
"""

import base64
import gzip
import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2

from rulomics import __version__
from rulomics.words import listed

Block = dict[str, Any]

LARGEST_PAGE = 15_000_000  #: bytes; mail servers commonly refuse 20 MB, and attaching adds a third
#: The kind of block that needs a library → the Python package that ships it, and its file there.
_LIBRARIES = {"table": ("itables", "html/dt_bundle.js"), "figure": ("plotly", "package_data/plotly.min.js")}
_NOTICE = re.compile(r"\A/\*\*.*?\*/|/\*! Bundled license information:.*?\*/", re.DOTALL)
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
#: Messages are written for a terminal too, with commands and keys between backticks.
_TEMPLATES.filters["with_code"] = lambda text: jinja2.filters.do_mark_safe(
    re.sub(r"`([a-z][^`]*)`", r"<code>\1</code>", html.escape(text))
)


@dataclass(frozen=True)
class Chapter:
    """A data set's, or a paper's, part of a page."""

    name: str  #: also begins the names of its downloads
    sections: Sequence[tuple[str, Sequence[Block]]]  #: each with its title and blocks
    title: str = ""  #: if it says more than the name

    def blocks(self, kind: str) -> Iterator[Block]:
        return (block for _, blocks in self.sections for block in _unfolded(blocks) if block["kind"] == kind)


def _unfolded(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _unfolded(block["blocks"]) if block["kind"] == "folded" else [block]


def packed(text: str) -> str:
    """Compressed, as the page's `unpacked` reads it. The bytes depend on the text alone."""
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


def report_text(chapters: Sequence[Chapter]) -> str:
    """The page of one or more data sets."""
    return page_text(f"rulomics report: {listed(chapter.name for chapter in chapters)}", chapters)


def page_text(title: str, chapters: Sequence[Chapter], largest: int = LARGEST_PAGE) -> str:
    """The page. Its gene look-ups share the room that all else leaves within `largest` bytes."""
    needed = [kind for kind in _LIBRARIES if any(any(chapter.blocks(kind)) for chapter in chapters)]
    libraries = {kind: _library(kind) for kind in needed}

    def render(room: int) -> str:
        return _TEMPLATES.get_template("page.html").render(
            title=title, chapters=chapters, libraries=libraries, room=room, version=__version__
        )

    sizes = sorted(len(block["records"]) for chapter in chapters for block in chapter.blocks("lookup"))
    left, room = max(largest - len(render(0).encode()), 0), 0
    for at, size in enumerate(sizes):  # what a small one leaves of its share goes to the larger ones
        room = left // (len(sizes) - at)
        left -= min(size, room)
    return render(room)


@cache
def _library(kind: str) -> dict[str, str]:
    """Its code and its licence notices. Importing the package would take longer than all else."""
    package, file = _LIBRARIES[kind]
    found: Any = find_spec(package)
    code = Path(found.origin).parent.joinpath(file).read_text(encoding="utf-8")
    return {"code": packed(code), "notices": "\n".join(_NOTICE.findall(code))}
