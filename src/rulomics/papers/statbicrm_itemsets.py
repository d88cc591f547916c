"""StatBicRM's Figure 11 and S3 Text: the pure closed itemsets in random bits, against all frequent ones."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.arrays import Bools
from rulomics.papers.figure_style import new_figure
from rulomics.papers.paper_results import PaperResults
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
        _pure_count(bits, supports[-1])  # so that loading the kernels is not timed
        for support in supports:
            row = _timed("StatBicRM", partial(_pure_count, bits, support))
            peers = _frequent_counts(bits, support) if has_peers else {}
            rows.append({"dataset": name, "min_support": support} | row | peers)
    table = results.tables["text_S3"] = pd.DataFrame(rows)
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


def _frequent_counts(bits: Bools, support: int) -> dict[str, float]:
    import fim
    from mlxtend.frequent_patterns import hmine

    baskets = [np.flatnonzero(row).tolist() for row in bits]

    def by_fim(mine: Callable[..., Any]) -> int:
        return int(sum(dict(mine(baskets, supp=-support, zmin=MIN_ITEMS, report="#")).values()))

    def by_hmine() -> int:
        found = hmine(pd.DataFrame(bits), min_support=(support - 0.5) / len(bits))
        return int((found["itemsets"].map(len) >= MIN_ITEMS).sum())

    row = _timed("Apriori", partial(by_fim, fim.apriori)) | _timed("Eclat", partial(by_fim, fim.eclat))
    return row | _timed("H-mine", by_hmine) if row["Eclat"] <= _HMINE_MOST else row


def _timed(miner: str, count: Callable[[], int]) -> dict[str, float]:
    start = perf_counter()
    return {miner: count(), f"{miner} seconds": perf_counter() - start}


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
