import re
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from support import made_up, needs_mirror, needs_weka

from rulomics.discretise.mdl import discretise
from rulomics.dqb.cfs import CFS, Uncertainty, cfs_genes
from rulomics.dqb.dqb import DQB
from rulomics.evaluate.weka import Problem, arff_text
from rulomics.tables import read_table

# From Weka 3.6.14: the number of genes with a cut, and the merit.
WEKA = {
    "colon": (135, 0.746177),
    "leukaemia1": (1025, 0.965526),
    "lung": (1628, 1),
    "srbct": (669, 1.024846),
    "lymphoma": (2186, 1.106986),
    "leukaemia2": (914, 1.025624),
}
WEKA_GENES = read_table(Path(__file__).parent / "reference" / "weka_cfs.tsv").set_index("dataset")["columns"]


def weka_genes(values, labels, file):
    file.write_text(arff_text(Problem(values, labels, values[:0]), labels.max() + 1))
    command = ["java", "-cp", "/usr/share/java/weka.jar", "weka.attributeSelection.CfsSubsetEval"]
    command += ["-s", "weka.attributeSelection.BestFirst", "-i", file]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [int(column) - 1 for column in re.search(r"Selected attributes: ([\d,]+)", output)[1].split(",")]


def random_problem(seed):
    """From no signal to much, with ties, duplicated genes, several words of samples and missing values."""
    rng = np.random.default_rng(seed)
    samples, genes, classes = rng.choice([16, 40, 150]), rng.choice([8, 40, 150]), 2 + seed % 3
    labels = np.arange(samples) % classes
    effects = rng.normal(size=(classes, genes)) * (rng.random(genes) < [0, 0.2, 0.6, 1][seed % 4])
    values = np.round(rng.normal(size=(samples, genes)) + 1.5 * effects[labels], rng.choice([0, 3]))
    values[:, -1] = values[:, 1]
    values[rng.random(values.shape) < rng.choice([0, 0.05, 0.4])] = np.nan
    return values, labels


@needs_weka
@pytest.mark.parametrize("seed", range(12))
def test_random_data_give_wekas_genes(seed, tmp_path):
    values, labels = random_problem(seed)
    assert cfs_genes(values, labels)[0].tolist() == weka_genes(values, labels, tmp_path / "data.arff")


@needs_mirror
@pytest.mark.parametrize("name", WEKA)
def test_the_papers_data_give_wekas_genes(raw, name):
    data = raw(name)
    selector = CFS().fit(data.X, data.y)
    assert selector.get_support(indices=True).tolist() == [int(at) for at in WEKA_GENES[name].split()]
    cut = discretise(data.values, data.labels, by_candidates=True)[0]
    assert (len(cut), selector.merit_) == pytest.approx(WEKA[name], abs=1e-6)


@needs_mirror
def test_the_uncertainty_of_colons_best_gene(raw):
    data = raw("colon")
    states = discretise(data.values[:, [1670]], data.labels, by_candidates=True)[1]
    uncertainty = Uncertainty(np.vstack([states, data.labels]))
    assert uncertainty.between(1, np.array([0]), zero=0.0) == pytest.approx(0.509171, abs=1e-6)


def test_scikit_learn_accepts_it():
    check_estimator(CFS(), on_skip=None)


def test_it_keeps_names_in_a_pipeline():
    data = made_up(shifted=3, shift=3)
    pipeline = make_pipeline(CFS(), DQB(random_state=0)).set_output(transform="pandas").fit(data.X, data.y)
    assert {"g0", "g3"} <= set(pipeline[0].get_feature_names_out())
    assert set(pipeline[1].genes_) <= set(pipeline[0].get_feature_names_out())


def test_memory_stays_within_the_size_of_the_data():
    data = made_up(sizes=(50, 50), genes=20_000, shifted=5000, shift=1.5)
    cfs_genes(data.values[:, :10], data.labels)
    tracemalloc.start()
    cfs_genes(data.values, data.labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.values.nbytes
