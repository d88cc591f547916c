"""Scoring saved models, and their rivals, on the samples of other cohorts that they have not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats, Texts
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.evaluate.metrics import (
    BOUNDS,
    METRICS,
    Predictions,
    measure_with_intervals,
)
from rulomics.methods import CLINICAL, SIGNATURE, title
from rulomics.names import ACCESSION, find_name
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.predict import Prediction, predict_dataset
from rulomics.stats.blocks import centred, ratio
from rulomics.words import listed

if TYPE_CHECKING:  # `rulomics predict` scores here too, and is spared scikit-learn
    from rulomics.evaluate.cross_validation import Classifier

_PREDICTION_COLUMNS = ["cohort", "method", "sample", "truth", "in_training", "predicted", "score", "rules"]
_SUMMARY_COLUMNS = ["cohort", "method", "samples", "no_call", *METRICS, *BOUNDS]


class Validation(NamedTuple):
    """The tables of `validation/`, and sentences for the report."""

    predictions: pd.DataFrame
    summary: pd.DataFrame
    notes: list[str]


def validate(
    models: Sequence[FrozenModel],
    training: Dataset,
    cohorts: Sequence[Dataset],
    seed: int = 0,
    rivals: Sequence["Classifier"] = (),
    usable: Dataset | None = None,
) -> Validation:
    """Apply each model, and each rival as it learns from all of `training`, to each cohort.

    Samples that are also in `training` are predicted but not scored. `usable` is `training` on the genes
    that rivals other than signatures may use.
    """
    tables, rows, notes = [], [], []
    for cohort in cohorts:
        _check_cohort(training, cohort)
        shared = shared_samples(training, cohort)
        if shared.any():
            notes.append(
                f"{cohort.name}: {shared.sum()} of {len(shared)} samples are also in {training.name}, or "
                f"share a patient with one that is, and are not scored: {listed(cohort.samples[shared])}."
            )
        for frozen in models:
            where = f"{title(frozen.method)} on {cohort.name}"
            try:
                # To name a cohort is to say that it holds the same tissue.
                prediction = predict_dataset(frozen, cohort, allow_unlike=True)
            except InputError as error:  # one method's genes may be missing where another's are not
                notes.append(f"{where}: {error}")
                continue
            notes += [f"{where}: {warning}" for warning in prediction.warnings]
            names = {"cohort": cohort.name, "method": frozen.method}
            tables.append(prediction.table.assign(**names, truth=cohort.classes, in_training=shared))
            rows.append(names | score(prediction, ~shared, cohort.groups, seed))
        signatures = [rival for rival in rivals if rival.name.startswith(SIGNATURE)]
        learners = [rival for rival in rivals if not rival.name.startswith(SIGNATURE)]
        for method, table in chain(
            _rival_predictions(learners, usable or training, cohort, notes),
            _rival_predictions(signatures, training, cohort, notes),
        ):
            names = {"cohort": cohort.name, "method": method}
            tables.append(table.assign(**names, in_training=shared))
            rows.append(
                names | _scored(table, training.class_names, training.case, ~shared, cohort.groups, seed)
            )
    predictions = pd.concat(tables) if tables else pd.DataFrame()
    columns = list(dict.fromkeys([*_PREDICTION_COLUMNS, *predictions.columns]))
    return Validation(
        predictions.reindex(columns=columns), pd.DataFrame(rows, columns=_SUMMARY_COLUMNS), notes
    )


def score(
    prediction: Prediction, among: Bools | bool = True, groups: Texts | None = None, seed: int = 0
) -> dict[str, float]:
    """`samples`, the number with both a class and a prediction, and their metrics with 95% intervals."""
    table = prediction.table.assign(truth=prediction.truth)
    return _scored(table, prediction.frozen.class_names, prediction.frozen.case, among, groups, seed)


def _scored(
    table: pd.DataFrame, classes: list[str], case: str, among: Bools | bool, groups: Texts | None, seed: int
) -> dict[str, float]:
    known = (table["truth"] != "").to_numpy() & among
    used = known & (table["predicted"] != "").to_numpy()
    counts = {"samples": int(used.sum()), "no_call": int((known & ~used).sum())}
    if not used.any():
        return dict(counts)
    predictions = Predictions.of(table[used], classes, case)
    patients = None if groups is None else np.unique(groups[used], return_inverse=True)[1]
    return {**counts, **measure_with_intervals(predictions, patients, seed)}


def score_sentence(prediction: Prediction) -> str:
    """How the model did on the samples of known class; empty if there are none."""
    scored = score(prediction)
    if not scored["samples"]:
        return ""

    def with_interval(name: str) -> str:
        low, high = scored[f"{name}_low"], scored[f"{name}_high"]
        return f"{scored[name]:.1%} (95% interval {low:.1%} to {high:.1%})"

    if len(classes := set(prediction.truth) - {""}) == 1:
        return f"On {scored['samples']} samples, all {classes.pop()}: accuracy {with_interval('accuracy')}."
    return (
        f"On {scored['samples']} samples of known class: balanced accuracy "
        f"{with_interval('balanced_accuracy')}, accuracy {scored['accuracy']:.1%}."
    )


def _rival_predictions(
    rivals: Sequence["Classifier"], training: Dataset, cohort: Dataset, notes: list[str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each method's name and predictions. Why a rival has none is added to `notes`."""
    if not rivals:
        return
    from rulomics.evaluate.cross_validation import predictions_table
    from rulomics.evaluate.folds import Fold

    both, size = _side_by_side(training, cohort), len(training.samples)
    if not len(both.genes):
        notes.append(f"{cohort.name} shares no gene with {training.name}, so no rival was scored on it.")
        return
    runs = {"nested": [Fold(1, 1, np.arange(size), np.arange(size, len(both.samples)), both.labels)]}
    absent = [repr(name) for name in training.roles.covariates if not find_name(name, cohort.sheet)]
    for rival in rivals:
        try:
            if absent and rival.name in CLINICAL:
                raise InputError(f"its samples have no {listed(absent)}.")
            for protocol, method, found in rival.outcomes(both, runs):
                table = predictions_table(found, both, method, protocol).assign(sample=cohort.samples)
                yield method, table.drop(columns=["protocol", "repeat", "fold"])
        except InputError as error:
            notes.append(f"{title(rival.name)} on {cohort.name}: {error}")


