"""What regenerating a paper yields."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.papers.figure_style import new_figure, save_figure
from rulomics.tables import write_table

QUANTITY_COLUMNS = ["item", "quantity", "ours", "corrected", "not_run"]


@dataclass
class PaperResults:
    """Tables and figures by published number (`table_06`, `figure_05`), and the numbers to compare."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    quantities: list[tuple[str, str, float, float, str]] = field(default_factory=list)

    def record(self, item: str, quantity: str, ours: float, corrected: float = np.nan) -> None:
        """A number as the paper computed it and, where one exists, its nested or corrected counterpart."""
        self.quantities.append((item, quantity, float(ours), float(corrected), ""))

    def not_run(self, item: str, reason: str, quantity: str = "") -> None:
        """Mark those of an item's quantities whose names start with `quantity` as not computed."""
        self.quantities.append((item, quantity, np.nan, np.nan, reason))

    def quote(self, item: str, rows: pd.DataFrame) -> None:
        """Add the rows that the paper took from other work to a table that was computed."""
        if item in self.tables:
            self.tables[item] = pd.concat([self.tables[item], rows], ignore_index=True)

    def save(self, files: Iterable[Path], quantities: Path, otherwise: str) -> None:
        """Write each of `files`. One that was not computed holds only the reason; by default `otherwise`."""
        # An item's first reason that holds for all of it, or else its first.
        skipped = sorted((row for row in self.quantities if row[-1]), key=lambda row: row[1] != "")
        reasons = {item: reason for item, *_, reason in reversed(skipped)}
        for file in files:
            item, reason = file.stem, reasons.get(file.stem, otherwise)
            if file.suffix == ".tsv":
                write_table(self.tables.get(item, pd.DataFrame({"not run": [reason]})), file)
            else:
                save_figure(self.figures.get(item) or _notice(reason), file)
        write_table(pd.DataFrame(self.quantities, columns=QUANTITY_COLUMNS), quantities)


def _notice(reason: str) -> Figure:
    figure, axes = new_figure(6.4, 1.2)
    axes.set_axis_off()
    axes.text(0, 0.5, textwrap.fill(f"Not run. {reason}", 90), va="center")
    return figure
