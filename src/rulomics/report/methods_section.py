"""A paragraph for a manuscript, and what is needed to repeat the run."""

import platform
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

import pandas as pd

from rulomics import __version__
from rulomics.data.scale import TRANSFORMS
from rulomics.methods import RULE_METHODS, WEKA_LEARNERS, title
from rulomics.report.page import Block, bullets, heading, paragraph, table
from rulomics.result_files import ResultFiles
from rulomics.words import joined

_LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "scikit-learn", "numba", "matplotlib")
_STATBICRM = (
    "Maulik et al. (2015). Analyzing large gene expression and methylation data profiles using StatBicRM: "
    "statistical biclustering-based rule mining."
)
_REFERENCES = {
    "dqb": "Alshamlan (2018). DQB: a novel dynamic quantitive classification model using artificial bee "
    "colony algorithm with application on gene expression profiles.",
    "network": "Wang and Gotoh (2010). Inference of cancer-specific gene regulatory networks using soft "
    "computing rules.",
    "unified": "Shaik and Yeasin (2007). A unified framework for finding differentially expressed genes from "
    "microarray experiments.",
}
#: A sentence per analysis or comparator; its fields are the keys of its section of the config.
_SENTENCES = {
    "panel": "A rule panel was learnt as weighted thresholds on differences between two genes within a "
    "sample.",
    "statbicrm": "StatBicRM (Maulik et al. 2015) kept the genes that reached p < {p_value:g} in four tests, "
    "split them at their means and mined up to {max_rules:,} closed "
    "itemsets a class, which vote by their rank on 24 measures.",
    "dqb": "DQB (Alshamlan 2018) searched for rules of up to {items} intervals with a bee colony, on genes "
    "chosen by correlation-based feature selection.",
    "network": "Predictive gene networks (Wang and Gotoh 2010; {treatment} treatment) were inferred at α = "
    "{alpha:g}, with {bootstraps} bootstrap samples and {permutations} permutations, and modules were "
    "found by MCODE.",
    "unified": "Genes were also ranked by the unified framework (Shaik and Yeasin 2007), with {p_values} "
    "p-values.",
    "enrichment": "Enrichment was tested ({test}) against the measured genes, over terms of {min_size} to "
    "{max_size} genes, at a Benjamini-Hochberg false discovery rate of {fdr:g}, corrected across gene "
    "lists and libraries.",
}
_COMPARATORS = {
    "svm": "a linear SVM",
    "forest": "a random forest",
    "weka": f"Weka's rule learners ({joined(WEKA_LEARNERS)})",
}


def blocks(results: ResultFiles) -> Iterator[Block]:
    settings = results.settings
    yield paragraph(" ".join(_sentences(results)))
    yield bullets([_STATBICRM, *(text for name, text in _REFERENCES.items() if name in settings["analyses"])])
    yield heading("To repeat this run")
    versions = [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _LIBRARIES)]
    yield paragraph(f"Seed {settings['seed']}; rulomics {__version__} on {joined(versions)}.")
    sources = [*results.data.sources.items()]
    if "enrichment/libraries.tsv" in results:
        sources += results["enrichment/libraries.tsv"][["library", "sha256"]].itertuples(
            index=False, name=None
        )
    if sources:
        yield table(pd.DataFrame(sources, columns=["input", "SHA-256"]), "The inputs.")
    yield table(pd.DataFrame(_flat(settings), columns=["setting", "value"]), "Every setting of the analyses.")


def _sentences(results: ResultFiles) -> Iterator[str]:
    data, settings = results.data, results.settings
    yield (
        f"Data of {len(data.samples):,} samples and {len(data.genes):,} features were analysed with rulomics "
        f"{__version__}. The values were {TRANSFORMS[data.transform].does}."
    )
    yield (
        "Genes were tested by a linear model with moderated variances (Smyth 2004), taking the larger "
        "p-value of the tests with pooled and with unequal variances, at a Benjamini-Hochberg false "
        "discovery rate of 5%."
    )
    described = [name for name in _SENTENCES if name in settings["analyses"]]
    yield from (_SENTENCES[name].format(**settings[name]) for name in described if name in RULE_METHODS)
    if "cv/predictions.tsv" in results:
        folds, repeats = results["cv/predictions.tsv"][["fold", "repeat"]].max()
        grouped = "" if data.groups is None else ", with each patient's samples in one fold"
        yield (
            f"Accuracy was estimated by {repeats} repeats of stratified {folds}-fold "
            f"cross-validation{grouped}; gene selection and all fitting were repeated inside each training "
            "fold. Intervals come from resampling patients."
        )
    if settings["comparators"]:
        comparators = joined(_COMPARATORS.get(name, title(name)) for name in settings["comparators"])
        yield f"On the same folds, the comparators were {comparators}."
    yield from (_SENTENCES[name].format(**settings[name]) for name in described if name not in RULE_METHODS)
    if "methylation/genes.tsv" in results:
        yield (
            "Methylation was matched with expression by sample and gene, and the genes that "
            "differed in both, in opposite directions, were listed."
        )


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield (
                prefix + key,
                ", ".join(map(str, value))
                if isinstance(value, list)
                else "unset"
                if value is None
                else str(value),
            )
