import re

import pytest

from rulomics.config import load_spec
from rulomics.errors import InputError
from rulomics.reading.inspection import inspect_source, write_template
from rulomics.reading.read import read_dataset


def test_a_matrix_shows_its_scale_and_missing_values(study):
    preview = inspect_source(str(study.write("m.csv", "gene,a,b\nTP53,0,900\nMYC,,35\n")))
    for line in [
        "Samples: 2",
        "Genes: 2",
        "Missing values: 1 of 4",
        "Scale: raw counts",
    ]:
        assert line in preview


def test_a_sheet_shows_its_fields_and_a_config_that_works(study):
    sheet = study.write("sheet.tsv", study.sheet(age=["50", "60"] * 5, patient=list("1122334455")))
    preview = inspect_source(str(sheet))
    assert "class: 'tumour' (5), 'normal' (5)" in preview
    study.write("YOUR_MATRIX.tsv", study.rows())
    data = read_dataset(study.write("pasted.yaml", preview[preview.index("# A config") :]))
    study.check(data)
    assert list(data.groups) == list("1122334455")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("id,S1,S2,S3\nTP53,1.5,2,3\nMYC,4,5,6\n", "a matrix"),
        ("sample,class,TP53,MYC,EGFR\ns1,a,1.5,2,3\ns2,b,4,5,6\n", "a matrix"),
        ("name,diagnosis,age,bmi\np1,a,50,21.5\np2,b,60,30\n", "a sample sheet"),
        ("run,diagnosis\nSRR1,a\nSRR2,b\n", "a sample sheet"),
        ("#1.2\n2\t2\nName\tDescription\ta\tb\nTP53\tx\t1.5\t2\nMYC\ty\t3\t4\n", "a GCT file"),
    ],
)
def test_the_first_line_says_what_the_file_is(study, content, kind):
    assert inspect_source(str(study.write("file.txt", content))).splitlines()[0] == f"file.txt: {kind}"


def test_a_bad_matrix_shows_its_error(study):
    with pytest.raises(InputError, match="#REF!"):
        inspect_source(str(study.write("m.csv", "gene,a,b\nTP53,1.5,2\nMYC,#REF!,3\n")))


def test_a_large_bad_matrix_is_not_read_again_as_a_sheet(study, monkeypatch):
    monkeypatch.setattr("rulomics.reading.inspection.read_sheet", pytest.fail)
    with pytest.raises(InputError, match="#REF!"):
        inspect_source(str(study.write("m.csv", "gene,a,b\nMYC,#REF!,3\n" + "TP53,1.5,2\n" * 500_000)))


def test_the_template_works_and_is_never_overwritten(study):
    file = write_template(study.folder)
    study.write("expression.tsv", study.rows())
    study.write("samples.csv", study.sheet())
    study.check(read_dataset(file))
    every_key = re.sub(r"(?m)^# ( *\w+:)", r"\1", file.read_text())
    file.write_text(every_key)
    assert load_spec(file)["classes"]["normal"] == {"pattern": "normal|healthy"}
    with pytest.raises(InputError, match="exists"):
        write_template(study.folder)
    assert file.read_text() == every_key
