"""The `enrichment` analysis: the terms of each list of genes, and the rules that they satisfy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from rulomics.arrays import Ints, Texts
from rulomics.biology.gene_sets import Library
from rulomics.biology.overrepresentation import LOW_MAPPING, Background
from rulomics.biology.shuffled_lists import LEAST_HITS, Separation, ShuffledLists
from rulomics.data.dataset import Dataset
from rulomics.identity import current_symbols
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.model import RuleModel
from rulomics.stats.batch_effects import without_batch_effects
from rulomics.stats.fdr import benjamini_hochberg, shuffled_q
from rulomics.stats.gene_test import FDR
from rulomics.stats.measurements import comparable
from rulomics.stats.moments import class_moments
from rulomics.words import directions, joined

RULE_COLUMNS = ["method", "rank", "class", "rule", "terms", "names"]
_SHOWN = 20  # how many rules are named for a term, and terms for a rule
TERM_COLUMNS = [
    *("list", "library", "term", "name", "hits", "listed", "size", "background", "fold"),
    *("p_value", "q_value", "p_ease", "q_ease", "significant", "genes", "rules", "rule_ranks"),
]
_TESTS = {"hypergeometric": ("p_value", "q_value"), "ease": ("p_ease", "q_ease")}
_LISTED_P = 0.05
_DIFFERENTIAL = "the differential genes"


@dataclass(frozen=True)
class Enrichment:
    terms: pd.DataFrame
    rules: pd.DataFrame  #: those that a significant term satisfies, ranked by the number of such terms
    libraries: pd.DataFrame
    notes: list[str]


def analyse_enrichment(
    data: Dataset,
    libraries: Sequence[Library],
    genes: pd.DataFrame,
    models: Sequence[FrozenModel] = (),
    modules: Mapping[str, Sequence[str]] | None = None,
    *,
    test: str = "hypergeometric",
    fdr: float = 0.05,
    min_size: int = 5,
    max_size: int | None = 500,
    seed: int = 0,
) -> Enrichment:
    """Test the differential genes, the genes of `models` and the gene ids of `modules`.

    `genes` is the gene test's table, and the background is the genes that it tested. A term is listed if it
    holds two of a list's genes and has p ≤ 0.05. Its q-value allows for the number of terms, lists and
    libraries, and for what lists get that are chosen on shuffled labels.
    """
    genes = genes.set_index("gene").reindex(data.genes).reset_index(drop=True)
    tested = genes["q_value"].notna().to_numpy()
    libraries = [each.renamed(current_symbols(each.symbols.to_pylist(), data.organism)) for each in libraries]
    symbols = np.where(tested | ~tested.any(), data.symbols, "")
    known = {
        library.name: Background.of(library, symbols, min_size, max_size, _has_many_probes(data))
        for library in libraries
    }
    index = pd.Index(data.genes)
    lists = {_DIFFERENTIAL: _differential_lists(genes, data.kind)}
    lists |= {frozen.method: _method_lists(frozen, index, data) for frozen in models}
    lists |= {name: {name: index.get_indexer(ids)} for name, ids in (modules or {}).items()}
    lists = {owner: own for owner, own in lists.items() if own}

    p_value, q_value = _TESTS[test]
    terms = _terms(data, lists, known, fdr, seed)
    terms = terms[terms[p_value] <= max(_LISTED_P, fdr)].sort_values(
        ["order", q_value, p_value], ignore_index=True
    )
    terms["significant"] = terms[q_value] <= fdr

    rules, satisfied = [], dict[int, list[int]]()
    for frozen in models:
        own, columns = terms[terms["owner"] == frozen.method], index.get_indexer(frozen.genes)
        found = satisfied_rules(own, known, rule_genes(frozen.model, columns, len(index)))
        rules.append(ranked_rules(frozen, own, found))
        satisfied |= found

    enriched = set(terms.loc[terms["significant"], ["owner", "list"]].to_numpy().ravel())
    barren = [owner for owner in lists if owner not in enriched]
    if _DIFFERENTIAL in enriched:
        barren += [f"the list {name!r}" for name in lists[_DIFFERENTIAL] if name not in enriched]
    sizes = [(name, len(one.terms), one.total, one.mapped) for name, one in known.items()]
    return Enrichment(
        with_rules(terms, satisfied)[TERM_COLUMNS].astype({"rules": "Int64"}),
        _joined(rules, RULE_COLUMNS),
        pd.DataFrame(sizes, columns=["library", "terms", "background", "mapped"]),
        _mapping_notes(symbols, known) + _result_notes(data, known, bool(lists), barren),
    )


def share_passing(best: Sequence[float], families: int, fdr: float) -> float:
    """What q-values are divided by when many families of terms are tried (Benjamini and Bogomolov).

    It is the share of the families that themselves pass Benjamini and Hochberg's correction. `best` holds
    their least q-values, where these could matter.
    """
    passing = np.count_nonzero(benjamini_hochberg([*best, *[1.0] * (families - len(best))]) <= fdr)
    return max(int(passing), 1) / max(families, 1)


def module_genes(nodes: pd.DataFrame) -> dict[str, list[str]]:
    """The gene ids of each module in the table of nodes.tsv."""
    modules = nodes.groupby(["type", "module"])["gene"]
    return {f"type{kind}_module_{number:.0f}": genes.tolist() for (kind, number), genes in modules}


def rule_genes(model: RuleModel, columns: Ints, width: int) -> csr_array:
    """Rules × `width` columns of the data: true where the printed rule names the gene.

    `columns` says where the model's genes are in the data.
    """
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


def _has_many_probes(data: Dataset) -> bool:
    """Methylation arrays have from one to hundreds of probes for a gene."""
    return data.kind == "methylation" and pd.Index(data.symbols[data.symbols != ""]).has_duplicates


def _differential_lists(genes: pd.DataFrame, kind: str) -> dict[str, Ints]:
    """Up and down in each class that the gene test reports on: of two, the case."""
    found = genes[genes["q_value"] <= FDR]
    sides = found.groupby(["class", found["log_fold_change"] < 0]).groups
    return {
        f"differential: {directions(kind)[int(down)]} in {name}": np.array(rows)
        for (name, down), rows in sides.items()
    }


def _method_lists(frozen: FrozenModel, index: pd.Index, data: Dataset) -> dict[str, Ints]:
    """A method's genes, whole and by the class in which they are highest, which one list would blur."""
    method, columns = frozen.method, index.get_indexer(frozen.genes)
    means = class_moments(without_batch_effects(data.take(columns=columns)), data.labels).means
    highest = np.nan_to_num(means, nan=-np.inf).argmax(axis=0)
    by_class = {
        f"{method}: high in {name}": columns[highest == at] for at, name in enumerate(data.class_names)
    }
    return {method: columns, **by_class}


