"""Tables 11 to 15, Figures 7 and 10, and supplements: what the rules mined from all samples say."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from rulomics.biology.biomarkers import biomarkers
from rulomics.biology.enrichment import ranked_rules, rule_genes, satisfied_rules, with_rules
from rulomics.biology.gene_sets import Library
from rulomics.biology.overrepresentation import Background
from rulomics.data.dataset import Dataset
from rulomics.papers.results import PaperResults
from rulomics.papers.statbicrm.biclusters import bicluster_overlap, bicluster_profiles
from rulomics.papers.statbicrm.studies import Study
from rulomics.rules.estimator import rules_table
from rulomics.rules.frozen import FrozenModel
from rulomics.statbicrm.estimator import StatBicRM
from rulomics.tables import read_table

_MARKERS, _TERMS, _RULES, _TOP_RULES = 10, 10, 5, 15  # shown for each class or library
_TERM_COLUMNS = ["library", "term", "name", "p_ease", "q_measured", "hits", "genes", "rules", "rule_ranks"]


def singled_out(study: Study, kind: str) -> pd.DataFrame:
    """The `id` and `name` of Table 12's each `term`, or of Table 11's genes of the `case` or `control`."""
    named = read_table(Path(__file__).with_name("names.tsv"))
    return named[(named["dataset"] == study.label) & (named["kind"] == kind)]


def top_rules(data: Dataset, fitted: StatBicRM) -> pd.DataFrame:
    """The study's rows of S2 Text."""
    return rules_table(fitted, data).groupby("class").head(_TOP_RULES)


def add_biclusters(results: PaperResults, data: Dataset, fitted: StatBicRM) -> None:
    if len(fitted.model_):
        results.figures["figure_07"] = bicluster_profiles(fitted.model_, data, fitted.columns_)
        results.figures["figure_10"] = bicluster_overlap(fitted.model_, data, fitted.columns_)


def biomarker_rows(results: PaperResults, study: Study, data: Dataset, fitted: StatBicRM) -> pd.DataFrame:
    """The study's rows of Table 11."""
    columns = fitted.columns_
    table = biomarkers(fitted.model_, data.genes[columns], data.symbols[columns], data.class_names)
    probes = table.assign(symbol=table["symbol"].str.split(" /// ")).explode("symbol", ignore_index=True)
    for kind, is_case in (("case", True), ("control", False)):
        own = probes[(probes["class"] == data.case) == is_case]
        ranks = own["rank"].groupby(own["symbol"] + own["sign"]).min()
        for gene in singled_out(study, kind)["id"]:
            results.record("table_11", f"{study.label}, rank of {gene}", ranks.get(gene, np.nan))
    return table[table["rank"] <= _MARKERS]


def add_enrichment(
    results: PaperResults, study: Study, data: Dataset, fitted: StatBicRM, libraries: Sequence[Library]
) -> pd.DataFrame:
    """Add the study's table of rules and its file of terms, and return its rows of Table 12.

    As in DAVID, the background is every annotated gene. `q_measured` corrects for the number of terms,
    against the genes that were measured.
    """
    frozen, tables, ranked = FrozenModel.of(fitted, data, "statbicrm"), [], []
    for library in libraries:
        known, measured = (
            Background.of(library, symbols, min_size=2, max_size=None)
            for symbols in ([*data.symbols, *library.symbols.to_pylist()], data.symbols)
        )
        terms = known.test(fitted.columns_, min_hits=0).sort_values("p_ease", kind="stable")
        terms = terms.assign(
            library=library.name,
            position=terms.index,
            significant=terms["p_ease"] < 0.05,
            q_measured=terms["term"].map(measured.test(fitted.columns_).groupby("term")["q_ease"].min()),
        )
        rules = rule_genes(fitted.model_, fitted.columns_, len(known.gene_of))
        # A short form of one gene would be satisfied by every term of that gene.
        rules = (rules * (rules.sum(axis=1) > 1)[:, None]).tocsr()
        satisfied = satisfied_rules(terms, {library.name: known}, rules)
        best = ranked_rules(frozen, terms, satisfied).drop(columns="method").head(_RULES)
        most = np.max(best["terms"].to_numpy(), initial=0)
        results.record(study.rules_table, f"{library.name}, most terms of a rule", most)
        ranked.append(best.assign(library=library.name))
        tables.append(with_rules(terms, satisfied)[[*_TERM_COLUMNS, "significant"]])
    terms = pd.concat(tables, ignore_index=True)
    _record_terms(results, study, terms)
    results.tables[study.rules_table] = pd.concat(ranked, ignore_index=True)
    results.tables[study.terms_file] = enriched = terms.loc[terms["significant"], _TERM_COLUMNS]
    return enriched.groupby("library").head(_TERMS)


def _record_terms(results: PaperResults, study: Study, terms: pd.DataFrame) -> None:
    """Our figures for the paper's terms. MSigDB's copy of KEGG has names in place of ids."""
    for term, name in singled_out(study, "term")[["id", "name"]].to_numpy():
        quantity = f"{study.label}, {term} {name}"
        aliases = [term, "KEGG_" + re.sub(r"\W+", "_", name).upper()]
        for row in terms[terms["term"].isin(aliases)].to_dict("records"):
            results.record("table_12", f"{quantity}, p", row["p_ease"], row["q_measured"])
            results.record("table_12", f"{quantity}, genes", row["hits"])
            results.record("table_12", f"{quantity}, rules", np.nan_to_num(row["rules"]))
