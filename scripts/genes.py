from rulomics.data.dataset import Dataset
from rulomics.stats.differential import differential_genes
from rulomics.tables import write_table
from rulomics.workflow.job import job

with job() as snakemake:
    data = Dataset.load(snakemake.input.data)
    genes = differential_genes(
        data.X,
        data.y,
        case=data.case,
        groups=data.groups,
        symbols=data.symbols,
        random_state=snakemake.params.seed,
        **snakemake.params.settings,
    )
    write_table(genes.reset_index(), snakemake.output.genes)
