"""Moving a model's cuts to another lab or assay, from a few of its samples of known class.

Each gene has an offset of its own on each platform, so each cut is moved on its own. Some platforms also
compress all differences, so one factor stretches them. The genes, the weights and the threshold stay.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.rules.calls import Row
from rulomics.rules.frozen import FrozenModel, Recalibration, described
from rulomics.rules.gene_matching import FileGenes
from rulomics.rules.model import RuleModel
from rulomics.rules.predict import (
    Prediction,
    check_genes,
    check_kind,
    constant_genes,
    kept_genes,
    known_classes,
    predictions_table,
)
from rulomics.rules.reference import Anchors, Excerpt, Profile, class_means
from rulomics.rules.sample_checks import rule_weights
from rulomics.words import listed

_BACKWARDS = 0.5  # below this share of the accuracy of guessing, the rules run the wrong way


def recalibrate(
    frozen: FrozenModel, known: Dataset, drop: Collection[str] = ()
) -> tuple[FrozenModel, Prediction]:
    """The moved model, and each of the `known` samples as called by cuts from the other patients."""
    check_kind(frozen, known.kind, known.name)
    if not len(frozen.model):
        raise InputError("The model has no rules, so it has no cuts to move.")
    labels, patients = _labels(frozen, known)
    matches, kept = FileGenes(known.genes, known.symbols).match_model(frozen), kept_genes(frozen, drop)
    check_genes(frozen, matches, kept, known.warnings, known.name)
    values = np.array(list(map(matches.read, known.values)))
    constant = np.isin(frozen.gene_names, constant_genes(frozen, values))
    usable = kept & ~constant & ~np.isnan(class_means(values, labels)).any(axis=0)
    check_genes(
        frozen, replace(matches, columns=[[0] * int(use) for use in usable]), kept, known.warnings, known.name
    )
    dropped = list(compress(frozen.gene_names, ~usable))
    if dropped:
        frozen, columns = _without(frozen, usable, known.name)
        values = values[:, columns]

    scores = np.empty((len(labels), len(frozen.class_names)))
    for patient in np.unique(patients):
        others = patients != patient
        model = _moved(frozen, values[others], labels[others])[0]
        scores[~others] = [model.scores(sample[None])[0] for sample in values[~others]]
    calls = frozen.model.calls(scores)
    model, scale = _moved(frozen, values, labels)
    record = Recalibration(
        dataset=known.name,
        samples=dict(zip(frozen.class_names, np.bincount(labels).tolist(), strict=True)),
        right={name: int(np.sum(calls[labels == at] == at)) for at, name in enumerate(frozen.class_names)},
        dropped=dropped,
        scale=float(f"{scale:.3g}"),
        sources=known.sources,
    )
    _check_direction(known, labels, scores)
    moved = replace(
        frozen,
        model=model,
        profile=Profile.of(Excerpt.of(known)),
        recalibrations=[*frozen.recalibrations, record],
        **described(model, values, labels, known),
    )
    table = predictions_table(
        moved, known.samples, [Row(*row) for row in zip(scores, calls.tolist(), strict=True)]
    )
    warnings = [f"{known.name} does not measure {listed(dropped, 40)}, so their rules were removed."] * bool(
        dropped
    )
    truth = [frozen.class_names[label] for label in labels]
    return moved, Prediction(moved, table, known.warnings + warnings, truth, known.notes)


def _labels(frozen: FrozenModel, known: Dataset) -> tuple[Ints, Ints]:
    """Each sample's class as the model counts them, and its patient."""
    given = [str(name) for name in known.classes]
    names = known_classes(frozen, given)
    if unknown := sorted({text for text, name in zip(given, names, strict=True) if not name}):
        raise InputError(
            f"The model knows {listed(frozen.class_names)}, but {known.name} has {listed(unknown)}. Rename "
            "classes, or leave them out, with `classes`."
        )
    labels = np.array([frozen.class_names.index(name) for name in names])
    patients = np.arange(len(labels)) if known.patients is None else known.patients
    if few := [name for at, name in enumerate(frozen.class_names) if len(set(patients[labels == at])) < 2]:
        raise InputError(
            f"{known.name} has fewer than two patients of {listed(few)}. Recalibrating needs two of each "
            "class, and does well from four."
        )
    return labels, patients


def _without(frozen: FrozenModel, usable: Bools, name: str) -> tuple[FrozenModel, Ints]:
    """A panel without the rules that read other genes than the `usable`, and the positions of those left."""
    model = frozen.model
    if model.voting != "soft":
        raise InputError(
            f"{name} does not measure {listed(compress(frozen.gene_names, ~usable), 40)}. Only a panel can "
            "be recalibrated without some of its genes."
        )
    rules = np.flatnonzero(rule_weights(frozen, usable))
    fewer = replace(
        model, members=model.members[rules], labels=model.labels[rules], weights=model.weights[rules]
    )
    model, columns = fewer.compacted()
    used = np.unique(fewer.members.indices)
    anchors = Anchors(frozen.anchors.centre[used], frozen.anchors.spread[used])
    genes, symbols = frozen.genes[columns], frozen.symbols[columns]
    return replace(frozen, model=model, anchors=anchors, genes=genes, symbols=symbols), columns


def _moved(frozen: FrozenModel, values: Floats, labels: Ints) -> tuple[RuleModel, float]:
    """The rules with their cuts moved to these samples, and the factor by which they were stretched."""
    model, table = frozen.model, frozen.model.conditions
    old, new = frozen.anchors, Anchors.of(table.quantities(values), labels)
    is_known = (old.spread > 0) & (new.spread > 0)
    scale = float(np.median(new.spread[is_known] / old.spread[is_known])) if is_known.any() else 1.0
    # Without a centre, as where a class has no value, a cut is moved as if it were the centre, or stays.
    cuts = np.where(np.isfinite(table.low), table.low, table.high)
    before = np.where(np.isnan(old.centre), cuts, old.centre)
    after = np.where(np.isnan(new.centre), before, new.centre)
    low, high = (after + scale * (bound - before) for bound in (table.low, table.high))
    unit = scale * table.unit
    if model.voting == "soft":  # so that the numbers that people read are those that are used
        unit = np.array([float(f"{size:.3g}") for size in unit])
        low = np.array(
            [round(cut, 2 - int(np.floor(np.log10(size)))) for cut, size in zip(low, unit, strict=True)]
        )
    return replace(model, conditions=replace(table, low=low, high=high, unit=unit)), scale


def _check_direction(known: Dataset, labels: Ints, scores: Floats) -> None:
    hits = class_means(scores.argmax(axis=1) == labels, labels)
    if hits.mean() < _BACKWARDS / len(hits):
        raise InputError(
            f"The rules run backwards on {known.name}: its cross-validated balanced accuracy is "
            f"{hits.mean():.0%}. If its values are Ct values, set `transform: ct`. Otherwise check its "
            "classes, and which dye is over which."
        )