def _terms(
    data: Dataset, lists: dict[str, dict[str, Ints]], known: dict[str, Background], fdr: float, seed: int
) -> pd.DataFrame:
    """The terms with enough hits in each owner's lists. `position` is a term's place in its background."""
    named = [(owner, name, columns) for owner, own in lists.items() for name, columns in own.items()]
    tables = [
        background.test(columns, LEAST_HITS)
        .reset_index(names="position")
        .assign(owner=owner, list=name, order=order, library=library)
        for order, (owner, name, columns) in enumerate(named)
        for library, background in known.items()
    ]
    terms = _joined(tables, [*TERM_COLUMNS, "owner", "order", "position"])
    if terms.empty:
        return terms
    separation = Separation.of(comparable(data), seed)
    libraries = [ShuffledLists.of(each, separation) for each in known.values() if len(each.terms)]
    shuffled = {q_value: pd.Series(1.0, terms.index) for _, q_value in _TESTS.values()}
    for order, rows in terms.groupby("order"):
        nulls = np.hstack([each.p_values(each.background.genes(named[order][2])) for each in libraries])
        for (p_value, q_value), null in zip(_TESTS.values(), nulls, strict=True):
            shuffled[q_value][rows.index] = shuffled_q(
                -rows[p_value].to_numpy(), -null, len(separation.shuffled)
            )

    def among(q: pd.Series, keys: list[str], families: int) -> pd.Series:
        return q / share_passing(q.groupby([terms[key] for key in keys]).min().tolist(), families, fdr)

    tried = sum(len(columns) > 0 for *_, columns in named)
    for q_value, q in shuffled.items():
        plain = among(terms[q_value], ["order", "library"], tried * len(known))
        terms[q_value] = np.maximum(plain, among(q, ["order"], tried)).clip(upper=1)
    return terms


def _joined(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)] or [pd.DataFrame()]
    return pd.concat(filled, ignore_index=True).reindex(columns=columns)


def _mapping_notes(symbols: Texts, known: dict[str, Background]) -> list[str]:
    examples = ", ".join(symbols[symbols != ""][:3])
    if not examples:
        return [
            "Enrichment needs gene symbols, and this data set has none. Give a table of them as `symbols`."
        ]
    return [
        f"{name} knows only {one.mapped:.0%} of the measured symbols (such as {examples}). Unless it is a "
        "few chosen sets, check that it is for this species, and that it spells genes the same way."
        for name, one in known.items()
        if one.mapped < LOW_MAPPING
    ]


def _result_notes(
    data: Dataset, known: dict[str, Background], any_list: bool, barren: list[str]
) -> list[str]:
    if not any(len(one.terms) for one in known.values()):
        return ["No term has a number of measured genes that lets it be tested."] if known else []
    if not any_list:
        return ["There are no differential genes, rules or modules to test for enrichment."]
    notes = []
    if barren:
        notes.append(f"No term is significantly enriched for {joined(barren)}.")
    if _has_many_probes(data):
        notes.append(
            "Genes with many probes are chosen more often, so each term was tested against its share of "
            "the probes, with a binomial test."
        )
    return notes
