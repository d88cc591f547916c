"""The targets' degrees, the eight patterns, and the paper's t-tests on degrees.

`status` is a series, by target: `up` or `down` in the case class. Edges have `source` and `target`.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import stdtr

from rulomics.arrays import Ints

# Pattern → the gene's status, its end of the edges, and the status at the other end.
PATTERNS = {
    1: ("down", "source", "up"),
    2: ("down", "source", "down"),
    3: ("up", "source", "down"),
    4: ("up", "source", "up"),
    5: ("down", "target", "up"),
    6: ("down", "target", "down"),
    7: ("up", "target", "down"),
    8: ("up", "target", "up"),
}
TEST_COLUMNS = ["hypothesis", "mean", "against", "p_value"]


def degrees(edges: pd.DataFrame, status: pd.Series, alphas: Iterable[float]) -> pd.DataFrame:
    """A row per α and target: `alpha`, `gene`, `status`, `degree`, `in_degree` and `out_degree`."""
    alphas, genes = np.array(list(alphas), dtype=float), status.index
    reached = edges["confidence"].to_numpy() >= alphas[:, None]
    inward, outward = (
        np.concatenate([_count(positions[kept], len(genes)) for kept in reached])
        for positions in (genes.get_indexer(edges["target"]), genes.get_indexer(edges["source"]))
    )
    return pd.DataFrame(
        {
            "alpha": np.repeat(alphas, len(genes)),
            "gene": np.tile(genes, len(alphas)),
            "status": np.tile(status, len(alphas)),
            "degree": inward + outward,
            "in_degree": inward,
            "out_degree": outward,
        }
    )


def patterns(edges: pd.DataFrame, status: pd.Series) -> pd.DataFrame:
    """Each target's edges of each pattern in a Type 1 network; missing where a pattern is not its kind's."""
    table = pd.DataFrame({"gene": status.index, "status": status.to_numpy()})
    for number, (own, end, other) in PATTERNS.items():
        far = edges["target" if end == "source" else "source"]
        counts = _count(status.index.get_indexer(edges[end][far.map(status) == other]), len(status))
        table[f"pattern_{number}"] = pd.Series(counts, dtype="Int64").where(table["status"] == own)
    return table


def direction_tests(degrees: pd.DataFrame) -> pd.DataFrame:
    """Type 1, at one α: paired, one-sided tests that down genes send more edges and up genes get more."""
    down, up = (degrees[degrees["status"] == status] for status in ("down", "up"))
    rows = [
        ("down genes: out-degree > in-degree", *_paired(down["out_degree"], down["in_degree"])),
        ("up genes: in-degree > out-degree", *_paired(up["in_degree"], up["out_degree"])),
    ]
    return pd.DataFrame(rows, columns=TEST_COLUMNS)


def in_degree_test(degrees: pd.DataFrame) -> pd.DataFrame:
    """Type 2, at one α: Welch's one-sided test that up genes get more edges than down genes."""
    up, down = (degrees.loc[degrees["status"] == status, "in_degree"] for status in ("up", "down"))
    errors, freedoms = np.array([up.sem(), down.sem()]) ** 2, np.array([len(up), len(down)]) - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = errors.sum() ** 2 / (errors**2 / freedoms).sum()
    p_value = _upper_tail(up.mean() - down.mean(), np.sqrt(errors.sum()), freedom)
    row = ("in-degree: up genes > down genes", up.mean(), down.mean(), p_value)
    return pd.DataFrame([row], columns=TEST_COLUMNS)


def _paired(first: pd.Series, second: pd.Series) -> tuple[float, float, float]:
    differences = first - second
    return first.mean(), second.mean(), _upper_tail(differences.mean(), differences.sem(), len(first) - 1)


def _upper_tail(difference: float, error: float, freedom: float) -> float:
    """Missing where the degrees do not vary, or are too few to say."""
    return float(stdtr(freedom, -difference / error)) if error > 0 else np.nan


def _count(positions: Ints, size: int) -> Ints:
    """How often each position occurs; −1, a gene that is no target, is passed over."""
    return np.bincount(positions + 1, minlength=size + 1)[1:]
