"""The `enrichment` analysis: the terms of each list of genes, and the rules that they satisfy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from rulomics.arrays import Ints
from rulomics.biology.gene_sets import Library
from rulomics.biology.overrepresentation import LOW_MAPPING, Background
from rulomics.data.dataset import Dataset
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.model import RuleModel
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.moments import class_moments

RULE_COLUMNS = ["method", "rank", "class", "rule", "terms", "names"]
_SHOWN = 20  # how many rules are named for a term, and terms for a rule
TERM_COLUMNS = [
    *("list", "library", "term", "name", "hits", "listed", "size", "background", "fold"),
    *("p_value", "q_value", "p_ease", "q_ease", "significant", "genes", "rules", "rule_ranks"),
]
_TESTS = {"hypergeometric": ("p_value", "q_value"), "ease": ("p_ease", "q_ease")}
_LISTED_P, _LISTED_HITS = 0.05, 2


@dataclass(frozen=True)
class Enrichment:
    terms: pd.DataFrame
    rules: pd.DataFrame  #: those that a significant term satisfies, ranked by the number of such terms
    libraries: pd.DataFrame
    notes: list[str]


def analyse_enrichment(
    data: Dataset,
    libraries: Sequence[Library],
    models: Sequence[FrozenModel] = (),
    modules: Mapping[str, Sequence[str]] | None = None,
    *,
    test: str = "hypergeometric",
    fdr: float = 0.05,
    min_size: int = 5,
    max_size: int | None = 500,
) -> Enrichment:
    """Test the genes of `models`, and the gene ids of `modules`, against the genes measured in `data`.

    A term is listed if it holds two of the genes and has p ≤ 0.05. Whether it is `significant` allows for
    the number of terms, and of lists and libraries.
    """
    known = {
        library.name: Background.of(library, data.symbols, min_size, max_size, _has_many_probes(data))
        for library in libraries
    }
    index = pd.Index(data.genes)
    lists = {frozen.method: _method_lists(frozen, index, data) for frozen in models}
    lists |= {name: {name: index.get_indexer(genes)} for name, genes in (modules or {}).items()}
    terms = {name: _test(own, known, test, fdr) for name, own in lists.items()}

    q_value = _TESTS[test][1]
    best = [q for table in terms.values() for q in table.groupby(["order", "library"])[q_value].min()]
    tried = sum(len(columns) > 0 for own in lists.values() for columns in own.values()) * len(known)
    level = shared_level(best, tried, fdr)
    terms = {name: table.assign(significant=table[q_value] <= level) for name, table in terms.items()}

    rules = []
    for frozen in models:
        tested, columns = terms[frozen.method], index.get_indexer(frozen.genes)
        satisfied = satisfied_rules(tested, known, rule_genes(frozen.model, columns, len(index)))
        terms[frozen.method] = with_rules(tested, satisfied)
        rules.append(ranked_rules(frozen, tested, satisfied))

    notes = _mapping_notes(data, known) + _result_notes(data, known, terms)
    if level < fdr and min(best, default=1) <= fdr:
        notes.append(f"{tried} pairs of a list and a library were tried, so a term needs q ≤ {level:.2g}.")
    sizes = [(name, len(one.terms), one.total, one.mapped) for name, one in known.items()]
    return Enrichment(
        _joined(list(terms.values()), TERM_COLUMNS).astype({"rules": "Int64"}),
        _joined(rules, RULE_COLUMNS),
        pd.DataFrame(sizes, columns=["library", "terms", "background", "mapped"]),
        notes,
    )


def shared_level(best: Sequence[float], families: int, fdr: float) -> float:
    """The q-value that a term must reach when many families of terms are tried (Benjamini and Bogomolov).

    `best` holds the families' least q-values, where these could matter. The level is `fdr` times the
    share of the families that themselves pass Benjamini and Hochberg's correction.
    """
    passing = np.count_nonzero(benjamini_hochberg([*best, *[1.0] * (families - len(best))]) <= fdr)
    return fdr * (max(int(passing), 1) / max(families, 1))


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


def _method_lists(frozen: FrozenModel, index: pd.Index, data: Dataset) -> dict[str, Ints]:
    """A method's genes, whole and by the class in which they are highest, which one list would blur."""
    method, columns = frozen.method, index.get_indexer(frozen.genes)
    means = class_moments(data.values[:, columns], data.labels).means
    highest = np.nan_to_num(means, nan=-np.inf).argmax(axis=0)
    by_class = {
        f"{method}: high in {name}": columns[highest == at] for at, name in enumerate(data.class_names)
    }
    return {method: columns, **by_class}


def _test(lists: dict[str, Ints], known: dict[str, Background], test: str, fdr: float) -> pd.DataFrame:
    """Each list's terms in all libraries, best first. `position` is a term's place in its background."""
    p_value, q_value = _TESTS[test]
    tables = []
    for order, (name, columns) in enumerate(lists.items()):
        for library, background in known.items():
            table = background.test(columns, _LISTED_HITS)
            table = table[table[p_value] <= max(_LISTED_P, fdr)]
            tables.append(table.assign(list=name, order=order, library=library, position=table.index))
    terms = _joined(tables, [*TERM_COLUMNS, "order", "position"])
    return terms.sort_values(["order", q_value, p_value], ignore_index=True)


def _joined(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)] or [pd.DataFrame()]
    return pd.concat(filled, ignore_index=True).reindex(columns=columns)


def _mapping_notes(data: Dataset, known: dict[str, Background]) -> list[str]:
    examples = ", ".join(data.symbols[data.symbols != ""][:3])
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


def _result_notes(data: Dataset, known: dict[str, Background], terms: dict[str, pd.DataFrame]) -> list[str]:
    if not any(len(one.terms) for one in known.values()):
        return ["No term has a number of measured genes that lets it be tested."] if known else []
    if not terms:
        return ["There are no rules and no modules whose genes could be tested for enrichment."]
    notes = []
    if barren := [name for name, table in terms.items() if not table["significant"].any()]:
        notes.append(f"No term is significantly enriched in the genes of {', '.join(barren)}.")
    if _has_many_probes(data):
        notes.append(
            "Genes with many probes are chosen more often, so each term was tested against its share of "
            "the probes, with a binomial test."
        )
    return notes
