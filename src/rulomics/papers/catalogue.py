"""The four papers: what each needs, and the files that regenerating it yields.

Snakemake imports this while it plans, so it loads nothing heavy.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rulomics.config import Spec, load_spec, local_files, source_spec

_AS_PUBLISHED = {"group_from": None, "batch_from": None}  # no paper looked for replicates or batches
_OF_PATIENTS = ("gse31699_expression", "gse31699_methylation")  # these are matched by patient
_NO_GASTRIC = "Chen's gastric data is not shipped. Name your copy under `papers.datasets`."
#: Turns a data set's entry in the config into its name or file.
Locate = Callable[[str], str]


@dataclass(frozen=True)
class Paper:
    title: str
    files: dict[str, str]  #: name → caption
    datasets: Mapping[str, dict[str, str]]  #: name → the settings that the paper reads it with
    libraries: tuple[str, ...] = ()

    def specs(self, config: Mapping[str, Any], locate: Locate) -> dict[str, Spec | str]:
        """How to read each data set, or why it cannot be read."""
        specs: dict[str, Spec | str] = {}
        for name, settings in self.datasets.items():
            source = config["papers"]["datasets"].get(name, None if name == "gastric" else name)
            usual = {} if name in _OF_PATIENTS else _AS_PUBLISHED
            own = source and usual | load_spec(locate(source), config) | settings
            specs[name] = source_spec(own) if own else _NO_GASTRIC
        return specs

    def own_files(self, config: Mapping[str, Any], locate: Locate) -> list[str]:
        """The files of those data sets that are not downloaded."""
        specs = [spec for spec in self.specs(config, locate).values() if not isinstance(spec, str)]
        return [str(file) for spec in specs for file in local_files(spec)]

    def gene_sets(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """KEGG has a licence of its own, so it is used only on request or from the user's mirror."""
        kegg = config["papers"]["kegg"] or config["mirror"]
        names = [name for name in self.libraries if kegg or name != "kegg"]
        return {"names": names, "mirror": config["mirror"], "cache": config["cache"]}


@dataclass(frozen=True)
class Study:
    """One of the data sets of StatBicRM's paper: how it is analysed, and in which tables."""

    label: str
    settings: dict[str, Any]
    genes_table: str
    accuracy_table: str
    rules_table: str = ""  #: none for artificial data, whose genes mean nothing
    terms_file: str = ""

    @property
    def literal(self) -> dict[str, Any]:
        """The settings with the paper's Pearson test."""
        return {**self.settings, "pearson": "classes"}


# The paper's counts of DS2 to DS4 leave no room for a variance filter.
_UNFILTERED = {"p_value": 0.05, "variance_filter": 0.0}
STUDIES = {
    "gse10245": Study("DS1", {"p_value": 1e-4}, "table_02", "table_06", "table_13", "file_S1"),
    "gse31699_expression": Study("DS2", _UNFILTERED, "table_03", "table_07", "table_14", "file_S2"),
    "gse31699_methylation": Study("DS3", _UNFILTERED, "table_04", "table_08", "table_15", "file_S3"),
    "ds4": Study("DS4", _UNFILTERED, "table_05", "table_09"),
}
HALVES = ("gse31699_expression", "gse31699_methylation")
#: The longest rules that DQB's paper tries on each data set, in the order of its tables.
DQB_MOST_ITEMS = {"colon": 4, "leukaemia1": 3, "lung": 3, "srbct": 6, "lymphoma": 4, "leukaemia2": 4}


def _numbered(
    first: int, caption: str, subjects: Iterable[object], name: str = "table_{:02}.tsv"
) -> dict[str, str]:
    """Items with consecutive numbers that show the same of different subjects."""
    return {name.format(number): caption.format(subject) for number, subject in enumerate(subjects, first)}


