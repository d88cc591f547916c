"""What either way of computing p-values yields."""

from typing import NamedTuple

from rulomics.arrays import Floats
from rulomics.unified.adaptive import Adaptive
from rulomics.unified.two_way import GeneTree


class Ranking(NamedTuple):
    p: Floats
    fused: Floats  #: Fisher's statistic; higher is better
    parts: dict[str, Floats]  #: further columns of the gene table
    adaptive: Adaptive
    tree: GeneTree
