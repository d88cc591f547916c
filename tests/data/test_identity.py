"""Gene identity: the resolver, and what reading makes of it."""

import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from support import MIRROR, needs_mirror

from rulomics import Dataset
from rulomics.errors import InputError
from rulomics.gene_info import HUMAN, MOUSE, RAT, shipped_table
from rulomics.identity import count_genes, current_symbols, find_genes, measured, organism_of
from rulomics.reading.read import read_matrix

GENES = [  # symbol, Entrez id, Ensembl id
    ("TP53", "7157", "ENSG00000141510"),
    ("EGFR", "1956", "ENSG00000146648"),
    ("MYC", "4609", "ENSG00000136997"),
    ("KRAS", "3845", "ENSG00000133703"),
    ("GBP5", "115362", "ENSG00000154451"),
    ("CD274", "29126", "ENSG00000120217"),
    ("FOXP3", "50943", "ENSG00000049768"),
    ("BATF2", "116071", "ENSG00000168062"),
    ("NOD2", "64127", "ENSG00000167207"),
    ("IL33", "90865", "ENSG00000137033"),
    ("PCSK9", "255738", "ENSG00000169174"),
    ("HLA-DRA", "3122", "ENSG00000204287"),
]
SYMBOLS = [gene[0] for gene in GENES]
MOUSE_GENES = (
    "#tax_id\tGeneID\tSymbol\tSynonyms\tdbXrefs\tSymbol_from_nomenclature_authority\n"
    "10090\t22059\tTrp53\tp53|Tp53\tMGI:MGI:98834|Ensembl:ENSMUSG00000059552\tTrp53\n"
    "10090\t53860\tSeptin9\tSept9\tEnsembl:ENSMUSG00000059248\tSeptin9\n"
    "10090\t17708\tCOX1\t-\tEnsembl:ENSMUSG00000064351\tmt-Co1\n"
)


def read(study, ids, given=None, **settings):
    values = np.random.default_rng(0).uniform(2, 14, (len(ids), 10)).round(2).astype(str)
    labels = [["gene", "symbol"], *zip(ids, given, strict=True)] if given else [["gene"], *zip(ids)]
    rows = [[*label, *row] for label, row in zip(labels, [study.samples, *values], strict=True)]
    return study.read(rows, **settings)


@pytest.mark.parametrize(
    "form",
    [
        *("{0}", "{1}", "{1}_at", "{2}", "{2}.17", "{2}.3_PAR_Y", "{2}_at"),
        *("{0}|{1}", "{0}_{1}", "{0} ({1})", "{2}|{0}", "{2}.4_{0}", "{0}:{2}", "{1}|{0}|{2}"),
        *("X{1}", "{0};{1}"),
    ],
)
def test_each_kind_of_id_gives_the_gene(study, form):
    ids = [form.format(*gene) for gene in GENES]
    data = read(study, ids)
    assert (list(data.genes), list(data.symbols), data.organism) == (ids, SYMBOLS, HUMAN)
    assert "12 of 12 ids (100%) have a symbol: 12 genes of Homo sapiens." in data.notes
    assert current_symbols(ids) == SYMBOLS


def test_a_joined_id_without_its_symbol_resolves_by_its_number():
    assert current_symbols([*(f"{gene[0]}|{gene[1]}" for gene in GENES[1:]), "?|7157"])[-1] == "TP53"


def test_old_names_and_spellings_become_current():
    names = ["IL8", "CYR61 /// SEPT9", "HLA.DRA", "C1ORF112", "LOC7157", "NM_000546.6", "MTCO1", *SYMBOLS]
    expected = ["CXCL8", "CCN1 /// SEPTIN9", "HLA-DRA", "C1orf112", "TP53", "TP53", "MT-CO1", *SYMBOLS]
    assert current_symbols(names) == expected


def test_a_name_of_two_genes_stays_unless_the_id_settles_it(study):
    data = read(study, ["COX2", *SYMBOLS])  # PTGS2, or MT-CO2
    assert data.symbols[0] == "COX2" and "more than one gene: COX2" in " ".join(data.notes)
    data = read(study, ["ENSG00000073756", *(gene[2] for gene in GENES)], ["COX2", *SYMBOLS])
    assert data.symbols[0] == "PTGS2"


def test_an_old_name_is_not_made_a_gene_that_has_a_row_of_its_own(study):
    assert list(read(study, ["IL8", "CXCL8", *SYMBOLS]).symbols[:2]) == ["IL8", "CXCL8"]


@pytest.mark.parametrize("form", ["{}", "{}_at", "g{}", "P{}", "D{:05}_at"])
@pytest.mark.parametrize("count", [3, 40, 3000])
def test_row_numbers_and_probes_are_no_genes(form, count):
    some = np.random.default_rng(count).choice(np.arange(1, 4 * count), count, replace=False)
    for numbers in (range(1, count + 1), some):
        values = pd.DataFrame(np.random.default_rng(0).normal(size=(4, count)))
        values.columns = list(map(form.format, numbers))
        data = Dataset.from_frames(values, pd.DataFrame({"class": list("aabb")}), class_from="class")
        assert not data.symbols.any()


def test_dates_and_their_serial_numbers_are_named_and_get_no_symbol(study):
    data = read(study, ["44256", "2-Sep", "MARCH6", "DEC1", *SYMBOLS])
    assert list(data.symbols[:3]) == ["", "", "MARCHF6"]
    assert "dates: 2-Sep, 44256." in data.warnings[0]