_FIGURE = "figure_{:02}.png"
_DS = ("DS1 (GSE10245)", "DS2 (GSE31699, expression)", "DS3 (GSE31699, methylation)", "DS4 (simulated)")
_PROTOCOLS = (
    "`published` selects genes on all samples and gives StatBicRM the paper's vote. `nested` changes both: "
    "genes are selected in each fold, and the vote is graded. `published, graded vote` changes only the vote."
)
_VOTES = (
    "The paper selects genes on all samples, which is optimistic. Its own vote is run only that way; "
    "the graded vote, our default, is run both ways."
)
_STATBICRM = {
    "table_01.tsv": "The data sets.",
    **_numbered(2, "The genes that pass each test on {}.", _DS),
    **_numbered(6, "Accuracy on {}, in percent. " + _PROTOCOLS, _DS),
    "table_09_no_shift.tsv": "The graded vote on DS4 without any shift, where the truth is 50%.",
    "table_10.tsv": "StatBicRM against each Weka learner. The tests are two-sided, so see which is ahead.",
    "table_11.tsv": "The most frequent genes in each class's rules.",
    "table_12.tsv": "The terms most enriched in the rules' genes; the paper's own are compared above.",
    **_numbered(13, "The rules of {}, by the number of terms that satisfy them.", _DS[:3]),
    "integration.tsv": "The genes whose expression and methylation change in opposite directions (S4 Text).",
    "figure_05.png": "The genes selected on DS1, clustered; red is above a gene's mean.",
    "figure_06.png": "SAM's p-value against the fold change, on DS1.",
    "figure_07.png": "The genes of one bicluster over the samples.",
    "figure_08.png": "Tables 6 to 9 as bars. " + _VOTES,
    "figure_09.png": "The accuracies of the repeats. " + _VOTES,
    "figure_10.png": "The genes that four biclusters of each class share; dots mark the biclusters counted.",
    "figure_11.png": "Pure closed itemsets against all frequent ones, on random bits.",
    "text_S2.tsv": "The 15 best rules of each class, in their short forms.",
    "text_S3.tsv": "Figure 11's counts, and the time taken. H-mine is left out where it takes long.",
    **_numbered(1, "All terms enriched in the rules' genes of {}.", _DS[:3], "file_S{}.tsv"),
}
_DQB = {
    "table_01.tsv": "The data sets. The paper's Leukemia2 is Golub's matrix, not Armstrong's.",
    "table_02.tsv": "The colony's parameters.",
    "table_03.tsv": "The genes that CFS selects, and an SVM's accuracy on them.",
    **_numbered(
        4,
        "The best rules on {}, under their true classes; `accuracy` is on the training samples.",
        DQB_MOST_ITEMS,
    ),
    **_numbered(10, "The runs with each local search on {}.", DQB_MOST_ITEMS),
    "table_16.tsv": "Run times.",
    "table_17.tsv": "The algorithms on the data sets with two classes.",
    "table_17_test.tsv": "The Kruskal-Wallis test between them.",
    "table_18.tsv": "The algorithms on the data sets with more classes.",
}
_NETWORKS = {
    "table_01.tsv": "The degrees in the Type 1 network.",
    "table_01_tests.tsv": "In-degree against out-degree.",
    "table_02.tsv": "The eight patterns.",
    "table_03.tsv": "The modules of the Type 1 network.",
    "table_04.tsv": "The degrees in the Type 2 network.",
    "table_05.tsv": "The in-degrees of up and down genes.",
    "table_06.tsv": "The modules of the Type 2 network.",
    **_numbered(
        7,
        "An excerpt of the data, {}.",
        ("raw", "cut by the class", "raw, with gene 249's state", "cut by that state"),
    ),
    **_numbered(1, "The GO terms of the Type {} modules.", (1, 2), "table_S{}.tsv"),
    **_numbered(
        1, "The Type 1 network at α = {}; an arrow points at the predicted gene.", (0.95, 0.85, 0.8), _FIGURE
    ),
    "figure_04.png": "The eight patterns.",
    **_numbered(5, "The Type 2 network at α = {}; the hubs vanish once corrected.", (0.85, 0.8), _FIGURE),
}
_TISSUES = ("leukaemia", "gastric", "colon")
_UNIFIED = {
    "table_01.tsv": "The parameters of the simulations; ours, since our text of the paper lacks the table.",
    **{
        name: caption
        for at, tissue in enumerate(_TISSUES)
        for name, caption in _numbered(
            2 + 2 * at, f"{{}} on the {tissue} data.", ("The FDR", "Clustering")
        ).items()
    },
    "figure_04.png": "ROC curves on simulated data; higher is better.",
    "figure_04.tsv": "The areas under them.",
    **_numbered(5, "The {} training samples in star coordinates of each method's genes.", _TISSUES, _FIGURE),
}

_RAW = {"transform": "none"}
_GO = ("go_bp", "go_cc", "go_mf")
#: By the name of its results folder. The module `<name>_paper` regenerates it.
PAPERS = {
    "statbicrm": Paper(
        "StatBicRM (Maulik et al. 2015)",
        _STATBICRM,
        {"gse10245": {}, "gse31699_expression": {}, "gse31699_methylation": _RAW, "ds4": {}},
        ("kegg", *_GO),
    ),
    "dqb": Paper("DQB (Alshamlan 2018)", _DQB, dict.fromkeys(DQB_MOST_ITEMS, _RAW)),
    "networks": Paper("Soft-computing networks (Wang and Gotoh 2010)", _NETWORKS, {"colon": _RAW}, _GO),
    "unified": Paper(
        "Unified framework (Shaik and Yeasin 2007)",
        _UNIFIED,
        {"leukaemia1": _RAW, "gastric": {}, "colon": _RAW},
    ),
}
