"""Series whose values are NCBI's counts or a supplementary file."""

import numpy as np
import pytest

from rulomics.errors import InputError
from rulomics.reading.inspection import inspect_source
from rulomics.reading.read import read_dataset, read_matrix

FOLDER = "geo/series/GSEnnn/GSE12"
COUNTS = np.random.default_rng(0).poisson(np.geomspace(0.3, 30_000, 60), (9, 60))
STATES = ["mock", "infected", "treated"] * 3


def write_series(study, *files):
    tags = {
        "title": [f"library {at}" for at in range(9)],
        "geo_accession": [f"GSM{at}" for at in range(9)],
        "organism_ch1": ["Homo sapiens"] * 9,
        "characteristics_ch1": [f"state: {state}" for state in STATES],
        "source_name_ch1": ["Platelets"] * 5 + ["platelets"] * 4,
        "platform_id": ["GPL5"] * 9,
        "library_strategy": ["RNA-Seq"] * 9,
    }
    lines = [
        *(
            ["!Series_supplementary_file", f"ftp://ftp.ncbi.nlm.nih.gov/{FOLDER}/suppl/{file}"]
            for file in files
        ),
        *([f"!Sample_{tag}", *cells] for tag, cells in tags.items()),
        ["!series_matrix_table_begin"],
        ["!series_matrix_table_end"],
    ]
    study.write(f"{FOLDER}/matrix/GSE12_series_matrix.txt.gz", lines)


def write_counts(study, file, name, samples):
    rows = [[f"g{at}", *map(str, gene)] for at, gene in enumerate(COUNTS[samples].T)]
    study.write(file, [["GeneID", *map(name.format, samples)], *rows])


def write_ncbi_counts(study, samples):
    file = "geo/rnaseq_counts/GSEnnn/GSE12_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    write_counts(study, file, "GSM{}", samples)


def test_two_keys_read_ncbis_counts_by_accession(study):
    write_series(study)
    write_ncbi_counts(study, list(range(9))[::-1])
    np.testing.assert_array_equal(read_matrix("GSE12", mirror=study.folder).values, COUNTS)
    data = study.read_config(geo="GSE12", class_from="state")
    assert (list(data.classes), data.transform, len(data.sources)) == (STATES, "log_cpm", 2)


def test_samples_without_counts_are_named_by_class(study):
    write_series(study)
    write_ncbi_counts(study, [1, 3, 4, 6, 7])
    data = study.read_config(geo="GSE12", class_from="state")
    assert list(data.samples) == ["GSM1", "GSM3", "GSM4", "GSM6", "GSM7"]
    for part in ("GSM0, GSM2, GSM5, GSM8", "'treated' (3), 'mock' (1)", "No sample of 'treated' is left"):
        assert part in data.warnings[0]


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize("count", [9, 8])
def test_inspect_finds_the_supplementary_matrix_and_its_config_runs(study, is_listed, count):
    files = ["GSE12_RAW.tar", "GSE12_a_fpkm.txt.gz", "GSE12_counts.txt.gz", "GSE12_reads.txt.gz"]
    write_series(study, *files * is_listed)
    for file, name in zip(files, ["", "library {}", "other {}", "library {}"], strict=True):
        write_counts(study, f"{FOLDER}/suppl/{file}", name, list(range(count)))
    with pytest.raises(InputError, match=f"supplementary files are: {', '.join(files)}"):
        study.read_config(geo="GSE12", class_from="state")
    preview = inspect_source("GSE12", mirror=study.folder)
    assert f"Supplementary files: {', '.join(files)}" in preview
    data = read_dataset(study.write("pasted.yaml", preview[preview.index("# A config") :]), study.folder)
    assert (list(data.classes), data.organism) == (STATES[:count], "Homo sapiens")
    assert "GSE12_reads.txt.gz" in data.sources
    assert not any("annotation" in warning for warning in data.warnings)
