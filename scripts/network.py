from rulomics.data.dataset import Dataset
from rulomics.network.networks import analyse_networks, one_network, write_graphml
from rulomics.tables import write_table
from rulomics.workflow.job import job, write_notes

with job() as snakemake:
    data, output = Dataset.load(snakemake.input.data), snakemake.output
    networks = analyse_networks(data, **snakemake.params.settings, seed=snakemake.params.seed)
    for name, table in networks.tables.items():
        write_table(table, output[name])
    for kind, path in enumerate(output.graphml, 1):
        write_graphml(*one_network(networks.tables["edges"], networks.tables["nodes"], kind), path)
    write_notes(networks.notes, output.notes)
