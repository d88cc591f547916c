"""The stages that learn each method's rules on all samples, and try them on other cohorts."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rulomics.methods import make_estimator
from rulomics.stages.classifiers import classifier_settings, classifiers_data, make_classifier
from rulomics.stages.stage import Made, stage, tables_and_notes, within
from rulomics.stages.study import Study

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles

FITTED = ("rules.tsv", "model.json", "notes.txt")
VALIDATION = within("validation", "predictions.tsv", "summary.tsv", "notes.txt")


def _fit_settings(study: Study, learner: str) -> dict[str, Any]:
    zone = study["no_call_below"] if learner == "panel" else None  # only its scores are probabilities
    return {"own": study.get(learner, {}), "seed": study["seed"], "no_call_below": zone}


@stage(
    *within("{learner}", *FITTED),
    settings=_fit_settings,
    needs=lambda study, learner: study.usable_genes(),
    log="fit_{learner}",
)
def fit(given: "ResultFiles", learner: str) -> Made:
    from rulomics.evaluate.cross_validation import taken_roles
    from rulomics.rules.estimator import rules_table
    from rulomics.rules.frozen import FrozenModel

    data, estimator = given.data, make_estimator(learner, given.settings["own"], given.settings["seed"])
    usable = classifiers_data(given)
    estimator.fit(usable.X, usable.y, **taken_roles(estimator, groups=data.groups, cohorts=data.cohorts))
    # New samples are held against whole training samples, so the model counts among all the genes.
    estimator.columns_ = data.gene_table.index.get_indexer(usable.genes[estimator.columns_])
    made = tables_and_notes(
        learner, {"rules": rules_table(estimator, data)}, getattr(estimator, "notes_", [])
    )
    frozen = replace(FrozenModel.of(estimator, data, learner), no_call_below=given.settings["no_call_below"])
    return made | {f"{learner}/model.json": frozen.to_json()}


def _validation_settings(study: Study) -> dict[str, Any]:
    rivals = [method for method in study["classifiers"] if method not in study["learners"]]
    return {
        "seed": study["seed"],
        "rivals": {method: classifier_settings(study, method) for method in rivals},
    }


@stage(
    *VALIDATION,
    needs=lambda study: [*study.models(), *study.linked("validate_on"), *study.usable_genes()],
    settings=_validation_settings,
)
def validate(given: "ResultFiles") -> Made:
    from rulomics.evaluate.validation import validate
    from rulomics.result_files import ResultFiles

    models = [given[file] for file in given if file.endswith("/model.json")]
    cohorts = [given[file] for file in given if file.endswith("/data")]
    seed, settings = given.settings["seed"], given.settings["rivals"]
    rivals = [make_classifier(ResultFiles({}, own | {"seed": seed}), name) for name, own in settings.items()]
    found = validate(models, given.data, cohorts, seed, rivals, classifiers_data(given))
    return tables_and_notes(
        "validation", {"predictions": found.predictions, "summary": found.summary}, found.notes
    )
