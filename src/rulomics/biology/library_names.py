"""The libraries that a config can name. The Snakefile reads this, so it imports nothing."""

_GO_NAMESPACES = {"bp": "biological_process", "cc": "cellular_component", "mf": "molecular_function"}
_GO_ORGANISMS = {"": "HUMAN-uniprot", "_mouse": "MOUSE-mod", "_rat": "RAT-mod"}
_KEGG_ORGANISMS = {"": "hsa", "_mouse": "mmu", "_rat": "rno"}

#: Name → its database, the organism as that database calls it, and the part of the database.
LIBRARIES = {
    **{
        f"go_{short}{ending}": ("go", organism, namespace)
        for ending, organism in _GO_ORGANISMS.items()
        for short, namespace in _GO_NAMESPACES.items()
    },
    "reactome": ("reactome", "", ""),
    **{f"kegg{ending}": ("kegg", organism, "") for ending, organism in _KEGG_ORGANISMS.items()},
}
#: By organism. Reactome's gene sets are of human genes only.
DEFAULT_LIBRARIES = {
    "Homo sapiens": ("go_bp", "go_cc", "go_mf", "reactome"),
    "Mus musculus": ("go_bp_mouse", "go_cc_mouse", "go_mf_mouse"),
    "Rattus norvegicus": ("go_bp_rat", "go_cc_rat", "go_mf_rat"),
}
