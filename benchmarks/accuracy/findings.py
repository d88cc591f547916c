"""Whether terms, biomarkers and edges come of nothing: real data with permuted labels, or shuffled genes."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy.datasets import real_dataset
from benchmarks.harness import MIRROR
from rulomics import Dataset, analyse
from rulomics.biology.enrichment import analyse_enrichment
from rulomics.biology.gene_sets import Library, read_gmt
from rulomics.biology.libraries import gather_libraries
from rulomics.methods import RULE_METHODS
from rulomics.network.networks import analyse_networks
from rulomics.stats.gene_test import FDR, GeneTest
from rulomics.stats.permutations import shuffled_labels

SETS = ("golub", "lung", "gse55235", "gse14520", "gds507")
ANALYSES = ["panel", "statbicrm", "dqb", "network", "enrichment"]
RUNS = 20
BEST = 400  # genes that are listed whether or not they are differential
PLANTED = 5


def permuted(data: Dataset, runs: int) -> Iterator[Dataset]:
    for labels in shuffled_labels(data.labels, data.patients, runs, np.random.default_rng(0)):
        yield data.with_labels(classes=np.array(data.class_names)[labels])


def whole_run(data: Dataset, seed: int) -> dict[str, bool]:
    """The classifiers' shuffles take long and can only withhold more, so they run only where needed."""
    settings = {"analyses": ANALYSES, "comparators": [], "mirror": str(MIRROR), "seed": seed}
    results = analyse(data, permutations=dict.fromkeys(RULE_METHODS, 0), **settings)
    if len(results["biomarkers.tsv"]):
        results = analyse(data, **settings)
    return {
        "any gene": (results.genes["q_value"] <= FDR).any(),
        "any term": results["enrichment/terms.tsv"]["significant"].any(),
        "any biomarker": len(results["biomarkers.tsv"]) > 0,
        "any edge": len(results["network/edges.tsv"]) > 0,
    }


def best_genes_listed(data: Dataset, libraries: list[Library], seed: int) -> dict[str, bool]:
    """The shuffles' work alone: here no list is withheld."""
    found = GeneTest(data).run()
    listed = pd.Series(found.p).rank() <= BEST
    genes = {"gene": data.genes, "q_value": np.where(listed, 0, found.q.clip(0.5)), "class": found.label}
    table = pd.DataFrame(genes).assign(log_fold_change=found.change)
    terms = analyse_enrichment(data, libraries, table, seed=seed).terms
    return {"any p < 1e-6": (terms["p_value"] < 1e-6).any(), "any term": terms["significant"].any()}


def shuffled_genes(data: Dataset, seed: int) -> dict[str, float]:
    """Edges once each gene is shuffled within its class, and the share found of some planted then.

    A planted gene is a target plus noise of half the target's spread in each class.
    """

    def edges(values: np.ndarray, permutations: int = 20) -> pd.DataFrame:
        networks = analyse_networks(
            replace(data, values=values), q_values, bootstraps=0, seed=seed, permutations=permutations
        )
        return networks.tables["edges"].query("alpha == 0.8")

    rng, values, q_values = np.random.default_rng(seed), data.values.copy(), GeneTest(data).run().q
    members = [data.labels == label for label in range(len(data.class_names))]
    for rows in members:
        values[rows] = rng.permuted(values[rows], axis=0)
    untested, false = edges(values, permutations=0), edges(values)
    targets = rng.choice(
        data.gene_table.index.get_indexer(untested["target"].unique()), PLANTED, replace=False
    )
    sources = rng.choice(np.flatnonzero(q_values > 0.5), PLANTED, replace=False)
    spreads = np.array([values[rows][:, targets].std(axis=0) for rows in members])
    values[:, sources] = values[:, targets] + rng.normal(0, spreads[data.labels] / 2)
    found = pd.MultiIndex.from_frame(edges(values)[["source", "target"]])
    planted = pd.MultiIndex.from_arrays([data.genes[sources], data.genes[targets]])
    return {
        "real": len(edges(data.values)),
        "untested": len(untested),
        "shuffled": len(false),
        "planted found": planted.isin(found).mean(),
    }


def main(runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        gather_libraries(None, Path(folder), mirror=MIRROR)
        libraries = [read_gmt(file) for file in sorted(Path(folder).iterdir())]
    sets = {name: real_dataset(name) for name in SETS}
    trials = {
        "Edges at α = 0.8, with genes shuffled": lambda real, _, seed: shuffled_genes(real, seed),
        f"Permuted labels, the best {BEST} genes": lambda _, data, seed: best_genes_listed(
            data, libraries, seed
        ),
        "Permuted labels, a whole run": lambda _, data, seed: whole_run(data, seed),
    }
    for title, trial in trials.items():
        means = {
            name: pd.DataFrame(
                trial(real, data, seed) for seed, data in enumerate(permuted(real, runs))
            ).mean()
            for name, real in sets.items()
        }
        print(
            f"\n{title}: means of {runs} runs\n\n{pd.DataFrame(means).T.to_markdown(floatfmt='.2f')}",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else RUNS)
