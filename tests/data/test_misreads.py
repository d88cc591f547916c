"""Inputs in which an id, a gene or a sample could pass for something else."""

import numpy as np
import pandas as pd
import pytest

from rulomics import Dataset, InputError
from rulomics.formats.detect import SHEET, file_kind
from rulomics.reading.read import read_matrix

SYMBOLS = ["TP53", "EGFR", "MYC", "KRAS", "BRCA1", "ESR1", "CD4", "CD8A", "IL6", "TNF", "GAPDH", "ACTB"]
SYMBOLS += ["XIST", "GBP5", "DUSP3", "KLF2", "AQP3", "VRK1", "RNF4", "DAXX"]
CODES, SIZES = list("1212121212"), [f"{at}.5" for at in range(1, 11)]
SHUFFLED = ["5", "2", "9", "1", "4", "10", "3", "8", "7", "6"]


def transposed(rows):
    return [list(row) for row in zip(*rows, strict=True)]


@pytest.fixture
def panel(study):
    study.genes = SYMBOLS
    study.values = np.random.default_rng(0).uniform(3, 14, (10, 20)).round(2)
    return study


def numbered_sheet(study, counter, ids):
    """The samples are called 1 to 10, and the sheet has them in another order beside its row numbers."""
    study.samples = [str(at) for at in range(1, 11)]
    rows = [[str(at), id, study.classes[int(id) - 1]] for at, id in enumerate(SHUFFLED, 1)]
    return [[counter, ids, "class"], *rows]


@pytest.mark.parametrize(
    ("counter", "ids"), [("", "animal"), ("X", "animal"), ("...1", "mouse"), ("No", "Sample No")]
)
def test_row_numbers_do_not_label_numbered_samples(study, counter, ids):
    sheet = numbered_sheet(study, counter, ids)
    study.check(study.read(sheet=sheet))
    sheet[1][1] = "55"  # the row numbers now match better
    with pytest.raises(InputError, match=r"only in sheet\.txt: 55"):
        study.read(sheet=sheet)


@pytest.mark.parametrize("counter", ["run order", "id"])
def test_two_columns_that_could_be_the_ids_are_a_question(study, counter):
    sheet = numbered_sheet(study, counter, "animal")
    with pytest.raises(InputError, match=f"'{counter}' and 'animal' each hold .* `id_from`"):
        study.read(sheet=sheet)
    study.check(study.read(sheet=sheet, id_from="Animal"))


def test_row_numbers_do_not_name_samples_in_rows(study):
    study.samples = SHUFFLED
    rows = [[str(at or ""), *row] for at, row in enumerate(transposed(study.rows()))]
    rows[0][1] = "animal"
    study.check(study.read(rows))


def test_r_tables_of_one_column_are_read(study):
    sheet = '"class"\n' + "".join(f'"{id}" "{label}"\n' for id, label in study.sheet()[1:])
    study.check(study.read(sheet=sheet))
    new = read_matrix(study.write("one.tsv", "N01\nTP53\t8.15\nMYC\t7\n"))
    assert (list(new.samples), list(new.genes), new.values.tolist()) == (
        ["N01"],
        ["TP53", "MYC"],
        [[8.15, 7]],
    )


def test_cbioportal_tables_are_read(study):
    top = [["#Patient", "Sample", "Class"], ["#Who", "Which", "Kind"], ["#STRING"] * 3, ["#1", "1", "1"]]
    body = [[f"P{at // 2}", *row] for at, row in enumerate(study.sheet()[1:])]
    entrez = ["Entrez_Gene_Id", "0", "", "4609", "0"]
    rows = [[row[0], id, *row[1:]] for row, id in zip(study.rows(), entrez, strict=True)]
    rows[0][0] = "Hugo_Symbol"
    data = study.read(rows, [*top, ["PATIENT_ID", "SAMPLE_ID", "CLASS"], *body])
    assert list(data.symbols) == study.genes and list(data.groups[:4]) == ["P0", "P0", "P1", "P1"]
    study.genes[2] = "4609"
    study.check(data)


@pytest.mark.parametrize("second", [["Reporter REF", *["VALUE"] * 10], ["", *["tumour", "normal"] * 5]])
def test_a_second_header_is_no_gene(study, second):
    header, *rows = study.rows()
    data = study.read([header, second, *rows])
    study.check(data)
    assert data.fields[second[0] or "second header"] == second[1:]


def test_one_of_a_second_headers_measures_is_chosen(study):
    def doubled(row, other):
        return [row[0], *(cell for value in row[1:] for cell in (other or value, value))]

    header, *rows = study.rows()
    second = doubled(["gene_id", *["RPKM"] * 10], "raw_counts")
    table = [doubled(header, None), second, *(doubled(row, "7") for row in rows)]
    with pytest.raises(InputError, match="`values_from` to one of raw_counts, RPKM"):
        study.read(table)
    study.check(study.read(table, values_from="rpkm"))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("diagnosis", CODES),
        ("Condition", CODES),
        ("DX", CODES),
        ("tumour_size_cm", SIZES),
        ("Ki67 (%)", SIZES),
        ("os_5yr", SIZES),
        ("LDH", SIZES),
    ],
)
@pytest.mark.parametrize("place", [1, 10, 21])
@pytest.mark.parametrize("turn", [list, transposed])
def test_what_describes_the_samples_is_no_gene(panel, name, cells, place, turn):
    rows = panel.rows()
    rows.insert(place, [name, *cells])
    data = panel.read(turn(rows))
    panel.check(data)
    assert data.fields[name] == cells and repr(name) in " ".join(data.warnings + data.notes)


