"""The rules of the biology stage, run by Snakemake."""

from dataclasses import replace

import numpy as np
from support import made_up
from workflows import snakemake, write_dataset

from rulomics.biology.gene_sets import write_gmt
from rulomics.biology.names import DEFAULT_LIBRARIES
from rulomics.tables import read_table


def test_gene_sets_that_could_not_be_had_are_fetched_on_the_next_run(site, tmp_path):
    data = made_up(shift=3)
    (tmp_path / "symbols.tsv").write_text("gene\tsymbol\n" + "".join(data.genes + "\t" + data.symbols + "\n"))
    settings = {
        "analyses": ["network", "enrichment"],
        "symbols": "symbols.tsv",
    }
    config = write_dataset(tmp_path, data, **settings)
    folder = tmp_path / "results" / "mine" / "enrichment"

    def run():
        return snakemake(tmp_path, [config], "results/mine/enrichment/terms.tsv", cores=1, mirror=site.url)

    run()
    assert "reactome was left out" in (folder / "notes.txt").read_text()
    assert read_table(folder / "terms.tsv").empty
    (site.folder / "gene_sets").mkdir()
    for name in DEFAULT_LIBRARIES:
        write_gmt([("β-oxidation", "", data.symbols[:10])], site.folder / "gene_sets" / f"{name}.gmt")
    run()
    assert "left out" not in (folder / "notes.txt").read_text()
    terms = read_table(folder / "terms.tsv")
    assert terms[terms["significant"]].groupby("list")["name"].first()["type2_module_1"] == "β-oxidation"
    assert "Nothing to be done" in run()


def test_biomarkers_and_methylation_without_symbols_or_downloads(site, tmp_path):
    data = made_up(genes=40, shifted=3, shift=4)
    betas = replace(data, values=1 / (1 + np.exp(data.values - 10)))
    write_dataset(tmp_path, betas, "cpgs", kind="methylation")
    settings = {"analyses": ["panel", "enrichment"], "comparators": []}
    config = write_dataset(tmp_path, data, methylation="cpgs.yaml", **settings)
    files = ["biomarkers.tsv", "methylation/opposed.tsv", "enrichment/notes.txt"]
    snakemake(tmp_path, [config], *(f"results/mine/{file}" for file in files), cores=1, mirror=site.url)

    markers, opposed, notes = (tmp_path / "results" / "mine" / file for file in files)
    markers = read_table(markers)
    assert 0 < markers["recurrence"].max() <= 1
    assert list(markers["sign"] == "+") == list((markers["class"] == "A") == (markers["gene"] < "g3"))
    assert set(read_table(opposed)["gene"]) >= {f"g{at}" for at in range(6)}
    assert "needs gene symbols" in notes.read_text()
    assert not site.asked
