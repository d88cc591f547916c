"""Tables 11 to 15 and Figures 7 and 10: what the rules mined from all samples say."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rulomics.biology.biomarkers import biomarkers
from rulomics.biology.enrichment import Background
from rulomics.biology.gene_sets import Library
from rulomics.biology.rule_terms import ranked_rules, rule_genes, satisfied_rules, with_rules
from rulomics.data.dataset import Dataset
from rulomics.papers.results import PaperResults
from rulomics.papers.statbicrm.studies import Study
from rulomics.report.figures.biclusters import bicluster_overlap, bicluster_profiles
from rulomics.rules.frozen import FrozenModel
from rulomics.statbicrm.estimator import StatBicRM

_MARKERS, _TERMS, _RULES = 10, 10, 5  # shown for each class or library
_TERM_COLUMNS = ["library", "term", "name", "p_ease", "q_measured", "hits", "genes", "rules", "rule_ranks"]


def add_biclusters(results: PaperResults, data: Dataset, fitted: StatBicRM) -> None:
    if len(fitted.model_):
        results.figures["figure_07"] = bicluster_profiles(fitted.model_, data, fitted.columns_)
        results.figures["figure_10"] = bicluster_overlap(fitted.model_, data, fitted.columns_)


def biomarker_rows(results: PaperResults, study: Study, data: Dataset, fitted: StatBicRM) -> pd.DataFrame:
    """The study's rows of Table 11."""
    columns = fitted.columns_
    table = biomarkers(fitted.model_, data.genes[columns], data.symbols[columns], data.class_names)
    for leader, is_case in zip(study.leaders, (True, False), strict=True):
        rows = table[((table["class"] == data.case) == is_case) & (table["symbol"] + table["sign"] == leader)]
        results.record("table_11", f"{study.label}, rank of {leader}", rows["rank"].min())
    return table[table["rank"] <= _MARKERS]


def add_enrichment(
    results: PaperResults, study: Study, data: Dataset, fitted: StatBicRM, libraries: Sequence[Library]
) -> pd.DataFrame:
    """Add the study's table of rules, and return its rows of Table 12.

    As in DAVID, the background is every annotated gene. `q_measured` corrects for the number of terms,
    against the genes that were measured.
    """
    frozen, tables, ranked = FrozenModel.of(fitted, data, "statbicrm"), [], []
    for library in libraries:
        known, measured = (
            Background.of(library, symbols, min_size=2, max_size=None)
            for symbols in ([*data.symbols, *library.symbols], data.symbols)
        )
        terms = known.test(fitted.columns_).sort_values("p_ease", kind="stable")
        terms = terms.assign(
            library=library.name,
            position=terms.index,
            significant=terms["p_ease"] < 0.05,
            q_measured=terms["term"].map(measured.test(fitted.columns_).groupby("term")["q_ease"].min()),
        )
        for term in terms[terms["term"].isin(study.terms)].itertuples():
            results.record("table_12", f"{study.label}, {term.term}", term.p_ease, term.q_measured)

        rules = rule_genes(fitted.model_, fitted.columns_, len(known.gene_of))
        # A short form of one gene would be satisfied by every term of that gene.
        rules = (rules * (rules.sum(axis=1) > 1)[:, None]).tocsr()
        satisfied = satisfied_rules(terms, {library.name: known}, rules)
        best = ranked_rules(frozen, terms, satisfied).drop(columns="method").head(_RULES)
        most = np.max(best["terms"].to_numpy(), initial=0)
        results.record(study.rules_table, f"{library.name}, most terms of a rule", most)
        ranked.append(best.assign(library=library.name))
        tables.append(with_rules(terms, satisfied).query("significant").head(_TERMS)[_TERM_COLUMNS])
    results.tables[study.rules_table] = pd.concat(ranked, ignore_index=True)
    return pd.concat(tables, ignore_index=True)
