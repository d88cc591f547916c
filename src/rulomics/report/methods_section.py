"""A paragraph for a manuscript, of what ran and nothing else, and what is needed to repeat the run."""

import platform
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

import pandas as pd

from rulomics import __version__
from rulomics.data.confounding import shuffling_strata
from rulomics.data.transforms import TRANSFORMS
from rulomics.identity import measured
from rulomics.methods import RULE_METHODS, WEKA_LEARNERS, title
from rulomics.report.page import Block
from rulomics.report.page_blocks import bullets, folded, paragraph, table
from rulomics.result_files import ResultFiles
from rulomics.stats.gene_test import FDR
from rulomics.words import counted, joined

_LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "scikit-learn", "numba")
#: Those that the paragraph cites are listed under it.
_REFERENCES = {
    "Alshamlan 2018": "DQB: a novel dynamic quantitive classification model using artificial bee colony "
    "algorithm with application on gene expression profiles.",
    "DerSimonian and Laird 1986": "Meta-analysis in clinical trials.",
    "Law et al. 2014": "voom: precision weights unlock linear model analysis tools for RNA-seq read counts.",
    "Maulik et al. 2015": "Analyzing large gene expression and methylation data profiles using StatBicRM: "
    "statistical biclustering-based rule mining.",
    "Robinson and Oshlack 2010": "A scaling normalization method for differential expression analysis of "
    "RNA-seq data.",
    "Shaik and Yeasin 2007": "A unified framework for finding differentially expressed genes from microarray "
    "experiments.",
    "Smyth 2004": "Linear models and empirical Bayes methods for assessing differential expression in "
    "microarray experiments.",
    "Tan et al. 2005": "Simple decision rules for classifying human cancers from gene expression profiles.",
    "Wang and Gotoh 2010": "Inference of cancer-specific gene regulatory networks using soft computing "
    "rules.",
}
#: A sentence per analysis; its fields are the keys of its section of the config.
_SENTENCES = {
    "panel": "A rule panel was learnt as weighted thresholds on differences between two genes within a "
    "sample.",
    "statbicrm": "StatBicRM (Maulik et al. 2015) kept the genes that reached p < {p_value:g} in four tests, "
    "split them at their means and mined up to {max_rules:,} closed itemsets a class, which vote by their "
    "rank on 24 measures.",
    "dqb": "DQB (Alshamlan 2018) searched for rules of up to {items} intervals with a bee colony, on genes "
    "chosen by correlation-based feature selection.",
    "network": "Predictive gene networks (Wang and Gotoh 2010) were inferred at α = {alpha:g}, with "
    "{bootstraps} bootstrap samples, and modules were found by MCODE.",
    "unified": "Genes were also ranked by the unified framework (Shaik and Yeasin 2007), with {p_values} "
    "p-values.",
}
_COMPARATORS = {
    "svm": "a linear SVM",
    "forest": "a random forest",
    "lasso": "lasso logistic regression",
    "ktsp": "k top-scoring pairs (Tan et al. 2005)",
    "weka": f"Weka's rule learners ({joined(WEKA_LEARNERS)})",
}


def blocks(results: ResultFiles) -> Iterator[Block]:
    parts = (_data, _gene_test, _rules, _evaluation, _biology)
    text = " ".join(sentence for part in parts for sentence in part(results))
    yield paragraph(text)
    yield from folded(
        "References", [bullets(f"{name}. {work}" for name, work in _REFERENCES.items() if name in text)]
    )
    yield from folded("To repeat this run", _provenance(results))


def _data(results: ResultFiles) -> Iterator[str]:
    data = results.data
    cohorts = f" from {counted(len(data.cohort_names), 'cohort')}" * bool(data.cohort_names)
    yield (
        f"Data of {len(data.samples):,} samples{cohorts} and {measured(data.genes, data.symbols)} were "
        f"analysed with rulomics {__version__}."
    )
    if data.cohorts is not None and data.transform == "none":
        yield "Each cohort stayed on its own scale, and no batch correction joined them."
    else:
        yield f"The values were {TRANSFORMS[data.transform].does}."


def _gene_test(results: ResultFiles) -> Iterator[str]:
    data, roles = results.data, results.data.roles
    if results["genes.tsv"]["p_value"].isna().all():
        return
    terms = list(dict.fromkeys([*filter(None, [roles.group_from]), *roles.batch_from, *roles.covariates]))
    given = f", allowing for {joined(terms)}" if terms else ""
    yield (
        f"Genes were tested by a linear model with moderated variances (Smyth 2004){given}, taking the "
        "larger p-value of the tests with pooled and with unequal variances."
    )
    if data.library_sizes is not None:
        yield (
            "For that test, read counts were filtered, normalised by TMM (Robinson and Oshlack 2010) and "
            "given precision weights (Law et al. 2014)."
        )
    if data.cohorts is not None:
        yield "Cohorts were tested apart and joined with random effects (DerSimonian and Laird 1986)."
    yield f"The false discovery rate was held at {FDR:.0%} (Benjamini-Hochberg)."


