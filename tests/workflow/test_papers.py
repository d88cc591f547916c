"""`snakemake papers`, in the reduced setting."""

import gzip

import numpy as np
import pandas as pd
import pytest
from support import MIRROR, made_up, needs_mirror, needs_peers, needs_weka
from workflows import snakemake, write_dataset

from rulomics.papers.catalogue import PAPERS
from rulomics.papers.published import TOLERANCES
from rulomics.tables import read_table


def papers(folder, mirror, *targets, own=""):
    (folder / "run.yaml").write_text(f"papers: {{reduced: true, datasets: {{{own}}}}}")
    snakemake(folder, [], *targets, "--configfile", folder / "run.yaml", mirror=mirror)
    return folder / "results/papers"


def not_run(folder):
    return {file.stem for file in folder.glob("*.tsv") if file.read_text().startswith("not run\n")}


@needs_mirror
@needs_peers
@needs_weka
def test_what_cannot_be_had_is_not_run_and_the_rest_is_complete(tmp_path):
    folder = papers(tmp_path, MIRROR, "papers")
    assert {paper: not_run(folder / paper) for paper in PAPERS} == {
        "statbicrm": {"table_03", "table_04", "table_07", "table_08", "table_14", "table_15", "integration"}
        | {"file_S2", "file_S3"},
        "dqb": set(),
        "networks": set(),
        "unified": {"table_04", "table_05"},
    }
    comparison = read_table(folder / "comparison.tsv")
    assert ((comparison["reason"] == "") == (comparison["verdict"] == "reproduced")).all()
    assert comparison.query("verdict == 'not run'")["ours"].isna().all()
    assert set(comparison.query("paper == 'statbicrm' and item == 'table_07'")["verdict"]) == {"not run"}
    assert set(read_table(folder / "dqb/table_17.tsv")["source"]) == {"computed", "quoted"}
    terms = comparison.query("paper == 'statbicrm' and item == 'table_12'").set_index("quantity")["ours"]
    assert terms["DS1, GO:0022402 cell cycle process, p"] < 1e-6
    assert terms["DS1, hsa04120 Ubiquitin mediated proteolysis, genes"] > 0
    assert "reduced setting" in (folder / "comparison.html").read_text()


def write_half(mirror, platform, values):
    """One platform's series matrix of GSE31699, and that platform's symbols."""
    size = len(values) // 2
    samples = [f"GSM{platform[3:]}{at}" for at in range(len(values))]
    header = {
        "!Series_geo_accession": ["GSE31699"],
        "!Sample_title": [f"{tissue} {at}" for tissue in "LM" for at in range(size)],
        "!Sample_geo_accession": samples,
        "!Sample_source_name_ch1": ["uterine leiomyoma"] * size + ["myometrium"] * size,
        "!Sample_characteristics_ch1": [f"patient: {at}" for at in range(size)] * 2,
        "!Sample_platform_id": [platform] * len(values),
    }
    probes = pd.Index([f"probe{at}" for at in range(values.shape[1])], name="ID_REF")
    table = pd.DataFrame(values.T, probes, samples).to_csv(sep="\t", float_format="%.4f")
    lines = "".join(
        "\t".join([key, *(f'"{cell}"' for cell in cells)]) + "\n" for key, cells in header.items()
    )
    symbols = "".join(f"{probe}\tSYM{at}\n" for at, probe in enumerate(probes))
    files = {
        f"series/GSE31nnn/GSE31699/matrix/GSE31699-{platform}_series_matrix.txt.gz": (
            f"{lines}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
        ),
        f"platforms/{platform[:-3]}nnn/{platform}/annot/{platform}.annot.gz": (
            f"^Annotation\n!platform_table_begin\nID\tGene symbol\n{symbols}!platform_table_end\n"
        ),
    }
    for name, text in files.items():
        (file := mirror / "geo" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.compress(text.encode()))


def test_supplied_data_sets_get_their_tables(tmp_path):
    def alike_in_pairs(size):
        values = made_up((size, size), genes=80, shift=4, seed=size).values
        return values + np.tile(values[size:].mean(axis=0) - 1.5 * values[size:] + 12, (2, 1)) - 8

    write_half(tmp_path, "GPL6947", alike_in_pairs(16))
    write_half(tmp_path, "GPL8490", 1 / (1 + np.exp(alike_in_pairs(18) / 4 - 2)))
    gastric = write_dataset(tmp_path, made_up((24, 24), genes=400), "gastric")
    targets = ["results/papers/statbicrm/table_07.tsv", "results/papers/unified/table_05.tsv"]
    folder = papers(tmp_path, tmp_path, *targets, own=f"gastric: {gastric}")
    assert not not_run(folder / "statbicrm") & {"table_03", "table_04", "table_07", "table_08", "integration"}
    assert "table_02" in not_run(folder / "statbicrm")
    assert not_run(folder / "unified") == {"table_02", "table_03", "table_06", "table_07"}
    assert read_table(folder / "statbicrm/table_01.tsv")["samples"].tolist() == [16, 16, 18, 18]


@pytest.mark.parametrize(
    ("kind", "published", "ours", "verdict"),
    [
        ("exact", 0, 0, "reproduced"),
        ("exact", 0, 1, "differs"),
        ("exact", 100, 101, "close"),
        ("count", 100, 98, "reproduced"),
        ("count", 100, 116, "differs"),
        ("percent", 95, 94, "reproduced"),
        ("percent", 95, 90, "close"),
        ("p_value", 1e-6, 2e-7, "close"),
        ("p_value", 1e-6, 0.9e-7, "differs"),
        ("value", 1, np.nan, "differs"),
    ],
)
def test_verdicts(kind, published, ours, verdict):
    assert TOLERANCES[kind].verdict(published, ours) == verdict
