import pandas as pd
import pytest
from support import made_up

from rulomics import RulePanel
from rulomics.report.answer_section import blocks
from rulomics.result_files import ResultFiles, encoded
from rulomics.rules.frozen import FrozenModel
from rulomics.stages.reporting import verdict as verdict_stage


def first_lines(panel, p_value, svm):
    """The answer when two methods have these balanced accuracies, each give or take 0.1."""
    data, accuracy = made_up(), pd.Series([panel, svm])
    columns = {
        "balanced_accuracy": accuracy,
        "balanced_accuracy_low": accuracy - 0.1,
        "balanced_accuracy_high": accuracy + 0.1,
    }
    made = {
        "cv/summary.tsv": pd.DataFrame({"protocol": "nested", "method": ["panel", "svm"], **columns}),
        "cv/permutation.tsv": pd.DataFrame({"method": ["panel"], "p_value": p_value, "shuffles": 200}),
        "panel/model.json": FrozenModel.of(RulePanel().fit(data.X, data.y), data, "panel").to_json(),
        "panel/rules.tsv": "",
        "panel/notes.txt": [],
    }
    files = {file: encoded(file, result) for file, result in made.items()}
    results = ResultFiles(files | {"data": data}, {"learners": ["panel"], "left_out": []})
    results.files |= verdict_stage.run(results, {})
    return [block["text"] for block in list(blocks(results))[:2]]


@pytest.mark.parametrize(
    ("panel", "p_value", "svm", "verdict", "outdone"),
    [
        (0.8, 0.005, 0.85, "The classes can be told apart", False),
        (0.65, 0.005, 0.89, "The classes can be told apart", True),
        (0.65, 0.2, 0.55, "Nothing beats chance", False),
        (0.55, 0.005, 0.55, "Nothing beats chance", False),
        (0.55, 0.3, 0.85, "No rule method beats chance", True),
    ],
)
def test_the_verdict_needs_both_the_interval_and_the_shuffles(panel, p_value, svm, verdict, outdone):
    first, second = first_lines(panel, p_value, svm)
    assert first.startswith(verdict)
    assert second.startswith("Clearly more accurate here: Linear SVM") == outdone
