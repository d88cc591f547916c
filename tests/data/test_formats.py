"""The files of the field's own programs."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

from rulomics import Dataset, InputError
from rulomics.config import local_files
from rulomics.formats.detect import file_kind, read_file
from rulomics.reading.read import read_matrix

ENSEMBL = ["ENSG00000141510.17", "ENSG00000146648.20", "ENSG00000136997.21", "ENSG00000133703.14"]
SUMMARY = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
GDC = ["gene_id", "gene_name", "gene_type", "unstranded", "stranded_first", "stranded_second", "tpm"]

#: A program → the name of a sample's file, its first lines, and a gene's line.
PROGRAMS = {
    "STAR counts": ("{}_ReadsPerGene.out.tab", [[name, "90", "80", "70"] for name in SUMMARY], "{} {} 1 2"),
    "HTSeq counts": ("{}.htseq.txt.gz", [], "{} {}"),
    "salmon counts": (
        "{}/quant.sf",
        [["Name", "Length", "EffectiveLength", "TPM", "NumReads"]],
        "{} 900 750.5 1.5 {}",
    ),
    "kallisto counts": (
        "{}/abundance.tsv",
        [["target_id", "length", "eff_length", "est_counts", "tpm"]],
        "{} 9 7.5 {} 1",
    ),
    "RSEM counts": (
        "{}.genes.results",
        [["gene_id", "length", "effective_length", "expected_count", "TPM"]],
        "{} 9 7 {} 1",
    ),
    "GDC counts": (
        "{0}/{0}.rna_seq.star_gene_counts.tsv",
        [["# gene-model: GENCODE v36"], GDC, *([name, "", "", "9", "9", "9", ""] for name in SUMMARY)],
        "{0} {0} protein_coding {1} 1 2 3.5",
    ),
    "featureCounts": (
        "{}.counts",
        [["# Program:featureCounts"], ["Geneid", "Chr", "Start", "End", "Strand", "Length", "a.bam"]],
        "{} 1 5 9 + 5 {}",
    ),
    "matrix": ("{}.csv", [["gene", "reads"]], "{} {}"),
}


@pytest.fixture
def counts(study):
    study.values = np.random.default_rng(0).integers(1, 900, (10, 4)).astype(float)
    return study


def write_files(study, program):
    name, top, line = PROGRAMS[program]
    files = []
    for sample, values in zip(study.samples, study.values, strict=True):
        rows = [
            line.format(gene, int(value)).split() for gene, value in zip(study.genes, values, strict=True)
        ]
        files.append(
            study.write(f"counts/{name.format(sample)}", top + (rows if sample != "S5" else rows[::-1]))
        )
    study.write("sheet.txt", study.sheet())
    return files


def check(study, data):
    order = [list(data.samples).index(sample) for sample in study.samples]
    assert list(data.genes) == study.genes and list(data.classes[order]) == study.classes
    np.testing.assert_array_equal(data.counts()[order], study.values)


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_folder_is_one_matrix_and_one_file_is_one_sample(counts, program):
    files = write_files(counts, program)
    counts.write("counts/Log.final.out", "Started job on |\tJan 01\nNumber of reads |\t900\nSpeed |\tfast\n")
    data = counts.read_config(matrix="counts", samples="sheet.txt", class_from="class")
    check(counts, data)
    assert "Log.final.out" in " ".join(data.notes) and len(data.sources) == 12
    assert set(files) < set(local_files(data.settings))
    alone = read_matrix(files[0])
    assert file_kind(files[0]) == program and list(alone.genes) == counts.genes
    assert list(alone.samples) == [{"matrix": "reads", "featureCounts": "a"}.get(program, "S1")]
    np.testing.assert_array_equal(alone.values, counts.values[:1])


def test_a_pattern_chooses_files_and_values_from_their_column(counts):
    write_files(counts, "STAR counts")
    assert list(read_matrix(counts.folder / "counts" / "S[12]_*").samples) == ["S1", "S2"]
    keys = {"matrix": "counts/*.tab", "samples": "sheet.txt", "class_from": "class"}
    with pytest.raises(InputError, match="no gene differs"):
        counts.read_config(**keys, values_from="stranded_second")
    with pytest.raises(InputError, match="one of unstranded, stranded_first, stranded_second"):
        counts.read_config(**keys, values_from="reverse")
    with pytest.raises(InputError, match="no file of one sample's values"):
        read_matrix(counts.folder / "counts" / "*.sf")


def test_a_file_that_is_cut_short_is_named(counts):
    file = write_files(counts, "salmon counts")[3]
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(InputError, match=r"S4/quant.sf \(salmon counts, 3 rows\) does not have the genes"):
        read_matrix(counts.folder / "counts")


def test_another_programs_measures_are_no_samples(counts):
    file = counts.write("S1.tab", "Gene ID\tCoverage\tFPKM\tTPM\nTP53\t1.5\t2.5\t3.5\nMYC\t4.5\t5.5\t6.5\n")
    with pytest.raises(InputError, match="`values_from` to one of Coverage, FPKM, TPM"):
        read_matrix(file)
    new = read_file(file, values_from="TPM")
    assert (list(new.samples), new.values.tolist()) == (["S1"], [[3.5, 6.5]])


@pytest.mark.parametrize(
    "path", ["/data/run 1/{}.sorted.bam", "star/{}/Aligned.out.bam", "{}_L001_trimmed.bam"]
)
def test_featurecounts_columns_are_the_sheets_samples(counts, path):
    rows = [[row[0], "1;1", "5;20", "9;30", "+;+", "16", *row[1:]] for row in counts.rows()]
    rows[0] = [*["Geneid", "Chr", "Start", "End", "Strand", "Length"], *map(path.format, counts.samples)]
    check(counts, counts.read([["# Program:featureCounts v2.0.1"], *rows]))


@pytest.mark.parametrize("version", ["1.2", "1.3"])
def test_gct_files_are_read_by_the_sizes_that_they_state(study, version):
    symbols, study.genes = study.genes, ENSEMBL
    header, *rows = [
        [row[0], symbol, *row[1:]]
        for row, symbol in zip(study.rows(), ["Description", *symbols], strict=True)
    ]
    sizes = ["4", "10"]
    if version == "1.3":
        sizes, doses = [*sizes, "2", "1"], [f"{at}.5" for at in range(10)]
        header, rows = [header[0], "Z", *header[1:]], [[row[0], "0.5", *row[1:]] for row in rows]
        rows.insert(0, ["DOSE", "na", "na", *doses])
    data = study.read([[f"#{version}"], sizes, header, *rows])
    study.check(data)
    assert list(data.symbols) == symbols and not data.warnings
    assert version == "1.2" or data.fields["DOSE"] == doses
    assert "states 4 genes" in study.read([[f"#{version}"], sizes, header, *rows[:-1]]).warnings[0]


def test_an_h5ad_file_brings_its_sheet_and_its_layers(study):
    anndata = pytest.importorskip("anndata")
    with pd.option_context("future.infer_string", False):  # anndata writes only pandas 2's kind of text
        obs, var = pd.DataFrame({"class": study.classes}, study.samples), pd.DataFrame(index=study.genes)
        adata = anndata.AnnData(csr_matrix(study.values + 1), obs, var, layers={"logs": study.values})
        adata.write_h5ad(study.folder / "a.h5ad")
    study.check(study.read_config(matrix="a.h5ad", class_from="class", values_from="logs"))
    np.testing.assert_array_equal(read_matrix(study.folder / "a.h5ad").values, study.values + 1)
    on_disk = anndata.read_h5ad(study.folder / "a.h5ad", backed="r")
    np.testing.assert_array_equal(Dataset.from_anndata(on_disk, class_from="class").values, study.values + 1)
    with pytest.raises(InputError, match="cut short"):
        read_matrix(study.write("cut.h5ad", (study.folder / "a.h5ad").read_bytes()[:2000]))


def test_a_programs_columns_are_known_in_any_order_and_letter_case(study):
    rows = [
        ["TPM", "numreads", "Effective Length", "NAME"],
        ["1.5", "70", "9", "TP53"],
        ["2.5", "5", "9", "MYC"],
    ]
    new = read_matrix(study.write("S1.sf", rows))
    assert (list(new.genes), new.values.tolist()) == (["TP53", "MYC"], [[70, 5]])
