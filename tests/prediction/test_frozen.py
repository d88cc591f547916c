import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rulomics import InputError
from rulomics.methods import RULE_METHODS, make_estimator
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.predict import predict_source
from rulomics.tables import read_table

# Written once by rulomics 0.1.0. Every later version must read these files and predict the same.
STORED = Path(__file__).with_name("format_1")


@pytest.mark.parametrize("method", RULE_METHODS)
def test_a_saved_model_scores_exactly_as_its_estimator(method, cohort, tmp_path):
    data, new = cohort(sizes=(10, 10, 10)), cohort(1).values
    data.values[0, :5] = new[::3, ::4] = np.nan
    estimator = make_estimator(method, {}, 0).fit(data.X, data.y)
    frozen = FrozenModel.of(estimator, data, method)
    frozen.save(tmp_path / "model.json")
    json.loads((tmp_path / "model.json").read_bytes(), parse_constant=pytest.fail)
    loaded = FrozenModel.load(tmp_path / "model.json")
    assert loaded.rules == frozen.rules
    assert loaded.genes.tolist() == estimator.genes_
    np.testing.assert_array_equal(
        loaded.model.scores(new[:, estimator.columns_]), estimator.predict_proba(new)
    )


@pytest.mark.parametrize("method", ["panel", "statbicrm", "statbicrm_paper", "dqb", "dqb_published"])
def test_format_1_still_predicts_the_same(method):
    found = predict_source(STORED / f"{method}.json", STORED / "new.tsv").table
    expected = read_table(STORED / f"{method}.tsv")
    assert found["predicted"].tolist() == expected["predicted"].tolist()
    np.testing.assert_allclose(found["score"], expected["score"], rtol=1e-7)


def test_prediction_needs_neither_scikit_learn_nor_numba():
    code = (
        "import sys; from rulomics.rules.predict import predict_source;"
        "[predict_source(model, sys.argv[1]) for model in sys.argv[2:]];"
        "sys.exit(len({'sklearn', 'numba'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code, STORED / "new.tsv", *STORED.glob("*.json")], check=True)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.update(format_version=3), "format_version 3.*Upgrade"),
        (lambda model: model.pop("format"), "not a rulomics model"),
        (lambda model: model.pop("rules"), "damaged: it lacks 'rules'"),
        (lambda model: model["genes"].pop(), "gene that is not listed"),
        (lambda model: model["conditions"].pop(), "condition that is not listed"),
        (lambda model: model["rules"][0].update(conditions=[]), "no conditions"),
        (lambda model: model["conditions"][0].update(unit=0), "impossible bounds"),
        (lambda model: model["rules"][0].update({"class": "other"}), "damaged"),
        (lambda model: model["rules"][0].update(weight=None), "damaged"),
        (lambda model: model["rules"][0].update(weight=float("nan")), "no score"),
        (lambda model: model["samples"].update(mean=[1]), "damaged"),
        (lambda model: model.update(voting="loud"), "voting"),
        (lambda model: model.update(transform="cube"), "transform"),
        (lambda model: model.update(case="other"), "case"),
        (lambda model: model.update(priors=[1]), "prior"),
        (lambda model: model.update(transform=None), "not text"),
        (lambda model: model["samples"].update(mean=[None] * 3), "damaged"),
        (lambda model: model["samples"].update(genes=None), "damaged"),
        (lambda model: model["conditions"][0].update(gene=10**30), "damaged"),
        (lambda model: model.update(parameters={"threshold": {"label": 2, "score": 0.5}}), "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_named(damage, message, tmp_path):
    model = json.loads((STORED / "panel.json").read_bytes())
    damage(model)
    (tmp_path / "bad.json").write_text(json.dumps(model))
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        FrozenModel.load(tmp_path / "bad.json")


@pytest.mark.parametrize(
    "content",
    [b"", b'{"format": "rulomics mo', b"\x80\x04pickle", b"[1]", pytest.param(b"[" * 10**5, id="deep"), None],
)
def test_any_other_file_is_named(content, tmp_path):
    if content is not None:
        (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.json.*Give the model\.json"):
        FrozenModel.load(tmp_path / "bad.json")
