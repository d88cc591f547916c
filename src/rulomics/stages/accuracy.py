"""The stages that evaluate the classifiers, all on the same folds. Long ones are split into parts."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from rulomics.evaluate.weka_install import Weka, find_weka, weka_or_reason
from rulomics.methods import RULE_METHODS, SIZE_REPEATS, make_estimator
from rulomics.stages.classifiers import (
    SELECTED,
    classifier_needs,
    classifier_settings,
    classifiers_data,
    make_classifier,
)
from rulomics.stages.stage import Made, stage, within
from rulomics.stages.study import Study

if TYPE_CHECKING:
    import pandas as pd

    from rulomics.evaluate.cross_validation import Evaluation
    from rulomics.evaluate.folds import Fold
    from rulomics.result_files import ResultFiles

_PART = "cv/parts/{method}.{part}.%s.tsv"
_OF_A_PART = ("predictions", "genes", "rules", "sizes")
_TABLES = ("predictions", "summary", "repeats", "anova", "confusion", "sizes", "samples", "batches", "gain")
SUMMARIES = within(
    "cv", *(f"{name}.tsv" for name in (*_TABLES, "chosen", "gene_stability", "rule_stability"))
)


def _cv_jobs(study: Study, method: str = "") -> int:
    """No job is left without a repeat."""
    return min(study["cv"]["jobs"], study["cv"]["repeats"])


def _shuffle_jobs(study: Study, method: str) -> int:
    return min(study["cv"]["jobs"], study["permutations"].get(method, 0))


def _parts(study: Study, jobs: Callable[[Study, str], int], *kinds: str) -> list[str]:
    return [
        (_PART % kind).format(method=method, part=part)
        for method in study["classifiers"]
        for part in range(jobs(study, method))
        for kind in kinds
    ]


def _usable(study: Study, **wildcards: str) -> list[str]:
    return study.usable_genes()


def _fold_settings(study: Study, *more: str) -> dict[str, Any]:
    cv = {key: study["cv"][key] for key in ("folds", "repeats", *more)}
    return cv | {"jobs": _cv_jobs(study), "seed": study["seed"]}


def _evaluation(given: "ResultFiles", method: str = "") -> "Evaluation":
    from rulomics.evaluate.cross_validation import Evaluation

    settings = given.settings
    return Evaluation(
        classifiers_data(given, method), settings["folds"], settings.get("repeats", 1), settings["seed"]
    )


def _share(folds: Iterable["Fold"], given: "ResultFiles", part: str) -> list["Fold"]:
    """A part's whole repeats."""
    return [fold for fold in folds if (fold.repeat - 1) % given.settings["jobs"] == int(part)]


def _joined(given: "ResultFiles", kind: str, order: list[str]) -> "pd.DataFrame":
    """The parts' tables as one: methods as they first appear, and their rows sorted by `order`."""
    import pandas as pd

    tables = [given[file] for file in given if file.endswith(f".{kind}.tsv")]
    joined = pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
    ranks = joined.assign(method=pd.factorize(joined["method"])[0])
    return joined.loc[ranks.sort_values(["method", *order], kind="stable").index].reset_index(drop=True)


@stage(
    SELECTED,
    needs=_usable,
    settings=lambda study, part: _fold_settings(study) | {"selection": study["selection"]},
    log="select_genes.{part}",
    priority=2,
    minutes=5,
)
def select_genes(given: "ResultFiles", part: str) -> Made:
    from rulomics.progress import progress
    from rulomics.samples import Samples
    from rulomics.stats.selection import Selection, selected_columns

    evaluation = _evaluation(given)
    data, selection = evaluation.data, Selection(**given.settings["selection"])
    samples, selected = Samples.of(data.values), {}
    for fold in progress(_share(evaluation.splits, given, part), f"{data.name}, selecting genes"):
        training = samples.take(fold.train), fold.labels[fold.train]
        selected[fold.name] = selected_columns(
            *training, selection, fold.of_training(data.patients), given.settings["seed"]
        )
    return {SELECTED.format(part=part): selected}


@stage(
    *(_PART % kind for kind in _OF_A_PART),
    needs=lambda study, method, part: (
        study.usable_genes()
        + classifier_needs(method, [int(part), *range(min(_cv_jobs(study), SIZE_REPEATS))])
    ),
    settings=lambda study, method, part: (
        _fold_settings(study, "protocols") | classifier_settings(study, method)
    ),
    log="cv_{method}.{part}",
    priority=1,
    minutes=15,
)
def cross_validate(given: "ResultFiles", method: str, part: str) -> Made:
    import pandas as pd

    from rulomics.evaluate.cross_validation import predictions_table
    from rulomics.evaluate.stability import Choices

    evaluation, classifier = _evaluation(given, method), make_classifier(given, method)
    data = evaluation.data
    runs = dict.fromkeys(given.settings["protocols"], _share(evaluation.splits, given, part))
    choices = Choices(data)
    predictions = pd.concat(
        predictions_table(choices.watch(found, name) if protocol == "nested" else found, data, name, protocol)
        for protocol, name, found in classifier.outcomes(data, runs)
    )
    sizes = RULE_METHODS[method].sizes[int(part) :: given.settings["jobs"]] if method in RULE_METHODS else ()
    tables = predictions, choices.genes(), choices.rules(), evaluation.accuracy_by_size(classifier, sizes)
    return {
        (_PART % kind).format(method=method, part=part): table
        for kind, table in zip(_OF_A_PART, tables, strict=True)
    }