def _rules(results: ResultFiles) -> Iterator[str]:
    settings = results.settings
    for name in settings["learners"]:
        yield _SENTENCES[name].format(**settings[name])
    if "cv/usable_genes.tsv" in results and len(results["cv/usable_genes.tsv"]) < len(results.data.genes):
        yield f"Classifiers could choose among {len(results['cv/usable_genes.tsv']):,} of the features."
    for rate in ("sensitivity", "specificity"):
        if "panel" in settings["learners"] and (target := settings["panel"].get(rate)):
            yield f"The panel's threshold was set in training for a {rate} of {100 * target:g}%."


def _evaluation(results: ResultFiles) -> Iterator[str]:
    if "cv/predictions.tsv" not in results:
        return
    data, settings = results.data, results.settings
    folds, repeats = results["cv/predictions.tsv"][["fold", "repeat"]].max()
    if "cv/cohorts.tsv" not in results:
        grouped = ", with each patient's samples in one fold" * (data.groups is not None)
        design = f"{counted(repeats, 'repeat')} of stratified {folds}-fold cross-validation{grouped}"
        intervals = (
            f"come from a Bayesian bootstrap of the {'samples' if data.groups is None else 'patients'}"
        )
    else:
        design = "leaving out each cohort in turn and averaging over the cohorts"
        if len(needed := results["cv/cohorts.tsv"].query("not left_out")["cohort"].astype(str).unique()):
            design += f" (but splitting {joined(needed)}, which training needed, into folds)"
        intervals = "allow for the differences between cohorts, by a random-effects model"
    yield (
        f"Accuracy was estimated by {design}; gene selection and all fitting were repeated inside each "
        f"training fold. Intervals {intervals}."
    )
    if len(shuffled := results["cv/permutation.tsv"]):
        counts = joined(f"{title(row.method)}: {row.shuffles:,}" for row in shuffled.itertuples())
        within = " within " + ("batches" if data.cohorts is None else "cohorts and any batches")
        yield (
            "A permutation test repeated one round of that procedure on labels shuffled"
            f"{within * bool(shuffling_strata(data).any())} (shuffles for {counts})."
        )
    rivals = [
        _COMPARATORS.get(name, title(name)) for name in settings["comparators"] if name not in RULE_METHODS
    ]
    rivals += [f"the signature {name}" for name in settings["signatures"]]
    if rivals:
        yield f"The same folds were used to evaluate {joined(rivals)}."
    if len(results["cv/gain.tsv"]):
        covariates = joined(data.roles.covariates)
        yield f"Logistic models of {covariates} were evaluated with and without the panel's score."
    if "validation/summary.tsv" in results and len(
        scored := results["validation/summary.tsv"].query("samples > 0")
    ):
        cohorts = joined(scored["cohort"].astype(str).unique())
        yield f"The models, learnt on all samples, were validated on {cohorts} without refitting."


def _biology(results: ResultFiles) -> Iterator[str]:
    settings = results.settings
    if "network/edges.tsv" in results and len(results["network/nodes.tsv"]):
        network = settings["network"]
        yield _SENTENCES["network"].format(**network)
        if network["treatment"] == "corrected" and network["permutations"]:
            yield f"Edges had to beat {network['permutations']} shuffles of the genes within their classes."
    if "unified/genes.tsv" in results and len(results["unified/genes.tsv"]):
        yield _SENTENCES["unified"].format(**settings["unified"])
    if "enrichment/libraries.tsv" in results and len(libraries := results["enrichment/libraries.tsv"]):
        test, fdr = settings["enrichment"]["test"], settings["enrichment"]["fdr"]
        yield (
            f"Enrichment in {joined(libraries['library'])} was tested ({test}) against the tested genes, at "
            f"a false discovery rate of {100 * fdr:g}% that was calibrated on shuffled labels."
        )
    if "methylation/genes.tsv" in results:
        yield (
            "Methylation was matched with expression by sample and gene, and the genes that differed in "
            "both, in opposite directions, were listed."
        )


def _provenance(results: ResultFiles) -> Iterator[Block]:
    settings = {
        key: value for key, value in results.settings.items() if key not in ("name", "learners", "left_out")
    }
    versions = [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _LIBRARIES)]
    yield paragraph(f"Seed {settings['seed']}; rulomics {__version__} on {joined(versions)}.")
    sources = [*results.data.sources.items()]
    if "enrichment/libraries.tsv" in results:
        sources += results["enrichment/libraries.tsv"][["library", "sha256"]].itertuples(
            index=False, name=None
        )
    if sources:
        yield table("inputs", pd.DataFrame(sources, columns=["input", "SHA-256"]), "The inputs.")
    yield table("settings", pd.DataFrame(_flat(settings), columns=["setting", "value"]), "Every setting.")


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, ", ".join(map(str, value))
        else:
            yield prefix + key, "unset" if value is None else str(value)
