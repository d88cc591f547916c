"""The papers, and the files that regenerating each one yields. Diagrams are not among them."""

from collections.abc import Iterable
from dataclasses import dataclass

from rulomics.papers.dqb.needs import DATASETS as DQB_DATASETS


@dataclass(frozen=True)
class Paper:
    title: str
    files: dict[str, str]  #: name → caption


def _run(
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
    **_run(2, "The genes that pass each test on {}.", _DS),
    **_run(6, "Accuracy on {}, in percent. " + _PROTOCOLS, _DS),
    "table_09_no_shift.tsv": "The graded vote on DS4 without any shift, where the truth is 50%.",
    "table_10.tsv": "StatBicRM against each Weka learner. The tests are two-sided, so see which is ahead.",
    "table_11.tsv": "The most frequent genes in each class's rules.",
    "table_12.tsv": "The terms most enriched in the rules' genes; the paper's own are compared above.",
    **_run(13, "The rules of {}, by the number of terms that satisfy them.", _DS[:3]),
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
    **_run(1, "All terms enriched in the rules' genes of {}.", _DS[:3], "file_S{}.tsv"),
}
_DQB = {
    "table_01.tsv": "The data sets. The paper's Leukemia2 is Golub's matrix, not Armstrong's.",
    "table_02.tsv": "The colony's parameters.",
    "table_03.tsv": "The genes that CFS selects, and an SVM's accuracy on them.",
    **_run(
        4,
        "The best rules on {}, under their true classes; `accuracy` is on the training samples.",
        DQB_DATASETS,
    ),
    **_run(10, "The runs with each local search on {}.", DQB_DATASETS),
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
    **_run(
        7,
        "An excerpt of the data, {}.",
        ("raw", "cut by the class", "raw, with gene 249's state", "cut by that state"),
    ),
    **_run(1, "The GO terms of the Type {} modules.", (1, 2), "table_S{}.tsv"),
    **_run(
        1, "The Type 1 network at α = {}; an arrow points at the predicted gene.", (0.95, 0.85, 0.8), _FIGURE
    ),
    "figure_04.png": "The eight patterns.",
    **_run(5, "The Type 2 network at α = {}; the hubs vanish once corrected.", (0.85, 0.8), _FIGURE),
}
_STUDIES = ("leukaemia", "gastric", "colon")
_UNIFIED = {
    "table_01.tsv": "The parameters of the simulations; ours, since our text of the paper lacks the table.",
    **{
        name: caption
        for at, study in enumerate(_STUDIES)
        for name, caption in _run(2 + 2 * at, f"{{}} on the {study} data.", ("The FDR", "Clustering")).items()
    },
    "figure_04.png": "ROC curves on simulated data; higher is better.",
    "figure_04.tsv": "The areas under them.",
    **_run(5, "The {} training samples in star coordinates of each method's genes.", _STUDIES, _FIGURE),
}

#: By the name of its folder.
PAPERS = {
    "statbicrm": Paper("StatBicRM (Maulik et al. 2015)", _STATBICRM),
    "dqb": Paper("DQB (Alshamlan 2018)", _DQB),
    "networks": Paper("Soft-computing networks (Wang and Gotoh 2010)", _NETWORKS),
    "unified": Paper("Unified framework (Shaik and Yeasin 2007)", _UNIFIED),
}
