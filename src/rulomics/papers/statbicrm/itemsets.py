"""Figure 11: the number of pure closed itemsets in random bits, against that of all frequent itemsets."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.arrays import Bools
from rulomics.papers.results import PaperResults
from rulomics.report.style import new_figure
from rulomics.statbicrm.mining import MIN_ITEMS, ClassMiner

_GENES = {"ArDS5": 100, "ArDS6": 200}
_CLASSES = np.repeat([True, False], 30)
_HMINE_MOST = 60_000  # itemsets; mlxtend's H-mine is plain Python
_LOOKS = {"StatBicRM": "o-", "Apriori": "s-", "Eclat": "x--", "H-mine": "+:"}


def add_itemsets(results: PaperResults, supports: range, seed: int) -> None:
    rng = np.random.default_rng(seed)
    has_peers = all(map(find_spec, ("fim", "mlxtend")))
    rows = []
    for name, genes in _GENES.items():
        bits = rng.random((len(_CLASSES), genes)) < 0.5
        for support in supports:
            peers = _frequent_counts(bits, support) if has_peers else {}
            rows.append(
                {"dataset": name, "min_support": support, "StatBicRM": _pure_count(bits, support)} | peers
            )
    table = results.tables["figure_11"] = pd.DataFrame(rows)
    results.figures["figure_11"] = _figure(table)
    if not has_peers:
        results.not_run(
            "figure_11", "Apriori, Eclat and H-mine need pyfim and mlxtend: install the `papers` extra."
        )
        return
    for name, fewer in (table["StatBicRM"] < table["Eclat"]).groupby(table["dataset"]):
        results.record("figure_11", f"{name}, percent of supports with fewer itemsets", 100 * fewer.mean())


def _pure_count(bits: Bools, support: int) -> int:
    miners = (ClassMiner(bits, members, support) for members in (_CLASSES, ~_CLASSES))
    return sum(len(miner.top_pure(2 ** _CLASSES.sum()).supports) for miner in miners)


def _frequent_counts(bits: Bools, support: int) -> dict[str, int]:
    import fim
    from mlxtend.frequent_patterns import hmine

    baskets = [np.flatnonzero(row).tolist() for row in bits]
    counts = {
        name: int(sum(dict(mine(baskets, supp=-support, zmin=MIN_ITEMS, report="#")).values()))
        for name, mine in (("Apriori", fim.apriori), ("Eclat", fim.eclat))
    }
    if counts["Eclat"] <= _HMINE_MOST:
        found = hmine(pd.DataFrame(bits), min_support=(support - 0.5) / len(bits))
        counts["H-mine"] = int((found["itemsets"].map(len) >= MIN_ITEMS).sum())
    return counts


def _figure(table: pd.DataFrame) -> Figure:
    figure, grid = new_figure(8, 3.6, ncols=len(_GENES), sharey=True)
    for axes, (name, rows) in zip(grid, table.groupby("dataset"), strict=True):
        for miner, counts in rows.set_index("min_support").filter(list(_LOOKS)).items():
            axes.plot(counts, _LOOKS[miner], label=miner, fillstyle="none", markersize=8)
        axes.set(title=name, xlabel="minimum support (samples)", xticks=rows["min_support"])
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter("{x:,.0f}")
    grid[0].set_ylabel("itemsets")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper left", ncols=len(_LOOKS))
    return figure
