import subprocess
import sys

import pytest

from rulomics.config import CONFIG, check_config, load_defaults, load_spec
from rulomics.errors import InputError


@pytest.fixture
def load(tmp_path):
    def load_text(text, config=None):
        file = tmp_path / "mine.yaml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_spec(file, config)

    return load_text


def test_the_shipped_files_fit_their_schemas():
    assert check_config(load_defaults()) == load_defaults()
    for file in (CONFIG / "datasets").glob("*.yaml"):
        assert load_spec(file.stem)["file"] == str(file)


def test_a_data_set_overrides_the_run_which_overrides_the_defaults(load):
    spec = load("geo: gse1\ncv: {folds: 3}", {"seed": 5, "cv": {"folds": 9, "repeats": 2}})
    assert (spec["name"], spec["geo"], spec["seed"]) == ("mine", "GSE1", 5)
    assert spec["cv"] == load_defaults()["cv"] | {"folds": 3, "repeats": 2}


def test_paths_count_from_the_yaml_and_names_stay(load, tmp_path):
    spec = load(
        "matrix: data\\m.tsv\nmethylation: m.yaml\nweka: {jar: w.jar}\n"
        "validate_on: [golub, ../v.yaml]\nenrichment: {gene_sets: [go_bp, my.gmt]}"
    )
    assert spec["matrix"] == str(tmp_path / "data" / "m.tsv")
    assert spec["methylation"] == str(tmp_path / "m.yaml")
    assert spec["weka"]["jar"] == str(tmp_path / "w.jar")
    assert spec["validate_on"] == ["golub", str(tmp_path.parent / "v.yaml")]
    assert spec["enrichment"]["gene_sets"] == ["go_bp", str(tmp_path / "my.gmt")]


def test_the_schema_decides_what_is_text(load):
    spec = load(
        "\ufeffgeo: GSE1\r\nclass_from: 2020\r\ncase: null\r\ndrop_unmatched: yes\r\ngroup_from: null\r\n"
        "statbicrm: {p_value: 1e-4}\r\nnetwork: {targets: [007]}\r\ndqb:\r\nseed: 010"
    )
    assert (spec["class_from"], spec["case"], spec["network"]["targets"]) == ("2020", "null", ["007"])
    assert (spec["drop_unmatched"], spec["group_from"], spec["seed"]) == (True, None, 10)
    assert spec["statbicrm"]["p_value"] == 0.0001


def test_the_command_lines_nested_text_gets_its_types(load):
    assert check_config({"cv": {"repeats": "2"}}) == {"cv": {"repeats": 2}}
    assert load("geo: GSE1", {"cv": {"repeats": "2"}})["cv"]["repeats"] == 2
    with pytest.raises(InputError, match="`datasets` must be text, but is 12"):
        check_config({"datasets": [12]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("geo: GSE1\nclass_form: x", "`class_form` is not a key. Did you mean `class_from`?"),
        ("GEO: GSE1", "Did you mean `geo`?"),
        ("geo: GSE1\ncv: {fold: 3}", "`cv.fold` is not a key. Did you mean `folds`?"),
        ("geo: GSE1\nfolds: 3", "It belongs under `cv`"),
        ("geo: GSE1\nmirror: x", "It belongs in the run's config"),
        ("geo: GSE1\nanalyses: [pannel]", "Did you mean `panel`?"),
        ("geo: GSE1\nanalyses: panel", "`analyses` must be a list"),
        ("geo: GSE1\ncv: {folds: 1}", "`cv.folds`: 1 is less than the minimum of 2"),
        ("geo: GSE1\ncase:", "`case` must be text, but is empty"),
        ("geo: GSM1", "such as GSE10245"),
        ("geo: GSE1\ngeo: GSE2", "line 2: `geo` is set twice"),
        ("geo: GSE1\ncv:\n\tfolds: 3", "line 3"),
        ("geo: GSE1\nclasses: {a: {pattern: '('}, b: b}", "not a regular expression"),
        ("geo: GSE1\ngroup_pattern: x", "needs `group_from`"),
        ("class_from: x", "must name its data"),
        ("matrix: m\nsimulate: {}", "must name its data"),
        ("", "must hold lines"),
        ("geo: GSE1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_gets_one_plain_message(load, text, message):
    with pytest.raises(InputError, match=r"mine\.yaml") as error:
        load(text)
    assert message in str(error.value)


def test_a_misspelt_data_set_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean `leukaemia1`"):
        load_spec("leukemia1")


def test_what_the_snakefile_imports_stays_light():
    code = "import sys, rulomics.config; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
