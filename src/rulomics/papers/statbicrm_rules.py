"""StatBicRM's Tables 11 to 15, Figures 7 and 10, and supplements: the rules mined from all samples."""

import re
import textwrap
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.arrays import Ints
from rulomics.biology.biomarkers import biomarkers
from rulomics.biology.enrichment import ranked_rules, rule_genes, satisfied_rules, with_rules
from rulomics.biology.gene_sets import Library
from rulomics.biology.overrepresentation import Background
from rulomics.data.dataset import Dataset
from rulomics.identity import current_symbols
from rulomics.papers.catalogue import Study
from rulomics.papers.figure_style import class_legend, class_strip, new_figure, shortened
from rulomics.papers.paper_results import PaperResults
from rulomics.report.colours import BLACK, BLUE, GREEN, GREY, PINK
from rulomics.rules.estimator import rules_table
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.model import RuleModel
from rulomics.source import WORKFLOW
from rulomics.statbicrm.statbicrm import StatBicRM
from rulomics.tables import read_table

_MARKERS, _TERMS, _RULES, _TOP_RULES = 10, 10, 5, 15  # shown for each class or library
_TERM_COLUMNS = ["library", "term", "name", "p_ease", "q_measured", "hits", "genes", "rules", "rule_ranks"]
_COMPARED = 4
_NAMED = 8


def singled_out(study: Study, kind: str) -> pd.DataFrame:
    """The `id` and `name` of Table 12's each `term`, or of Table 11's genes of the `case` or `control`."""
    named = read_table(WORKFLOW / "resources" / "statbicrm_names.tsv")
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
            today = current_symbols([gene[:-1]], data.organism or None)[0] + gene[-1]
            results.record("table_11", f"{study.label}, rank of {gene}", ranks.get(today, np.nan))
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


def bicluster_profiles(model: RuleModel, data: Dataset, columns: Ints) -> Figure:
    """The z-scores of the best rule's genes, in its samples and then in the others."""
    values, genes = data.values[:, columns], model.conditions.take(model.members[[0]].indices)
    inside, is_up = model.fired(values)[:, 0], np.isinf(genes.high)
    order = np.lexsort((data.labels, ~inside))
    scores = genes.margins(values)[order] * np.where(is_up, 1, -1)
    figure, axes = new_figure(9, 4)
    for shown, colour, word in ((is_up, PINK, "above"), (~is_up, GREEN, "below")):
        lines = axes.plot(scores[:, shown], color=colour, linewidth=0.8, alpha=max(0.1, len(genes) ** -0.2))
        if lines:
            lines[0].set_label(f"{shown.sum():,} genes {word} their mean")
    axes.axvspan(
        -0.5, inside.sum() - 0.5, color=GREY, alpha=0.15, label=f"the bicluster's {inside.sum()} samples"
    )
    axes.axhline(0, color=BLACK, linewidth=0.6)
    axes.set(xlim=(-0.5, len(order) - 0.5), xticks=[], xlabel="samples", ylabel="z-score")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=3)
    class_strip(axes, data.classes[order])
    class_legend(figure, data.classes)
    return figure


def bicluster_overlap(model: RuleModel, data: Dataset, columns: Ints) -> Figure:
    """For each class's four best rules, the number of signed genes in each combination of them."""
    labels = np.unique(model.labels)
    shape = {"nrows": 2, "ncols": len(labels), "squeeze": False, "sharex": "col", "height_ratios": [3, 1]}
    figure, grid = new_figure(4.8 * len(labels), 4.4, **shape)
    signs = np.where(np.isinf(model.conditions.high), "+", "−")
    names = data.gene_names[columns[model.conditions.gene]]
    for (bars, dots), label in zip(grid.T, labels, strict=True):
        holds = model.members[np.flatnonzero(model.labels == label)[:_COMPARED]].toarray().T > 0
        regions = np.array(sorted(product([True, False], repeat=holds.shape[1]), key=sum, reverse=True)[:-1])
        counts = [(holds == region).all(axis=1).sum() for region in regions]
        bars.bar_label(bars.bar(range(len(regions)), counts, color=BLUE), fontsize=7)
        core = sorted({f"{shortened(names[at], 12)}{signs[at]}" for at in np.flatnonzero(holds.all(axis=1))})
        listed = ", ".join(core[:_NAMED] + ["…"] * (len(core) > _NAMED)) or "none"
        heading = textwrap.fill(f"{shortened(data.class_names[label])}. In all: {listed}", 55)
        bars.set(title=heading, ylabel="signed genes")
        x, y = np.indices(regions.shape).reshape(2, -1)
        dots.scatter(x, y + 1, c=np.where(regions.ravel(), BLACK, "#E3E3E3"), s=22)
        dots.set(xticks=[], yticks=np.unique(y + 1), ylim=(y.max() + 1.6, 0.4), ylabel="bicluster")
    return figure
