"""The sections of a data set's report."""

#: In the order of the page. Each has a module `<name>_section`.
TITLES = {
    "answer": "The answer",
    "quality": "Quality of the data",
    "genes": "Differential genes",
    "unified": "Genes by the unified framework",
    "rules": "Rules",
    "comparison": "Comparison of methods",
    "network": "Gene network",
    "enrichment": "Enrichment",
    "methylation": "Expression with methylation",
    "methods": "Methods",
}

#: The sections that one job draws.
TOPICS = {
    "data": ("quality", "genes"),
    "classifiers": ("answer", "rules", "comparison"),
    "biology": ("unified", "network", "enrichment", "methylation", "methods"),
}