@stage(*SUMMARIES, needs=lambda study: _parts(study, _cv_jobs, *_OF_A_PART), settings=["seed"], matrices=0.5)
def summarise(given: "ResultFiles") -> Made:
    from rulomics.evaluate import summary
    from rulomics.evaluate.stability import fold_shares

    data, predictions = given.data, _joined(given, "predictions", ["protocol", "repeat", "fold"])
    genes, rules = (_joined(given, kind, ["repeat", "fold"]) for kind in ("genes", "rules"))
    folds = predictions.groupby(["repeat", "fold"]).ngroups
    return {
        "cv/predictions.tsv": predictions,
        "cv/summary.tsv": summary.summarise(predictions, data, given.settings["seed"]),
        "cv/repeats.tsv": summary.repeat_metrics(predictions, data),
        "cv/anova.tsv": summary.compare_methods(predictions),
        "cv/confusion.tsv": summary.confusion_table(predictions, data),
        "cv/samples.tsv": summary.sample_table(predictions),
        "cv/batches.tsv": summary.batch_table(predictions, data, given.settings["seed"]),
        "cv/gain.tsv": summary.gain_table(predictions, data, given.settings["seed"]),
        "cv/sizes.tsv": _joined(given, "sizes", ["setting"]),
        "cv/chosen.tsv": genes,
        "cv/gene_stability.tsv": fold_shares(genes, ["gene"], folds),
        "cv/rule_stability.tsv": fold_shares(rules, ["class", "rule"], folds),
    }


@stage("cv/cohorts.tsv", needs=lambda study: ["cv/predictions.tsv"], settings=["seed"], matrices=0)
def compare_cohorts(given: "ResultFiles") -> Made:
    from rulomics.evaluate.across_cohorts import cohort_table

    return {"cv/cohorts.tsv": cohort_table(given["cv/predictions.tsv"], given.data, given.settings["seed"])}


def _shuffle_settings(study: Study, method: str, part: str) -> dict[str, Any]:
    split = {"shuffles": study["permutations"][method], "jobs": _shuffle_jobs(study, method)}
    return {"folds": study["cv"]["folds"], "seed": study["seed"], **split} | classifier_settings(
        study, method
    )


@stage(
    _PART % "shuffled",
    needs=_usable,
    settings=_shuffle_settings,
    log="shuffle_{method}.{part}",
    priority=2,  # the longest jobs; on first use, each also compiles its method's kernels for the others
    minutes=15,
)
def shuffle_labels(given: "ResultFiles", method: str, part: str) -> Made:
    evaluation = _evaluation(given, method)
    folds = _share(evaluation.shuffled_splits(given.settings["shuffles"]), given, part)
    accuracy = evaluation.shuffled_accuracy(make_classifier(given, method), folds)
    return {(_PART % "shuffled").format(method=method, part=part): accuracy}


@stage(
    "cv/permutation.tsv",
    needs=lambda study: ["cv/repeats.tsv", *_parts(study, _shuffle_jobs, "shuffled")],
    matrices=0,
)
def permutation_test(given: "ResultFiles") -> Made:
    from rulomics.evaluate.summary import permutation_table

    has_shuffles = any(file.endswith(".shuffled.tsv") for file in given)
    shuffled = _joined(given, "shuffled", ["repeat"]) if has_shuffles else given["cv/repeats.tsv"][:0]
    return {"cv/permutation.tsv": permutation_table(given["cv/repeats.tsv"], shuffled, given.data)}


def _loocv_settings(study: Study, part: str) -> dict[str, Any]:
    weka = study["weka"] if isinstance(weka_or_reason(study["weka"]), Weka) else None
    return {key: study[key] for key in ("loocv", "dqb", "seed")} | {"weka": weka}


@stage("dqb/parts/loocv.{part}.npz", needs=_usable, settings=_loocv_settings, log="loocv.{part}", minutes=120)
def loocv_part(given: "ResultFiles", part: str) -> Made:
    from rulomics.evaluate.dqb_loocv import as_arrays, loocv_runs

    settings, seed = given.settings, given.settings["seed"]
    own = {key: value for key, value in settings["loocv"].items() if key not in ("enabled", "jobs")}
    share = slice(int(part), None, settings["loocv"]["jobs"])
    weka = settings["weka"] and find_weka(**settings["weka"])
    found = loocv_runs(
        classifiers_data(given),
        make_estimator("dqb", settings["dqb"], seed),
        weka,
        **own,
        seed=seed,
        share=share,
    )
    return {f"dqb/parts/loocv.{part}.npz": as_arrays(found)}


@stage(
    "dqb/loocv.tsv",
    needs=lambda study: [f"dqb/parts/loocv.{part}.npz" for part in range(study["loocv"]["jobs"])],
    matrices=0.5,
)
def loocv(given: "ResultFiles") -> Made:
    from rulomics.evaluate.dqb_loocv import joined_runs, loocv_table

    runs = joined_runs(given[file] for file in given if file.endswith(".npz"))
    return {"dqb/loocv.tsv": loocv_table(given.data, runs)}
