from pathlib import Path

from rulomics.biology.enrichment import analyse_enrichment, module_genes
from rulomics.biology.gene_sets import read_gmt
from rulomics.data.dataset import Dataset
from rulomics.rules.frozen import FrozenModel
from rulomics.tables import read_table, write_table
from rulomics.workflow.job import job, write_notes

with job() as snakemake:
    given, output = snakemake.input, snakemake.output
    folder = Path(given.gene_sets)
    sources = read_table(folder / "sources.tsv", text=["library"])
    found = analyse_enrichment(
        Dataset.load(given.data),
        [read_gmt(folder / f"{name}.gmt") for name in sources["library"]],
        [FrozenModel.load(path) for path in given.models],
        module_genes(read_table(given.nodes[0])) if given.nodes else {},
        **snakemake.params.settings,
    )
    write_table(found.terms, output.terms)
    write_table(found.rules, output.rules)
    write_table(sources.join(found.libraries.drop(columns="library")), output.libraries)
    left_out = (folder / "notes.txt").read_text(encoding="utf-8").splitlines()
    write_notes(left_out + found.notes, output.notes)
