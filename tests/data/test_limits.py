"""Files that could keep a reader busy for ever, or overflow its stack."""

import pytest

from rulomics import Dataset, InputError, read_dataset
from rulomics.formats import lines

DOUBLING = "".join(f"a{at + 1}: &a{at + 1} [*a{at}, *a{at}]\n" for at in range(15))
CHAINED = "".join(f"a{at + 1}: &a{at + 1} [*a{at}]\n" for at in range(2000))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("classes: " + "[" * 3000 + "]" * 3000, "line 1: .* nested over 20 deep"),
        ("a0: &a0 [x]\n" + CHAINED, "line 19: .* nested over 20 deep"),
        ("a0: &a0 [x, x, x, x, x, x]\n" + DOUBLING, "aliases .* over 100,000 values"),
        ("classes: &self [*self]", "recursive"),
        ("#" * 1_000_001, "too large for a config"),
    ],
    ids=["deep", "deep by aliases", "wide by aliases", "circular", "large"],
)
def test_a_yaml_file_past_the_limits_is_refused(study, text, message):
    with pytest.raises(InputError, match=message):
        read_dataset(study.write("odd.yaml", text))


def test_an_alias_is_read(study):
    study.read()
    text = "classes: {T: &t tumour, N: normal}\nkeep: {class: [*t, normal]}\n"
    data = read_dataset(study.write("alias.yaml", (study.folder / "study.yaml").read_text() + text))
    assert list(data.classes) == ["T", "N"] * 5


def test_a_key_is_suggested_only_when_it_is_close(study):
    with pytest.raises(InputError, match="Did you mean `covariates`"):
        study.read(covariate=["age"])
    with pytest.raises(InputError, match=r"is not a key\. The keys are"):
        study.read(comparisons=["age"])


def test_a_deep_saved_data_set_is_refused(study):
    study.write("dataset.json", "[" * 200_000)
    with pytest.raises(InputError, match="cannot be opened"):
        Dataset.load(study.folder)


@pytest.mark.parametrize("line", ["\n", ",,,\n", "# comment\n"])
def test_endless_blank_lines_and_comments_are_refused(study, monkeypatch, line):
    monkeypatch.setattr(lines, "_MOST_IDLE", 1000)
    table = "".join("\t".join(row) + "\n" for row in study.rows())
    study.check(study.read(table + line * 100))
    with pytest.raises(InputError, match="too many blank or comment lines by line 1,006"):
        study.read(table + line * 2000)
