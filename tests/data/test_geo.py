"""GEO's formats, in small made-up files."""

import numpy as np
import pytest

from rulomics.errors import InputError
from rulomics.names import clean_symbols
from rulomics.reading.read import read_matrix

SERIES = """!Series_title\t"A study"
!Series_summary\t"broken
over two lines"
!Series_type\t"Expression profiling by array"
!Sample_title\t"t1"\t"t2"\t"t3"\t"t4"
!Sample_geo_accession\t"GSM1"\t"GSM2"\t"GSM3"\t"GSM4"
!Sample_channel_count\t"1"\t"1"\t"1"\t"1"
!Sample_characteristics_ch1\t"time: 10:30"\t"State: b"\t"state: a"\t"state:
b"
!Sample_characteristics_ch1\t"state: a"\t"no colon"\t"state: again"\t""
!Sample_platform_id\t"GPL5"\t"GPL5"\t"GPL5"\t"GPL5"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\t"GSM4"
"NA"\t\t2.5\t3.5\tnull
"001_AT"\t1.5\t2\t3\t4
!series_matrix_table_end
"""
PLATFORM = "^Annotation\n!platform_table_begin\nID\tGene symbol\n001_at\tA///B\nNA\tC\n!platform_table_end\n"
SERIES_PATH = "geo/series/GSE1nnn/GSE1234/matrix/GSE1234{}_series_matrix.txt.gz"


def sample(name, platform, rows):
    table = "".join(f"{probe}\tP\t{value}\n" for probe, value in rows)
    return (
        f"^SAMPLE = {name}\n!Sample_platform_id = {platform}\n!Sample_characteristics_ch1 = dose: a=1\n"
        f"!Sample_data_row_count = 2\n!sample_table_begin\nID_REF\tCALL\tVALUE\n{table}!sample_table_end\n"
    )


FAMILY = (
    "^DATABASE = GeoMiame\n^SERIES = GSE1234\n!Series_platform_id = GPL5\n!Series_platform_id = GPL6\n"
    + "".join(f"!Series_sample_id = GSM{at}\n" for at in (1, 2, 3))
    + "^PLATFORM = GPL5\n!platform_table_begin\nID\tGENE_NAME\tGENE_SYMBOL\n"
    + "001\ta kinase\tA\n!platform_table_end\n"
    + sample("GSM1", "GPL5", [("001", 1), ("NA", 2)])
    + sample("GSM2", "GPL6", [("x", 9)])
    + sample("GSM3", "GPL5", [("na", 4), ("1", 5), ("001", "null")])
)


def test_a_series_by_accession(study):
    study.write(SERIES_PATH.format(""), SERIES)
    study.write("geo/platforms/GPLnnn/GPL5/annot/GPL5.annot.gz", PLATFORM)
    data = study.read_config(geo="gse1234", class_from="STATE")
    assert list(data.classes) == ["a", "b", "a", "b"]
    assert (list(data.genes), list(data.symbols)) == (["NA", "001_AT"], ["C", "A /// B"])
    np.testing.assert_array_equal(data.values.T, [[np.nan, 2.5, 3.5, np.nan], [1.5, 2, 3, 4]])
    assert data.sheet.drop(columns=data.roles.class_from).to_dict("list") == {
        "title": ["t1", "t2", "t3", "t4"],
        "time": ["10:30", "", "", ""],
        "characteristics": ["", "no colon", "", ""],
        "state#2": ["", "", "again", ""],
    }
    assert list(data.sources) == ["GSE1234_series_matrix.txt.gz", "GPL5.annot.gz"]


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("", "", "GPL5's annotation could not be had"),
        ('count\t"1"', 'count\t"2"', "two-channel"),
        ("!Series_type", '!Series_relation\t"SuperSeries of: GSE77"\n!Series_type', "its parts: GSE77"),
    ],
)
def test_what_a_series_warns_of(study, old, new, warning):
    matrix = read_matrix(study.write("series.txt", SERIES.replace(old, new)), mirror=study.folder)
    assert warning in matrix.warnings[0]


def test_a_methylation_series_is_recognised(study):
    study.write("series.txt", SERIES.replace("Expression profiling", "Methylation profiling"))
    assert study.read_config(matrix="series.txt", class_from="state").kind == "methylation"


def test_a_platform_must_be_chosen_among_several(study):
    for platform in ("GPL5", "GPL6"):
        study.write(SERIES_PATH.format(f"-{platform}"), SERIES.replace("GPL5", platform))
    with pytest.raises(InputError, match=r"split by platform \(GPL5, GPL6\)"):
        read_matrix("GSE1234", mirror=study.folder)
    with pytest.raises(InputError, match="no platform GPL7"):
        read_matrix("GSE1234", mirror=study.folder, platform="GPL7")
    assert read_matrix("GSE1234", mirror=study.folder, platform="GPL6").about["platform"] == "GPL6"


def test_geo_labels_a_supplementary_matrix_by_title(study):
    study.write(SERIES_PATH.format(""), SERIES[: SERIES.index('"NA"')] + "!series_matrix_table_end\n")
    with pytest.raises(InputError, match="supplementary files"):
        study.read_config(geo="GSE1234", class_from="state")
    study.write("counts.csv", "gene,t4,t1,t2,t3\nTP53,0,90,5,7\nMYC,100,10,95,93\n__no_feature,5,5,5,5\n")
    data = study.read_config(geo="GSE1234", matrix="counts.csv", class_from="state", transform="log_cpm")
    assert list(data.classes) == ["b", "a", "b", "a"]
    assert data.values[0].tolist() == [0, np.log2(1e6 + 1)]


def test_a_family_is_aligned_by_probe(study):
    study.write("geo/series/GSE1nnn/GSE1234/soft/GSE1234_family.soft.gz", FAMILY)
    matrix = read_matrix("GSE1234", mirror=study.folder, platform="GPL5")
    assert (list(matrix.samples), list(matrix.genes), list(matrix.symbols)) == (
        ["GSM1", "GSM3"],
        ["001", "NA", "1"],
        ["A", "", ""],
    )
    np.testing.assert_array_equal(matrix.values, [[1, 2, np.nan], [np.nan, 4, 5]])
    assert matrix.fields == {"dose": ["a=1", "a=1"]}


@pytest.mark.parametrize("content", [SERIES, FAMILY], ids=["series", "family"])
def test_a_file_that_is_cut_at_any_line_is_refused(study, content):
    lines = content.splitlines(keepends=True)
    for count in range(len(lines)):
        with pytest.raises(InputError):
            read_matrix(study.write("cut.txt", "".join(lines[:count])), mirror=study.folder, platform="GPL5")


def test_symbols_of_each_kind_of_platform():
    cells = [
        "A /// B",
        "---",
        "A;A;B",
        "NM_1 // A // a // 1p // 1 /// NM_2 // A // a /// X // B // b",
        "HLA-A",
    ]
    assert clean_symbols(cells) == ["A /// B", "", "A /// B", "A /// B", "HLA-A"]
