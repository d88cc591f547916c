"""One whole run, with which .ci/run tries the lowest versions of the dependencies."""

import numpy as np
from support import changed, made_up
from workflows import snakemake, write_dataset

from rulomics.tables import read_table


def test_signed_classes_that_lie_far_apart_score_high(tmp_path):
    data = made_up(shift=5)
    data = changed(data, classes=np.where(data.labels, "-ve", "+ve"), case="+ve")
    settings = {"analyses": ["panel", "statbicrm", "dqb", "network"], "cv": {"repeats": 1}}
    snakemake(tmp_path, [write_dataset(tmp_path, data, **settings)], cores=1)
    metrics = read_table(tmp_path / "results/mine/cv/summary.tsv")
    assert {"panel", "statbicrm", "dqb"} <= set(metrics["method"])
    assert (metrics["balanced_accuracy"] > 0.9).all()
    assert "+ve" in (tmp_path / "results/report.html").read_text(encoding="utf-8")
