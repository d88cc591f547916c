"""The stages that learn each method's rules on all samples, and try them on other cohorts."""

from typing import TYPE_CHECKING

from rulomics.methods import make_estimator
from rulomics.stages.stage import Made, stage, tables_and_notes, within

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles

FITTED = ("rules.tsv", "model.json", "notes.txt")
VALIDATION = within("validation", "predictions.tsv", "summary.tsv", "notes.txt")


@stage(
    *within("{learner}", *FITTED),
    settings=lambda study, learner: {"own": study.get(learner, {}), "seed": study["seed"]},
    log="fit_{learner}",
)
def fit(given: "ResultFiles", learner: str) -> Made:
    from rulomics.rules.estimator import rules_table
    from rulomics.rules.frozen import FrozenModel

    data, estimator = given.data, make_estimator(learner, given.settings["own"], given.settings["seed"])
    estimator.fit(data.X, data.y, groups=data.groups)
    made = tables_and_notes(
        learner, {"rules": rules_table(estimator, data)}, getattr(estimator, "notes_", [])
    )
    return made | {f"{learner}/model.json": FrozenModel.of(estimator, data, learner).to_json()}


@stage(*VALIDATION, needs=lambda study: [*study.models(), *study.linked("validate_on")], settings=["seed"])
def validate(given: "ResultFiles") -> Made:
    from rulomics.evaluate.validation import validate

    models = [given[file] for file in given if file.endswith("/model.json")]
    cohorts = [given[file] for file in given if file.endswith("/data")]
    found = validate(models, given.data, cohorts, given.settings["seed"])
    return tables_and_notes(
        "validation", {"predictions": found.predictions, "summary": found.summary}, found.notes
    )
