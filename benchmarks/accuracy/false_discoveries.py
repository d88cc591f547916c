"""The gene test's false discoveries and power at a stated 5%, on simulated, real and shuffled data.

"limma" is our pooled test without a trend, on all genes; the tests hold that code to limma's own output.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.accuracy.datasets import real_dataset
from benchmarks.harness import MIRROR
from benchmarks.speed.count_test import platelets
from rulomics.arrays import Bools, Ints
from rulomics.biology.methylation import compare_changes, match, opposed_by_chance, opposed_genes
from rulomics.data.dataset import Dataset
from rulomics.data.scale import as_log_cpm
from rulomics.data.validate import as_dataset
from rulomics.reading.read import read_dataset
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.gene_test import FDR, GeneTest
from rulomics.stats.linear_model import fit_genes, pooled_test
from rulomics.stats.model_terms import Terms
from rulomics.stats.permutations import shuffled_labels

SIZES = [(3, 3), (5, 5), (20, 20), (3, 10), (8, 32), (5, 45), (4, 4, 4), (5, 20, 20)]
SPREADS = ["1", "2", "3", "0.5", "by gene"]  # the first class's, as a multiple of the others'
GENES, DIFFERENT, SETS, SHUFFLES = 2000, 200, 40, 100


def limma(data: Dataset, labels: Ints) -> Bools:
    terms = Terms.of(data, labels)
    fit = fit_genes(terms.averaged(data.values), np.ones((1, len(terms.blocks))), terms)
    return benjamini_hochberg(pooled_test(fit, None).p) <= FDR


def simulations(rng: np.random.Generator) -> Iterator[dict[str, object]]:
    for sizes, spread in product(SIZES, SPREADS):
        labels, found = np.repeat(np.arange(len(sizes)), sizes), []
        for _ in range(SETS):
            values = rng.normal(size=(len(labels), GENES))
            multiple = np.exp(rng.normal(0, 0.5, GENES)) if spread == "by gene" else float(spread)
            values[labels == 0] *= multiple
            error = np.sqrt(np.mean(multiple) ** 2 / sizes[0] + 1 / sizes[1])
            values[labels == 0, :DIFFERENT] += 4.5 * error * rng.choice([-1, 1], DIFFERENT)
            data = as_dataset(values * np.sqrt(4 / rng.chisquare(4, GENES)) + rng.normal(8, 2, GENES), labels)
            found.append([GeneTest(data).run().q <= FDR, limma(data, labels)])
        true, false = (part.sum(axis=2) for part in np.split(np.array(found), [DIFFERENT], axis=2))
        ours, limmas = 100 * (false / np.maximum(true + false, 1)).mean(axis=0)
        power = 100 * true[:, 0].sum() / true[:, 1].sum()
        yield {"sizes": sizes, "spread": spread, "FDR": ours, "limma's FDR": limmas, "of limma's true": power}


def first_of_each(data: Dataset, count: int, classes: tuple[int, ...] = (0, 1)) -> Dataset:
    part = data.take(np.concatenate([np.flatnonzero(data.labels == label)[:count] for label in classes]))
    return as_dataset(part.values, part.labels, part.groups)


def balanced_real_data() -> Iterator[dict[str, object]]:
    liver, joints = real_dataset("gse14520"), real_dataset("gse55235")
    assert liver.patients is not None
    vessels = read_dataset(geo="GSE20986", class_from="tissue", mirror=MIRROR)
    studies = {
        "GSE55235, 5 against 5": first_of_each(joints, 5, (1, 2)),
        "GSE55235, three classes of 10": joints,
        "GSE20986, 3 against 3": first_of_each(vessels, 3, (1, 3)),
        "GSE14520, six pairs": liver.take(
            np.isin(liver.patients, np.flatnonzero(np.bincount(liver.patients) == 2)[:6])
        ),
        "GSE10245, 18 against 18": first_of_each(real_dataset("gse10245"), 18),
        "golub, 11 against 11": first_of_each(real_dataset("golub"), 11),
    }
    for name, data in studies.items():
        ours, theirs = GeneTest(data).run().q <= FDR, limma(data, data.labels)
        yield {"data": name, "genes": ours.sum(), "limma's": theirs.sum(), "both": (ours & theirs).sum()}


def shuffled_real_data(rng: np.random.Generator) -> Iterator[dict[str, object]]:
    studies = {
        name: real_dataset(name) for name in ("golub", "colon", "mll", "gse10245", "gse55235", "gse14520")
    }
    studies["gse10245, 5 against 53"] = as_dataset(studies["gse10245"].values, np.arange(58) < 5)
    counts, _ = platelets()
    for name, first, size in (("3 against 3", 3, 6), ("5 against 45", 5, 50), ("30 against 30", 30, 60)):
        studies[f"GSE68086 counts, {name}"] = as_log_cpm(as_dataset(counts[:size], np.arange(size) < first))
    for name, data in studies.items():
        test, shuffles = GeneTest(data), shuffled_labels(data.labels, data.patients, SHUFFLES, rng)
        ours = sum((test.run(labels).q <= FDR).any() for labels in shuffles)
        yield {
            "data": name,
            "runs with a gene": ours,
            "limma's": sum(limma(data, each).any() for each in shuffles),
        }


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    for rows in (simulations(generator), balanced_real_data(), shuffled_real_data(generator)):
        print(pd.DataFrame(rows).round(1).to_string(index=False), end="\n\n", flush=True)
    matched = match(real_dataset("crc_expression"), real_dataset("crc_methylation"))
    by_chance = opposed_by_chance(matched)
    print(f"Opposed genes: {len(opposed_genes(compare_changes(matched)))}")
    print(f"Shuffles with any: {(by_chance > 0).sum()} of {len(by_chance)}")
