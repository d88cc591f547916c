"""The stage that finds which genes predict each other's state."""

from io import BytesIO
from typing import TYPE_CHECKING

from rulomics.stages.stage import Made, stage, tables_and_notes, within

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles

_TABLES = ("edges", "nodes", "modules", "degrees", "patterns", "tests", "summary")
NETWORK = within("network", *(f"{name}.tsv" for name in _TABLES), "notes.txt")


@stage(
    *NETWORK,
    "network/type1.graphml",
    "network/type2.graphml",
    needs=lambda study: ["genes.tsv"],
    settings=["network", "seed"],
)
def network(given: "ResultFiles") -> Made:
    from rulomics.network.graphml import one_network, write_graphml
    from rulomics.network.networks import analyse_networks

    q_values = given["genes.tsv"].set_index("gene")["q_value"].reindex(given.data.genes).to_numpy()
    found = analyse_networks(given.data, q_values, **given.settings["network"], seed=given.settings["seed"])
    made = tables_and_notes("network", found.tables, found.notes)
    for kind in (1, 2):
        write_graphml(*one_network(found.tables["edges"], found.tables["nodes"], kind), graph := BytesIO())
        made[f"network/type{kind}.graphml"] = graph.getvalue()
    return made
