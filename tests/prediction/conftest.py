import numpy as np
import pandas as pd
import pytest
from support import changed, made_up

from rulomics.methods import make_estimator
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.predict import predict_source


@pytest.fixture
def cohort():
    """Made-up samples whose genes have levels of their own, and ids like an array's."""

    def make(seed=0, sizes=(20, 20), **changes):
        data = made_up(sizes, genes=1200, seed=seed)
        levels = np.random.default_rng(99).normal(0, 1.5, 1200)
        genes = np.array([f"{1000 + at}_at" for at in range(1200)], dtype=object)
        return changed(data, **{"values": data.values + levels, "genes": genes} | changes)

    return make


@pytest.fixture
def freeze():
    def fit(data, method="panel", **settings):
        return FrozenModel.of(make_estimator(method, settings, 0).fit(data.X, data.y), data, method)

    return fit


@pytest.fixture
def predict(tmp_path):
    """Save the model and a table of samples × genes, and predict from the two files."""

    def run(frozen, table, symbols=None, **choices):
        frozen.save(tmp_path / "model.json")
        rows = table.T.rename_axis("gene")
        if symbols is not None:
            rows = pd.concat([pd.Series(symbols, index=rows.index, name="symbol"), rows], axis=1)
        rows.to_csv(tmp_path / "new.tsv", sep="\t")
        return predict_source(tmp_path / "model.json", tmp_path / "new.tsv", **choices)

    return run
