"""The paper's two networks on Alon's colon data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.network.degrees import degrees
from rulomics.network.edges import ALPHAS, Targets
from rulomics.network.infer import is_up, signed_edges
from rulomics.network.mcode import Module, find_modules
from rulomics.source import WORKFLOW
from rulomics.tables import read_table

SHAPE = (62, 2000)
ALPHA = 0.8
GRIDS = {1: ALPHAS, 2: ALPHAS[:5]}


@dataclass(frozen=True, eq=False)
class Network:
    """Genes are columns of the data, counted from 0."""

    edges: pd.DataFrame  #: at the lowest α of `alphas`
    alphas: tuple[float, ...]
    genes: pd.DataFrame  #: by column: the paper's `name`, today's `symbol`, and `status`
    targets: pd.Index  #: in the order of the paper's tables
    legacy: bool

    @property
    def status(self) -> pd.Series:
        return self.genes["status"][self.targets]

    def at(self, alpha: float) -> pd.DataFrame:
        return self.edges[self.edges["confidence"] >= alpha]

    def degrees(self) -> pd.DataFrame:
        return degrees(self.edges, self.status, self.alphas)

    def hubs(self, alpha: float) -> int:
        """The number of targets that most of the genes predict."""
        return int((self.at(alpha)["target"].value_counts() > len(self.genes) / 2).sum())

    def modules(self) -> list[Module]:
        return find_modules(self.at(ALPHA)["source"], self.at(ALPHA)["target"], self.legacy)


#: One type of network, by treatment.
Pair = dict[str, Network]


def paper_genes() -> pd.DataFrame:
    """By column from 0: the 18 targets, CSRP1 with three columns, and other genes that the paper names."""
    genes = read_table(WORKFLOW / "resources" / "networks_genes.tsv")
    return genes.set_index(genes["column"].to_numpy() - 1)


def build_network(colon: Dataset, kind: int, treatment: str) -> Network:
    """Type 1 merges a gene's columns, keeping any edge that one of them gives. Type 2 takes the first."""
    data, named = colon, paper_genes()
    genes = pd.DataFrame({"name": np.arange(1, SHAPE[1] + 1).astype(str), "symbol": colon.symbols})
    genes.loc[named.index, ["name", "symbol"]] = named[["name", "symbol"]]
    genes["status"] = np.where(is_up(data), "up", "down")

    names = named["name"][named["role"] == "target"]
    first = names.index.to_series().groupby(names).transform("first")
    columns = names.index.to_numpy() if kind == 1 else first.unique()
    edges = signed_edges(data, Targets.of(data.values, data.labels, columns), min(GRIDS[kind]), treatment)
    if kind == 1:
        edges = edges[edges["type"] == 1].sort_values("confidence", ascending=False, kind="stable")
        edges = edges.assign(source=edges["source"].map(first), target=edges["target"].map(first))
        edges = edges[edges["source"] != edges["target"]].drop_duplicates(["source", "target"])
    return Network(edges, GRIDS[kind], genes, pd.Index(first.unique()), legacy=treatment == "published")
