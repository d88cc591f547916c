import re
import subprocess

import numpy as np
import pytest
from support import needs_weka

from rulomics.errors import InputError
from rulomics.evaluate.weka import Problem, weka_scores
from rulomics.evaluate.weka_install import Weka, find_weka
from rulomics.methods import WEKA_LEARNERS


def problem(seed):
    rng = np.random.default_rng(seed)
    labels = np.arange(60) % 3
    values = rng.normal(size=(60, 5)) + 1.5 * np.eye(5)[labels]
    values[rng.random(values.shape) < 0.05] = np.nan
    return Problem(values[:45], labels[:45], values[45 + seed :])


def write_arff(path, values, labels):
    header = "".join(f"@attribute g{at} numeric\n" for at in range(values.shape[1]))
    rows = "".join(
        f"{','.join(map(str, row))},{'xyz'[label]}\n" for row, label in zip(values, labels, strict=True)
    )
    path.write_text(f"@relation r\n{header}@attribute kind {{x,y,z}}\n@data\n{rows.replace('nan', '?')}")


@needs_weka
def test_predictions_equal_those_of_wekas_command_line(tmp_path):
    weka, problems = find_weka(), [problem(seed) for seed in range(3)]
    found = weka_scores(weka, WEKA_LEARNERS, problems, classes=3)
    last = problems[-1]
    write_arff(tmp_path / "train.arff", last.train, last.labels)
    write_arff(tmp_path / "test.arff", last.test, [0] * len(last.test))
    for learner in WEKA_LEARNERS:
        command = [weka.java, "-cp", weka.jar, f"weka.classifiers.rules.{learner}"]
        command += ["-t", "train.arff", "-T", "test.arff", "-p", "0"]
        printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
        expected = [int(number) - 1 for number in re.findall(r"1:x\s+(\d):", printed)]
        assert found[learner][-1].argmax(axis=1).tolist() == expected, learner


@needs_weka
def test_without_genes_weka_answers_the_larger_class():
    empty = Problem(np.empty((9, 0)), np.repeat([0, 1], [3, 6]), np.empty((2, 0)), binary=True)
    for scores in weka_scores(find_weka(), WEKA_LEARNERS, [empty], classes=2).values():
        assert scores[0].argmax(axis=1).tolist() == [1, 1]


@needs_weka
def test_a_jar_that_is_not_weka_is_named(tmp_path):
    (jar := tmp_path / "other.jar").write_text("not a jar")
    with pytest.raises(InputError, match=r"other\.jar\) did not predict"):
        weka_scores(Weka(str(jar), "java"), ["OneR"], [problem(0)], classes=3)


def test_a_missing_weka_says_how_to_install_it(tmp_path):
    with pytest.raises(InputError, match=r"not found at .*weka\.jar.*apt-get install weka"):
        find_weka(jar=str(tmp_path / "weka.jar"))