def test_frames_lose_what_is_no_gene_too(panel):
    values = pd.DataFrame(panel.values, panel.samples, panel.genes).assign(dose=range(10), N_unmapped=9)
    panel.check(
        Dataset.from_frames(values, pd.DataFrame({"class": panel.classes}, panel.samples), class_from="class")
    )


def test_among_many_counts_only_codes_and_the_ends_are_suspect(study):
    study.genes = [
        *(f"ENSG{at:011}" for at in range(600)),
        "Metazoa_SRP",
        *(f"ENSG{at:011}" for at in range(600, 1200)),
    ]
    study.values = np.random.default_rng(0).poisson(50, (10, 1201)).astype(float)
    rows = study.rows()
    rows.insert(300, ["DX", *CODES])
    rows += [
        ["library size", *map(str, range(90, 100))],
        ["X__no_feature", *["9999"] * 10],
        ["ambiguous", *"1234567890"],
    ]
    data = study.read(rows)
    assert list(data.genes) == study.genes
    np.testing.assert_array_equal(data.library_sizes, study.values.sum(axis=1))


def test_a_gene_stays_though_the_sheet_has_its_name(panel):
    panel.check(panel.read(sheet=panel.sheet(TP53=["mutant", "wild type"] * 5), class_from="class"))
    panel.genes = [f"g{at}" for at in range(19)] + ["marker"]
    panel.check(panel.read())


def test_a_row_of_codes_can_give_the_classes(panel):
    panel.write("all.tsv", [*panel.rows(), ["ER", *CODES]])
    panel.classes = CODES
    panel.check(panel.read_config(matrix="all.tsv", class_from="ER"))


def test_columns_that_are_not_read_as_samples_are_named(panel):
    rows = panel.rows()
    rows[0][1:4] = ["neg", "pos", "Mean"]
    for row in rows[1:]:
        row[5] = "FAIL"
    table = [[row[0], str(1000 + 7 * at) if at else "exon_bp", *row[1:]] for at, row in enumerate(rows)]
    new = read_matrix(panel.write("new.tsv", table))
    assert list(new.samples) == ["neg", "pos", "S4", *panel.samples[5:]]
    assert "'exon_bp', 'Mean', 'S5'" in new.notes[0] and "'Mean', 'S5' were not read" in new.warnings[0]


def test_counts_with_no_header_are_refused_but_numbered_samples_are_not(study):
    with pytest.raises(InputError, match="Add a header"):
        read_matrix(study.write("m.tsv", "TP53\t10\t20\nMYC\t5\t7\nEGFR\t1\t2\nKRAS\t4\t4\n"))
    new = read_matrix(study.write("m.tsv", "Name\t10\t20\nMYC\t5\t7\nEGFR\t1\t2\nKRAS\t4\t4\n"))
    assert list(new.samples) == ["10", "20"]


def test_sheets_and_matrices_are_told_apart(panel):
    names = ("age", "weight", "height", "os_months", "pfs_months", "dose", "size", "grade", "nodes", "ldh")
    clinical = dict.fromkeys(names, SIZES)
    with_class = [
        [*row, label] for row, label in zip(transposed(panel.rows()), ["class", *panel.classes], strict=True)
    ]
    with_class[0][0] = "sample"
    second = [panel.rows()[0], ["REF", *["VALUE"] * 10], *panel.rows()[1:]]
    sheets = [panel.sheet(), panel.sheet(**clinical), [row[::-1] for row in panel.sheet(RIN=SIZES)]]
    matrices = [
        panel.rows(),
        panel.rows()[:3],
        with_class,
        [row[:5] + row[-1:] for row in with_class],
        second,
    ]
    kinds = [file_kind(panel.write("file.tsv", rows)) for rows in (*sheets, *matrices)]
    assert kinds == [SHEET] * 3 + ["matrix"] * 5


@pytest.mark.parametrize("spelling", ["M{:0>2}", "{}.0"])
def test_row_numbers_do_not_stand_in_for_ids_that_are_spelt_otherwise(study, spelling):
    header, *rows = numbered_sheet(study, "", "animal")
    with pytest.raises(InputError, match="'animal' numbers the rows differently"):
        study.read(sheet=[header, *([row[0], spelling.format(row[1]), row[2]] for row in rows)])
    study.check(study.read(sheet=[["", "class"], *study.sheet()[1:]]))


def test_assays_with_names_of_their_own_stay_genes(panel):
    panel.genes = ["18S rRNA", *SYMBOLS[3:], "hsa-miR-21-5p", "Custom_IMAGE:4295896"]
    panel.check(panel.read())