def _side_by_side(training: Dataset, cohort: Dataset) -> Dataset:
    """The training samples and then the cohort's, on the training genes that the cohort measures.

    Genes are matched by id unless their symbols differ, and then by symbol, at the highest probe.
    """
    by_id = cohort.gene_table.index.get_indexer(training.genes)
    theirs = cohort.symbols[by_id]
    has_id = (by_id >= 0) & ((training.symbols == theirs) | (training.symbols == "") | (theirs == ""))
    named = cohort.symbols != ""
    highest = pd.DataFrame(cohort.values[:, named].T).groupby(cohort.symbols[named]).max()
    by_symbol = len(cohort.genes) + highest.index.get_indexer(training.symbols)
    kept = has_id | (by_symbol >= len(cohort.genes))
    new = np.hstack([cohort.values, highest.to_numpy().T])[:, np.where(has_id, by_id, by_symbol)[kept]]
    # Any training sample lends the cohort's its patient and cohort, which only training reads.
    sheet = training.sheet.iloc[np.zeros(len(new), np.intp)].copy()
    sheet[training.roles.class_from] = cohort.classes
    for name in training.roles.covariates:
        if found := find_name(name, cohort.sheet):
            is_number = pd.api.types.is_numeric_dtype(training.sheet[name])
            sheet[name] = (
                pd.to_numeric(cohort.fields[found], errors="coerce") if is_number else cohort.fields[found]
            )
    return replace(
        training.take([0], kept),
        values=np.vstack([training.values[:, kept], new]),
        sheet=pd.concat([training.sheet, sheet], ignore_index=True),
        library_sizes=None,
    )


def _check_cohort(training: Dataset, cohort: Dataset) -> None:
    if unknown := sorted(set(cohort.class_names) - set(training.class_names)):
        raise InputError(
            f"{training.name} cannot be validated on {cohort.name}: its classes are "
            f"{listed(map(repr, training.class_names))}, which leaves {listed(map(repr, unknown))} without a "
            f"match. Rename or leave out classes with `classes` in the YAML file of {cohort.name}."
        )
    if cohort.kind != training.kind:
        raise InputError(
            f"{training.name} holds {training.kind} values and cannot be validated on {cohort.name}, which "
            f"holds {cohort.kind}. Take it out of `validate_on`."
        )


_FEWEST_GENES, _MOST_GENES = 20, 3000
_CLOSER = 6  # a copy, even reprocessed, is this many times closer to a sample than its nearest neighbour


def shared_samples(training: Dataset, cohort: Dataset) -> Bools:
    """The cohort's samples that are training samples, by accession or values, or share their patient."""
    trained_on = set(filter(ACCESSION.fullmatch, training.samples))
    shared = np.array([name in trained_on for name in cohort.samples])
    _, own, other = np.intersect1d(training.genes, cohort.genes, return_indices=True)
    if len(own) >= _FEWEST_GENES:
        step = -(-len(own) // _MOST_GENES)
        shared |= _are_copies(training.values[:, own[::step]], cohort.values[:, other[::step]])
    return shared if cohort.groups is None else np.isin(cohort.groups, cohort.groups[shared])


def _are_copies(training: Floats, cohort: Floats) -> Bools:
    """Correlate what sets each sample apart from the average one, since all arrays look much alike.

    The cohort's own average serves if it was processed differently, and the training one if it is small.
    """
    _, average, known = centred(_standardised(training))
    known, new = _standardised(known), _standardised(cohort)
    among = known @ known.T - 2 * np.eye(len(known))
    reach = (1 - among.max(axis=1)) / _CLOSER + 1e-9
    distances = np.minimum(*(1 - _standardised(part) @ known.T for part in (new - average, centred(new)[2])))
    return (distances < reach).any(axis=1)


def _standardised(values: Floats) -> Floats:
    """Rows of mean 0 and length 1, with 0 where a value is missing."""
    deviations = centred(values.T)[2].T
    return np.nan_to_num(ratio(deviations, np.linalg.norm(deviations, axis=1, keepdims=True)))
