"""Rules and the significant terms that satisfy them, by holding all their genes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from rulomics.arrays import Ints
from rulomics.biology.enrichment import Background
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.model import RuleModel

RULE_COLUMNS = ["method", "rank", "class", "rule", "terms", "names"]
_SHOWN = 20  # rules of a term, and terms of a rule


def rule_genes(model: RuleModel, columns: Ints, width: int) -> csr_array:
    """Rules, as people are shown them, × `width` measured columns. The model's genes are at `columns`."""
    rule, condition = model.readable.nonzero()
    genes = np.r_[model.conditions.gene[condition], model.conditions.minus[condition]]
    used = genes != NO_GENE
    cells = (np.r_[rule, rule][used], columns[genes[used]])
    return csr_array((np.ones(used.sum(), dtype=bool), cells), shape=(len(model), width))


def satisfied_rules(
    terms: pd.DataFrame, backgrounds: Mapping[str, Background], rules: csr_array
) -> dict[int, list[int]]:
    """For each significant row of `terms`, in their order, the positions of the rules that it satisfies."""
    satisfied: dict[int, list[int]] = {}
    for library, found in terms[terms["significant"]].groupby("library"):
        pairs = backgrounds[str(library)].satisfied(found["position"], rules)
        satisfied |= dict(zip(found.index, pairs.tolil().rows, strict=True))
    return dict(sorted(satisfied.items()))


def with_rules(terms: pd.DataFrame, satisfied: Mapping[int, list[int]]) -> pd.DataFrame:
    """`terms` with each significant one's number of `rules`, and the ranks of the best of those."""
    counts = {row: len(rules) for row, rules in satisfied.items()}
    ranks = {row: ", ".join(str(rule + 1) for rule in rules[:_SHOWN]) for row, rules in satisfied.items()}
    return terms.assign(rules=terms.index.map(counts), rule_ranks=terms.index.map(ranks))


def ranked_rules(
    frozen: FrozenModel, terms: pd.DataFrame, satisfied: Mapping[int, list[int]]
) -> pd.DataFrame:
    """The rules that any term satisfies, those with most first. A term of several lists counts once."""
    distinct = terms.loc[list(satisfied)].drop_duplicates(["library", "position"])
    names: dict[int, list[str]] = {}
    for row, name in distinct["name"].items():
        for rule in satisfied[row]:
            names.setdefault(rule, []).append(name)
    rules = frozen.rules if names else []
    rows = [
        (
            frozen.method,
            at + 1,
            rules[at].label,
            str(rules[at]),
            len(names[at]),
            "; ".join(names[at][:_SHOWN]),
        )
        for at in sorted(names, key=lambda at: (-len(names[at]), at))
    ]
    return pd.DataFrame(rows, columns=RULE_COLUMNS)