@pytest.mark.parametrize(
    "genes",
    [
        [symbol.capitalize() for symbol in SYMBOLS[:-1]] + ["Retnla"],
        [f"ENSG{at:011}" for at in range(20)],
        [f"ILMN_{1651200 + at}" for at in range(20)],
        ["MLL", *SYMBOLS[4:], "ERCC6-PGBD3", "HLA_DRA", "IL8"],
        [*SYMBOLS[1:], "REPORTER"],
    ],
)
def test_clinical_values_are_told_from_genes_of_any_naming(panel, genes):
    panel.genes = genes
    data = panel.read([*panel.rows(), *([name, *SIZES] for name in ("LDH", "WBC", "TMB", "ECOG", "os_5yr"))])
    panel.check(data)
    assert data.fields["LDH"] == SIZES


def test_a_long_unknown_name_with_values_off_the_genes_scale_is_no_gene(panel):
    panel.check(panel.read([*panel.rows(), ["ALBUMIN", *(f"4{size}" for size in SIZES)]]))


def test_the_classes_in_codes_are_no_gene_though_named_as_one_once_was(panel):
    panel.values = np.random.default_rng(0).poisson(200, (10, 20)).astype(float)
    assert list(panel.read([*panel.rows(), ["T", *CODES]]).genes) == SYMBOLS


def test_a_row_of_words_below_the_genes_is_called_that(panel):
    with pytest.raises(InputError, match=r"line 22 \('tissue'\).* move it to the sheet"):
        panel.read([*panel.rows(), ["tissue", *panel.classes]])


@pytest.mark.parametrize("turn", [list, transposed])
def test_keys_that_choose_are_refused_where_there_is_no_choice(panel, turn):
    with pytest.raises(InputError, match="no column or layer 'TPM'"):
        panel.read(turn(panel.rows()), values_from="TPM")
    with pytest.raises(InputError, match="`id_from` names a column of the sheet"):
        panel.read_config(matrix="matrix.txt", class_from="class", id_from="sample")
    gct = panel.write("m.gct", [["#1.3"], ["20", "10", "0", "0"], *panel.rows()])
    with pytest.raises(InputError, match="no column or layer 'TPM'"):
        panel.read(gct.read_text(), values_from="TPM")


def test_htseq_files_with_symbols_keep_their_first_gene(panel):
    counts = np.random.default_rng(0).poisson(200, (10, 20))
    for sample, own in zip(panel.samples, counts, strict=True):
        rows = [[f"ENSG{at:011}", SYMBOLS[at], str(count)] for at, count in enumerate(own)]
        file = panel.write(f"counts/{sample}.txt", [*rows, ["__no_feature", "", "9999"]])
    one = read_matrix(file)
    assert (list(one.samples), list(one.symbols), one.values.tolist()) == (["S10"], SYMBOLS, [list(own)])
    panel.write("sheet.txt", panel.sheet())
    data = panel.read_config(matrix="counts", samples="sheet.txt", class_from="class")
    np.testing.assert_array_equal(data.counts(), counts[pd.Index(panel.samples).get_indexer(data.samples)])
    with pytest.raises(InputError, match="Add a header"):
        read_matrix(panel.write("two.txt", [[*row, "7"] for row in rows]))


@pytest.mark.parametrize("measures", [["count", "TPM", "FPKM"], ["FPKM", "FPKM_conf_lo", "FPKM_conf_hi"]])
def test_the_measures_of_one_sample_are_no_samples(panel, measures):
    rows = [[gene, str(at), f"{at}.5", f"{at}.25"] for at, gene in enumerate(SYMBOLS)]
    file = panel.write("each/S1.tsv", [["gene", *measures], *rows])
    for source in (file, file.parent):
        with pytest.raises(InputError, match=f"`values_from` to one of {', '.join(measures)}"):
            read_matrix(source)
    panel.write("each/S1.tsv", [["gene", "FPKM_ctrl", "FPKM_low", "FPKM_high"], *rows[:9]])
    assert len(read_matrix(file).samples) == 3


def test_a_header_of_genes_shows_that_the_samples_are_in_rows(panel):
    rows = transposed(panel.rows())
    rows[0][0] = ""
    new = read_matrix(panel.write("new.tsv", rows))
    assert (list(new.samples), list(new.genes)) == (panel.samples, SYMBOLS)
    new = read_matrix(panel.write("new.tsv", [["", "C2", "C3", "C5"], ["p1", *"123"], ["p2", *"456"]]))
    assert list(new.samples) == ["C2", "C3", "C5"]


def test_cbioportals_titles_are_not_its_header(study):
    top = [["#Sample", "Class"], ["#Which", "Kind"], ["#STRING", "STRING"], ["#1", "1"]]
    with pytest.raises(InputError, match=r"(?s)no field is named 'class'.*SUBTYPE"):
        study.read(sheet=[*top, ["SAMPLE_ID", "SUBTYPE"], *study.sheet()[1:]])
