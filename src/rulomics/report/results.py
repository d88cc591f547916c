"""One data set's results, as the sections of the report see them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from rulomics.data.dataset import Dataset
from rulomics.report import page
from rulomics.report.page import Block
from rulomics.tables import read_table


@dataclass(frozen=True, eq=False)
class Results:
    data: Dataset
    settings: Mapping[str, Any]
    files: Mapping[str, str]  #: by name; an analysis that did not run has none
    folder: Path  #: where links count from
    figures: Path  #: where figures are saved for print
    left_out: Iterable[str] = ()  #: what the run skipped of its own accord
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False)

    def __contains__(self, name: str) -> bool:
        return name in self.files

    def __getitem__(self, name: str) -> pd.DataFrame:
        """The table of a file, which is read once however many sections show it."""
        if name not in self._tables:
            self._tables[name] = read_table(self.files[name])
        return self._tables[name].copy()

    def notes(self, name: str) -> list[str]:
        return Path(self.files[name]).read_text(encoding="utf-8").splitlines()

    def table(self, name: str, rows: pd.DataFrame, caption: str, **options: int) -> Block:
        """`rows`, linked to the file `name` that they come from."""
        return page.table(rows, caption, self._link(self.files[name]), **options)

    def figure(self, name: str, drawing: Figure, caption: str) -> Block:
        file = self.figures / f"{name}.pdf"
        return page.figure(drawing, caption, file, self._link(file))

    def _link(self, file: str | Path) -> str:
        return Path(file).relative_to(self.folder).as_posix()