def test_the_organism_is_told_only_where_the_names_tell_it():
    assert organism_of(["ENSMUSG00000059552"], stated=HUMAN) == MOUSE
    assert organism_of(["Xkr4", "Sox17", "Gm1992"]) == MOUSE
    assert organism_of(["Xkr4", "Sox17", "RGD1304567"]) == RAT
    assert organism_of(["Xkr4", "Sox17", "Rad50"]) == ""
    assert current_symbols(["Il8", "Tp53", "Rad50"]) == ["Il8", "Tp53", "Rad50"]


def test_another_species_resolves_by_ncbis_file(study):
    ids = ["ENSMUSG00000059552.3", "ENSMUSG00000059248", "ENSMUSG00000064351", "ENSMUSG00000000001"]
    assert "genes of Mus musculus could not be had" in read(study, ids).warnings[0]
    file = study.write("gene/DATA/GENE_INFO/Mammalia/Mus_musculus.gene_info.gz", MOUSE_GENES)
    data = read(study, ids)
    assert (list(data.symbols), data.organism) == (["Trp53", "Septin9", "mt-Co1", ""], MOUSE)
    assert list(read(study, ["Trp53", "Sept9", "Actb"], organism="mouse").symbols) == [
        "Trp53",
        "Septin9",
        "Actb",
    ]
    data.save(study.folder / "saved")
    assert Dataset.load(study.folder / "saved").organism == MOUSE
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(InputError, match="not a whole gene_info file"):
        read(study, ids)


def clariom(symbol, entrez, _):
    title = f"Homo sapiens a gene (of a kind) ({symbol}), transcript variant 1, mRNA."
    return ["Coding", f"NM_1 // RefSeq // {title} // chr1 // 100 /// ENST1 // ENSEMBL // another (X), b // 1"]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        (["SPOT_ID", "SPOT_ID"], clariom),
        (["SPOT_ID", "ORF"], lambda symbol, entrez, _: [f"chr1:{entrez}", symbol]),
        (["Description", "ORF"], lambda symbol, entrez, _: ["a gene", entrez]),
        (["GB_ACC", "ENTREZ_GENE_ID"], lambda symbol, entrez, _: [f"AK0{entrez}0", entrez]),
        (["ENSEMBL_ID"], lambda symbol, entrez, ensembl: [ensembl]),
    ],
)
def test_a_platform_without_a_column_of_symbols(study, header, cells):
    rows = [["ID", *header], *([f"p{at}", *cells(*gene)] for at, gene in enumerate(GENES))]
    assert list(read_with_platform(study, rows).symbols) == SYMBOLS


def test_a_platform_with_accessions_only(study):
    cells = ["NM_000546", "NR_001564", "AK000001", ""]
    rows = [["ID", "GB_ACC", "SPOT_ID"], *([f"p{at}", cell, "control"] for at, cell in enumerate(cells))]
    assert list(read_with_platform(study, rows).symbols) == ["TP53", "XIST", "", ""]


def read_with_platform(study, rows):
    lines = [["^PLATFORM = GPL5"], ["!platform_table_begin"], *rows, ["!platform_table_end"]]
    study.write("geo/platforms/GPLnnn/GPL5/annot/GPL5.annot.gz", lines)
    return read(study, [row[0] for row in rows[1:]], platform="GPL5")


def test_xenas_map_and_the_count_of_probes_of_several_genes(study):
    cells = ["TP53", "TP53", "EGFR,MYC", "KRAS"]
    rows = [[f"p{at}", cell, "chr1", "100", "+"] for at, cell in enumerate(cells)]
    study.write("map.tsv", [["id", "gene", "chrom", "chromStart", "strand"], *rows])
    data = read(study, [row[0] for row in rows], symbols="map.tsv")
    assert list(data.symbols) == ["TP53", "TP53", "EGFR /// MYC", "KRAS"]
    assert any("several genes keep all their symbols (1)" in note for note in data.notes)
    assert (count_genes(data.symbols), measured(data.genes, data.symbols)) == (3, "4 probes of 3 genes")


def test_also_on_knows_a_gene_under_its_old_name(study):
    study.write("annotation/GPL5.tsv.gz", [["probe", "symbol"], ["a", "IL8"], ["b", "TP53"], ["c", "EGFR"]])
    assert list(read(study, ["CXCL8", *SYMBOLS], also_on="GPL5").genes) == ["CXCL8", "TP53", "EGFR"]


def test_a_users_names_find_their_columns():
    genes, symbols = ["a", "b", "c", "d", "e"], ["CXCL8", "TP53", "TP53 /// EGFR", "TP53", "MYC"]
    wanted = ["IL8", "tp53", "EGFR", "d", "4609", "ENSG00000136997.2", "KRAS"]
    assert find_genes(wanted, genes, symbols) == [[0], [1, 3], [2], [3], [4], [4], []]
    assert find_genes(["TP53"], genes, symbols, shared=True) == [[1, 2, 3]]


@needs_mirror
def test_the_shipped_table_agrees_with_the_mirrors():
    with gzip.open(MIRROR / "gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz", "rt") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    nuclear = (
        row for row in rows if row["type_of_gene"] != "biological-region" and row["chromosome"] != "MT"
    )
    assert {(row["GeneID"], row["Symbol"]) for row in nuclear} < shipped_table(HUMAN).by_entrez.items()


@needs_mirror
def test_ncbis_counts_resolve():
    data = read_matrix("GSE164073", mirror=MIRROR)
    assert data.values.shape == (18, 39_376)
    assert np.count_nonzero(data.symbols) > 0.95 * 39_376
