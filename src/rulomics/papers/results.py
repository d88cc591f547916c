"""What regenerating a paper yields."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.report.style import save_figure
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

    def save(self, folder: str | Path) -> None:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in self.tables.items():
            write_table(table, folder / f"{name}.tsv")
        for name, figure in self.figures.items():
            save_figure(figure, folder / f"{name}.png")
        write_table(pd.DataFrame(self.quantities, columns=QUANTITY_COLUMNS), folder / "quantities.tsv")
