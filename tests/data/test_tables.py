"""Matrices in the forms that people, spreadsheets and programs write."""

import datetime
import gzip
import io

import numpy as np
import pytest
from openpyxl import Workbook

from rulomics.data import validate
from rulomics.errors import InputError
from rulomics.reading.read import read_matrix


def text(rows, delimiter="\t", end="\n"):
    return "".join(delimiter.join(row) + end for row in rows)


def beside(rows, at, header, cell):
    return [[*row[:at], *(cell if line else header), *row[at:]] for line, row in enumerate(rows)]


def transposed(rows):
    return [list(row) for row in zip(*rows, strict=True)]


def workbook(*sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


FORMS = {
    "csv": lambda rows: text(rows, ","),
    "spaces": lambda rows: text(rows, "  "),
    "padded": lambda rows: text(rows, " , "),
    "quoted": lambda rows: text([[f'"{cell}"' for cell in row] for row in rows], ","),
    "european": lambda rows: text(rows, ";").replace(".", ","),
    "decimal commas with tabs": lambda rows: text(rows).replace(".", ","),
    "typographic minus": lambda rows: text(rows).replace("-", "−"),
    "excel": lambda rows: "\ufeff" + text([*rows, [""] * 11, [""] * 11], ",", "\r\n"),
    "old mac": lambda rows: text(rows, end="\r"),
    "gzip": lambda rows: gzip.compress(text(rows).encode()),
    "xlsx": lambda rows: workbook(
        [["Title"], [], rows[0], *([row[0], *map(float, row[1:])] for row in rows[1:])]
    ),
    "title": lambda rows: "Table 1, final,,,,,,,,,\n\n" + text(rows, ","),
    "groups above the ids": lambda rows: [["", *"TN" * 5], *rows],
    "r table": lambda rows: [rows[0][1:], *rows[1:]],
    "r row numbers": lambda rows: [[str(at or ""), *row] for at, row in enumerate(rows)],
    "trailing delimiter": lambda rows: text(rows[:1]) + text(rows[1:], end="\t\n"),
    "gct": lambda rows: [["#1.2"], ["4", "10"], *beside(rows, 1, ["Description"], ["a kinase"])],
    "featurecounts": lambda rows: [["# Program:x"], *beside(rows, 1, ["Chr", "Length"], ["1", "1200"])],
    "annotation first": lambda rows: beside(rows, 0, ["Chr"], ["X"]),
    "annotation last": lambda rows: text(beside(rows, 11, ["what"], ['"binds DNA, RNA"']), ","),
    "detection p-values": lambda rows: beside(rows, 2, ["Detection Pval"], ["0.01"]),
    "total": lambda rows: [*rows, ["Total", *["1"] * 10]],
    "transposed": transposed,
    "transposed with age": lambda rows: beside(transposed(rows), 1, ["Age"], ["61"]),
    "ids last": lambda rows: [[*row[1:], row[0]] for row in rows],
    "a row of coded classes": lambda rows: [rows[0], ["Class", *"10" * 5], *rows[1:]],
    "transposed with a total": lambda rows: [*transposed(rows), ["Total", *"1234"]],
    "xlsx with notes": lambda rows: workbook([["Read me"], ["Exported today"]], rows),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_data(study, form):
    study.check(study.read(FORMS[form](study.rows())))


def test_a_transposed_matrix_is_reported(study):
    assert "samples in rows" in " ".join(study.read(transposed(study.rows())).notes)


@pytest.mark.parametrize("turn", [list, transposed])
def test_numeric_ids_stay_text(study, turn):
    study.samples = ["001", "1E5", *map(str, range(3, 11))]
    study.genes = ["007", "1e3", "NA", "7892501"]
    study.check(study.read(turn(study.rows())))


CODES, FRACTIONS = list("1212121212"), [f"{at}.5" for at in range(20, 30)]


@pytest.mark.parametrize(
    ("genes", "covariates"),
    [
        ("GENE{}", {"os_months": FRACTIONS, "Tumour size (cm)": FRACTIONS}),
        ("GENE{}", {"MSI": CODES}),
        ("GENE{}", {"LDH": FRACTIONS, "CRP": FRACTIONS, "site": ["left"] * 10}),
        ("Gene{}", {"pfs_months": FRACTIONS, "BMI": FRACTIONS}),
        ("{}_at", {"LDH": FRACTIONS}),
    ],
)
@pytest.mark.parametrize("at_end", [False, True])
def test_numeric_covariates_are_not_genes(study, genes, covariates, at_end):
    study.genes = ["C1orf112", *map(genes.format, range(40)), "AFFX-TrpnX-M_at"]
    study.values = np.random.default_rng(0).uniform(-3, 14, (10, 42)).round(2)
    ids, *rows = study.rows()
    extra = [[name, *cells] for name, cells in covariates.items()]
    data = study.read(transposed([ids, *rows, *extra[::-1]] if at_end else [ids, *extra, *rows]))
    study.check(data)
    assert covariates.items() <= data.fields.items()


def test_a_covariate_in_an_arff_file_is_no_gene(study):
    names = ["age", "os_months", *(f"G{at}" for at in range(40))]
    header = "".join(f"@attribute {name} real\n" for name in names)
    matrix = read_matrix(study.write("a.arff", f"{header}@data\n{','.join('1' * 42)}\n"))
    assert list(matrix.genes) == names[2:]
    assert "'age', 'os_months'" in matrix.notes[0]


def test_also_on_keeps_the_genes_of_another_platform_after_the_transform(study):
    study.write("annotation/GPL7.tsv.gz", "probe\tsymbol\np1\tMyc /// OTHER\np2\tTP53\np3\t\n")
    study.values = (study.values * 100 + 400).round()
    whole, shared = study.read(transform="log_cpm"), study.read(transform="log_cpm", also_on="gpl7")
    assert list(shared.genes) == ["TP53", "MYC"]
    np.testing.assert_array_equal(shared.values, whole.values[:, [0, 2]])
    study.genes = ["p1", "p2", "p3", "p4"]
    with pytest.raises(InputError, match="no gene has a symbol that is also on GPL7"):
        study.read(transform="log_cpm", also_on="GPL7")


def test_a_class_column_needs_no_sheet(study):
    rows = [
        [*row, label] for row, label in zip(transposed(study.rows()), ["Type", *study.classes], strict=True)
    ]
    study.write("all.tsv", rows)
    study.check(study.read_config(matrix="all.tsv", class_from="type"))


@pytest.mark.parametrize("cell", ["Inf", "#DIV/0!", "1.2.3", "<0.1", "5,123", "1e999"])
def test_a_bad_cell_is_located(study, cell):
    rows = study.rows()
    rows[2][3] = cell
    with pytest.raises(InputError, match=rf"matrix.txt, line 3 \('EGFR'\), column 'S3': '{cell}'"):
        study.read(rows)


@pytest.mark.parametrize("change", [lambda row: row[:-1], lambda row: [*row, "1.5"]])
def test_an_uneven_row_is_located(study, change):
    rows = study.rows()
    rows[3] = change(rows[3])
    with pytest.raises(InputError, match=r"line 4 \('MYC'\) has 1[02] cells for 11"):
        study.read(rows)


@pytest.mark.parametrize("cell", ["", "NA", "null", "NULL", "Null", "NaN", "#N/A", " "])
def test_missing_values_stay_missing_and_an_empty_gene_goes(study, cell):
    rows = [*study.rows(), ["EMPTY", *[cell] * 10]]
    rows[1][10] = cell
    study.values[9, 0] = np.nan
    data = study.read(rows)
    study.check(data)
    assert "no values (1): EMPTY" in " ".join(data.notes)


def test_a_constant_gene_is_counted(study):
    study.values[:, 2] = 5
    assert "ignores (1): MYC" in " ".join(study.read().notes)


def test_thousands_separators_are_read_only_where_they_are_certain(study):
    for row in ['"1,234.5"\t567.5', "1.234,5\t567,5"]:
        assert read_matrix(study.write("m.tsv", f"gene\ta\tb\ng\t{row}\n")).values.tolist() == [
            [1234.5],
            [567.5],
        ]
    for row in ["1,234\t567", "1,234\t56", "1.234\t567"]:
        with pytest.raises(InputError, match="thousands separator"):
            read_matrix(study.write("m.tsv", f"gene\ta\tb\ng\t{row}\n"))


def test_repeated_genes_are_all_kept_in_order(study):
    study.genes = ["TP53", "EGFR", "TP53", "TP53#2"]
    data = study.read()
    assert list(data.genes) == ["TP53", "EGFR", "TP53#3", "TP53#2"]
    assert list(data.symbols[:3]) == ["TP53", "EGFR", "TP53"]
    np.testing.assert_array_equal(data.values, study.values)


def test_a_repeated_sample_stops(study):
    rows = study.rows()
    rows[0][2] = "S1"
    with pytest.raises(InputError, match="more than one sample named S1"):
        study.read(rows)


def test_dates_are_flagged_and_not_guessed(study):
    study.genes = ["1-Mar", "2-Sep", "MARCH1", "DEC1"]
    data = study.read()
    study.check(data)
    assert "dates: 1-Mar, 2-Sep." in data.warnings[0]
    rows = [*study.rows()[:1], [datetime.date(2024, 3, 1), *range(10)]]
    assert "2024-03-01" in study.read(workbook(rows)).warnings[0]


def test_symbols_come_from_a_column_or_a_map(study):
    study.genes = ["p1", "p2", "p3", "p4"]
    assert set(study.read().symbols) == {""}
    assert set(study.read(beside(study.rows(), 0, ["Gene Symbol"], ["A;B;A"])).symbols) == {"A /// B"}
    study.write("map.csv", "symbol,probe\nB,P2\nA,p1\nC,p1\n---,p3\n")
    assert list(study.read(symbols="map.csv").symbols) == ["A /// C", "B", "", ""]


def test_one_new_sample_is_read_either_way_round(study):
    for content in ["gene,new\nA,5\nB,7\n", ",new\nA,5\nB,7\n", "name,A,B\nnew,5,7\n"]:
        matrix = read_matrix(study.write("new.csv", content), genes=["A", "B"])
        assert (list(matrix.samples), list(matrix.genes), matrix.values.tolist()) == (
            ["new"],
            ["A", "B"],
            [[5, 7]],
        )


def test_xena_tables_have_genes_in_rows(study):
    rows = study.rows()
    rows[0][0] = "sample"
    assert read_matrix(study.write("xena.tsv", rows)).genes.tolist() == study.genes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no table"),
        (b"gene\tS1\tS2\n", "holds no table"),
        (b"g1\t1.5\t2.5\ng2\t3.5\t4.5\n", "Add a header"),
        ("gene\tS1\ng\t1\n".encode("utf-16"), "not UTF-8"),
        ("gene\tMüller\ng\t1\n".encode("cp1252"), "not UTF-8"),
        (gzip.compress(b"gene\tS1\n" + b"g\t1.5\n" * 99)[:-12], "cut short"),
        (b"<!DOCTYPE html><html></html>", "web page"),
        (b"PK\x03\x04 no workbook", "zip archive"),
        (workbook([["a", 1]], [["b", 2]]), "several worksheets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_matrix_says_why(study, content, message):
    with pytest.raises(InputError, match=message):
        study.read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv cannot be read"):
        read_matrix(tmp_path / "absent.tsv")


@pytest.mark.parametrize(("limit", "size"), [("MOST_GENES", 4), ("MOST_SAMPLES", 10), ("MOST_VALUES", 40)])
@pytest.mark.parametrize("turn", [list, transposed])
def test_limits_hold_to_the_last_row(study, monkeypatch, limit, size, turn):
    monkeypatch.setattr(validate, limit, size)
    study.check(study.read(turn(study.rows())))
    monkeypatch.setattr(validate, limit, size - 1)
    with pytest.raises(InputError, match=f"more than {size - 1} "):
        study.read(turn(study.rows()))


ARFF = """% comment
@RELATION 'a study'
@attribute 'gene one' REAL
@ATTRIBUTE\tg2\tnumeric % trailing
@attribute 'it\\'s' integer
@attribute class { 'CR, PR' , 1 }

@DATA
1.5, ?, 3e0, 'CR, PR'
% between
4,5,6,1 % trailing
"""


def test_arff_quotes_comments_and_missing_values(study):
    matrix = read_matrix(study.write("a.arff", ARFF))
    assert list(matrix.genes) == ["gene one", "g2", "it's"]
    assert matrix.fields[matrix.roles.class_from] == ["CR, PR", "1"]
    np.testing.assert_array_equal(matrix.values, [[1.5, np.nan, 3], [4, 5, 6]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4,5,6,1", "4,5,6,2", "does not declare"),
        ("4,5,6,1", "4,5,1", "line 11 .* 3 cells"),
        ("4,5,6,1", "{0 4}", "sparse"),
        ("'gene one'", "gene one", "line 3"),
        (ARFF[ARFF.index("@DATA") :], "", "no `@data`"),
    ],
)
def test_bad_arff_says_where(study, old, new, message):
    with pytest.raises(InputError, match=message):
        read_matrix(study.write("a.arff", ARFF.replace(old, new)))
