"""The rules of the biology stage, run by Snakemake."""

from dataclasses import replace

import numpy as np
from support import made_up
from workflows import snakemake, write_dataset

from rulomics.biology.gene_sets import write_gmt
from rulomics.biology.library_names import DEFAULT_LIBRARIES
from rulomics.tables import read_table

SETTINGS = {
    "analyses": ["panel", "network", "enrichment"],
    "comparators": [],
    "cv": {"repeats": 1},
    "permutations": {"panel": 0},
    "network": {"bootstraps": 0, "permutations": 0},
}
TABLES = ["enrichment/terms.tsv", "biomarkers.tsv", "methylation/opposed.tsv", "methylation/rules.tsv"]


def test_the_stage_runs_and_only_a_failed_download_is_tried_again(site, tmp_path):
    """The mirror lacks go_bp for good, and refuses reactome at first."""
    data = made_up(genes=60, shifted=5, shift=4)
    (tmp_path / "symbols.tsv").write_text("gene\tsymbol\n" + "".join(data.genes + "\t" + data.symbols + "\n"))
    betas = replace(data, values=1 / (1 + np.exp(data.values - 10)))
    write_dataset(tmp_path, betas, "cpgs", kind="methylation", symbols="symbols.tsv")
    config = write_dataset(tmp_path, data, methylation="cpgs.yaml", symbols="symbols.tsv", **SETTINGS)
    folder = tmp_path / "results" / "mine"
    (site.folder / "gene_sets").mkdir()
    for name in DEFAULT_LIBRARIES["Homo sapiens"][1:]:
        write_gmt([("β-oxidation", "", data.symbols[:10])], site.folder / "gene_sets" / f"{name}.gmt.gz")

    def run(*files):
        targets = [f"results/mine/{file}" for file in files]
        return snakemake(tmp_path, [config], *targets, cores=1, mirror=site.url)

    site.refused.add("/gene_sets/reactome.gmt.gz")
    run("gene_sets")
    assert "reactome was left out" in (folder / "gene_sets" / "notes.txt").read_text()
    site.refused.clear()
    run(*TABLES)
    assert "Nothing to be done" in run(*TABLES)

    terms, markers, opposed, rules = (read_table(folder / file) for file in TABLES)
    assert "go_bp was left out" in (folder / "enrichment" / "notes.txt").read_text()
    terms = terms.query("significant and library == 'reactome'")
    assert terms.groupby("list")["name"].first()["type2_module_1"] == "β-oxidation"
    assert 0 < markers["recurrence"].max() <= 1
    high_in_a = markers["gene"].isin(data.genes[:5])
    assert list(markers["sign"] == "+") == list((markers["class"] == "A") == high_in_a)
    assert set(opposed["gene"]) >= set(data.symbols[:10])
    assert set(rules["kind"]) == {"expression", "methylation"}


def test_nothing_is_downloaded_for_data_without_symbols(site, tmp_path):
    config = write_dataset(tmp_path, made_up(genes=30))
    snakemake(tmp_path, [config], "results/mine/gene_sets", cores=1, mirror=site.url)
    assert not site.asked
