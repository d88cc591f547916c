"""The papers, and the files that regenerating each one yields."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    title: str
    tables: Iterable[int]
    figures: Iterable[int] = ()  #: those that are computed; the others are diagrams
    further_tables: Iterable[str] = ()  #: results that the paper gives in its text, a figure or a supplement

    @property
    def files(self) -> list[str]:
        tables = [*(f"table_{number:02}" for number in self.tables), *self.further_tables]
        return [*(f"{name}.tsv" for name in sorted(tables)), *(f"figure_{at:02}.png" for at in self.figures)]


#: By the name of its folder.
PAPERS = {
    "statbicrm": Paper(
        "StatBicRM (Maulik et al. 2015)",
        range(1, 16),
        range(5, 12),
        ["table_09_no_shift", "integration", "figure_11"],
    ),
    "dqb": Paper("DQB (Alshamlan 2018)", range(1, 19), further_tables=["table_17_test"]),
    "networks": Paper(
        "Soft-computing networks (Wang and Gotoh 2010)",
        range(1, 11),
        range(1, 7),
        ["table_01_tests", "table_S1", "table_S2"],
    ),
    "unified": Paper("Unified framework (Shaik and Yeasin 2007)", range(1, 8), range(4, 8), ["figure_04"]),
}
