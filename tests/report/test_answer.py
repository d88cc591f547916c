import pandas as pd
import pytest
from support import made_up

from rulomics import RulePanel
from rulomics.report.answer_section import blocks
from rulomics.report.results import Results
from rulomics.rules.frozen import FrozenModel
from rulomics.tables import write_table


def first_lines(folder, panel, p_value, svm):
    """The answer when two methods have these balanced accuracies, each give or take 0.1."""
    data = made_up()
    files = {
        name: folder / name
        for name in ("summary", "permutation", "panel_rules", "panel_model", "panel_notes")
    }
    accuracy = pd.Series([panel, svm])
    columns = {
        "balanced_accuracy": accuracy,
        "balanced_accuracy_low": accuracy - 0.1,
        "balanced_accuracy_high": accuracy + 0.1,
    }
    write_table(pd.DataFrame({"protocol": "nested", "method": ["panel", "svm"], **columns}), files["summary"])
    write_table(
        pd.DataFrame({"method": ["panel"], "p_value": p_value, "shuffles": 200}), files["permutation"]
    )
    FrozenModel.of(RulePanel().fit(data.X, data.y), data, "panel").save(files["panel_model"])
    files["panel_notes"].touch()
    return [block["text"] for block in list(blocks(Results(data, {}, files, folder, folder)))[:2]]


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
def test_the_verdict_needs_both_the_interval_and_the_shuffles(
    tmp_path, panel, p_value, svm, verdict, outdone
):
    first, second = first_lines(tmp_path, panel, p_value, svm)
    assert first.startswith(verdict)
    assert second.startswith("Clearly more accurate here: Linear SVM") == outdone
