"""Applying a saved model to new samples, each on its own."""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats
from rulomics.config import CONFIG, load_spec, local_files
from rulomics.data.build import name_genes
from rulomics.data.dataset import Dataset, origin_of
from rulomics.data.non_genes import set_aside_non_genes
from rulomics.data.scale import choose_scale, relative_to
from rulomics.data.strays import without_strays
from rulomics.data.validate import as_unlabelled
from rulomics.errors import InputError
from rulomics.identity import find_genes
from rulomics.names import folded
from rulomics.reading.geo import is_accession
from rulomics.reading.read import read_cohort, read_matrix
from rulomics.rules import sample_checks as checks
from rulomics.rules.calls import Caller, Options, Row
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.gene_matching import FileGenes, Matches
from rulomics.rules.new_scale import Scale
from rulomics.rules.sample_checks import OffScale
from rulomics.words import listed

_CODE = re.compile(r"\d+|yes|no|true|false|pos(itive)?|neg(ative)?", re.IGNORECASE)
_TOO_MANY_TO_TIE = 4  # samples whose measurements of a gene would not all be equal by chance


@dataclass(frozen=True, eq=False)
class Prediction:
    """`table` has a row per sample; `predicted` is blank where there is no call, and `qc` says why."""

    frozen: FrozenModel
    table: pd.DataFrame  #: sample, predicted, score (the case's), rules, qc; with more classes, their scores
    warnings: list[str]
    truth: list[str]  #: each sample's class, if the source gives one that the model knows; else blank
    notes: list[str] = field(default_factory=list)  #: what reading decided or dropped; what a score is worth

    def warn(self) -> None:
        """Issue the warnings as Python's, from the line that called a method of the model."""
        for warning in self.warnings:
            warnings.warn(warning, stacklevel=4)


def predict_source(
    model_path: str | Path,
    source: str | Path,
    *,
    mirror: str | Path | None = None,
    cache: str | Path | None = None,
    platform: str | None = None,
    **choices: Any,
) -> Prediction:
    """Classify the samples of a matrix file, a GEO accession or a data set's YAML.

    `choices` are the keywords of `FrozenModel.predict`.
    """
    frozen, options, name = FrozenModel.load(model_path), Options(**choices), str(source)
    spec = load_spec(source) if is_dataset(source) else {}
    transform, scale = _transform_for(frozen, options.transform or spec.get("transform"))
    genes = {*frozen.genes, *frozen.symbols} - {""}
    where: dict[str, Any] = {"mirror": mirror, "cache": cache}

    def read(offline: bool) -> tuple[Dataset, list[str]]:
        if spec:
            return read_cohort(spec | where | {"transform": transform, "offline": offline}, genes)
        # Reading needs to know only of Ct values, for `Undetermined`. Other transforms need the model's kind.
        as_ct = {"transform": "ct"} if transform == "ct" else {}
        matrix = read_matrix(source, platform=platform, genes=genes, offline=offline, **where, **as_ct)
        if transform not in ("auto", "ct"):
            matrix = choose_scale(replace(matrix, kind=frozen.kind), transform)
        return matrix, _find_classes(frozen, matrix)

    is_local = "matrix" in spec if spec else Path(source).exists() or not is_accession(name)
    data, classes = read(offline=is_local and "geo" not in spec)
    has_annotation = platform or "platform" in spec or "platform" in data.about
    if is_local and has_annotation and not _ids_suffice(frozen, data):
        data, classes = read(offline=False)
    if "kind" in spec or "type" in data.about:
        check_kind(frozen, spec.get("kind", data.kind), name)
    found = _predict(frozen, data, classes, name, scale, options)
    return replace(found, warnings=data.warnings + found.warnings, notes=data.notes + found.notes)


def predict_dataset(frozen: FrozenModel, data: Dataset, *, allow_unlike: bool = False) -> Prediction:
    """Classify the samples of a labelled data set. Its labels have no part in the predictions."""
    check_kind(frozen, data.kind, data.name)
    is_final = data.transform != "none" or data.settings.get("transform") == "none"
    scale = Scale.DECLARED if is_final else Scale.LOGS
    return _predict(frozen, data, data.classes.tolist(), data.name, scale, Options(allow_unlike=allow_unlike))


def predict_frame(frozen: FrozenModel, frame: pd.DataFrame, options: Options) -> pd.DataFrame:
    """`FrozenModel.predict`."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError("`predict` needs a DataFrame of samples × genes, whose columns are ids or symbols.")
    data = as_unlabelled(frame.rename(columns=str))
    if origin_of(frame) is None:  # as reading would, so that a summary is in no library size
        data = without_strays(
            set_aside_non_genes(data.take(), {*frozen.genes, *frozen.symbols}), each_alone=True
        )
    data = name_genes(data)
    transform, scale = _transform_for(frozen, options.transform)
    if data.transform != "none":  # a data set's own `X`, which reading has transformed
        scale = Scale.DECLARED
    elif transform != "auto":
        data = choose_scale(replace(data.take(), name="The frame", kind=frozen.kind), transform)
    found = _predict(frozen, data, [""] * len(frame), "The frame", scale, options)
    replace(found, warnings=data.warnings + found.warnings).warn()
    return found.table


def is_dataset(source: str | Path) -> bool:
    """Whether `source` is a YAML file, or the name of a shipped one."""
    shipped = not Path(source).is_file() and (CONFIG / "datasets" / f"{source}.yaml").is_file()
    return shipped or Path(source).suffix.lower() in (".yaml", ".yml")


def source_files(source: str | Path) -> list[Path]:
    """The local files behind a source of samples, which no output may replace."""
    spec = load_spec(source) if is_dataset(source) else {"file": source, "matrix": source}
    return [Path(spec["file"]), *local_files(spec)]


def check_kind(frozen: FrozenModel, kind: str, name: str) -> None:
    if kind != frozen.kind:
        raise InputError(f"{name} holds {kind} values, but the model learnt from {frozen.kind}.")


def kept_genes(frozen: FrozenModel, drop: Collection[str]) -> Bools:
    """Which of the model's genes the user has not named in `drop`."""
    kept, names = np.ones(len(frozen.genes), dtype=bool), [drop] if isinstance(drop, str) else list(drop)
    found = find_genes(names, frozen.genes, frozen.symbols, shared=True) if names else []
    for name, columns in zip(names, found, strict=True):
        if not columns:
            raise InputError(
                f"The model has no gene {name!r} to drop. It has {listed(frozen.gene_names, 40)}."
            )
        kept[columns] = False
    return kept


def check_genes(frozen: FrozenModel, matches: Matches, kept: Bools, said: list[str], name: str) -> None:
    """`said` are reading's warnings, which may tell why genes are missing."""
    if not checks.can_vote(frozen, kept, kept):
        raise InputError(
            "Without the dropped genes, the model has too few rules. Train it again without them."
        )
    if not checks.can_vote(frozen, matches.found & kept, kept):
        raise InputError(
            f"{name} has too few of the model's genes. {' '.join(matches.warnings + said)} If its ids are "
            "another platform's, give it symbols: a `symbol` column, or `--platform`. If that platform lacks "
            "these genes, train again with `genes.only` or `also_on`."
        )


def predictions_table(frozen: FrozenModel, samples: Collection[str], rows: list[Row]) -> pd.DataFrame:
    names = frozen.class_names
    scores = np.array([row.scores for row in rows]).reshape(len(rows), len(names))
    columns = {
        "sample": list(samples),
        "predicted": ["" if row.called is None else names[row.called] for row in rows],
        "score": scores[:, names.index(frozen.case)],
        "rules": [row.rules for row in rows],
    }
    if len(names) > 2:
        columns |= {f"score_{name}": scores[:, at] for at, name in enumerate(names)}
    return pd.DataFrame(columns | {"qc": [row.qc for row in rows]})


def _transform_for(frozen: FrozenModel, declared: str | None) -> tuple[str, Scale]:
    """What reading is to apply, and what is then known of the scale."""
    if declared and declared != "auto":
        return declared, Scale.DECLARED
    return ("ct", Scale.CT) if frozen.transform == "ct" else ("auto", Scale.UNKNOWN)


def _ids_suffice(frozen: FrozenModel, data: Dataset) -> bool:
    matches = FileGenes(data.genes, data.symbols).match_model(frozen)
    return bool(matches.found.all())


def _predict(
    frozen: FrozenModel, data: Dataset, classes: list[str], name: str, scale: Scale, options: Options
) -> Prediction:
    is_other_assay = (data.transform == "ct") != (frozen.transform == "ct")
    kept = kept_genes(frozen, options.drop)
    caller = Caller(frozen, FileGenes(data.genes, data.symbols), kept, scale, options, is_other_assay)
    check_genes(frozen, caller.matches, kept, data.warnings, name)
    rows = list(map(caller.row, _referenced(frozen, data, name)))
    remarks = _remarks(rows, list(data.samples))
    if all(isinstance(row.refusal, OffScale) for row in rows):
        raise InputError(f"{name} cannot be classified. {' '.join(remarks)}")
    if constant := constant_genes(frozen, np.array(list(map(caller.read, data.values)))):
        remarks.append(
            f"All samples have the same value for {listed(constant, 40)}. If that is because a gene was not "
            f"quantified, take its rule out with `--drop`."
        )
    truth = known_classes(frozen, classes)
    if unknown := sorted({label for label, known in zip(classes, truth, strict=True) if label and not known}):
        remarks.append(
            f"The model knows {listed(frozen.class_names)}, so samples of {listed(unknown)} are not scored. "
            "`classes` in a YAML file can rename them."
        )
    table = predictions_table(frozen, data.samples, rows)
    return Prediction(frozen, table, caller.matches.warnings + remarks, truth, _worth(frozen))


def _referenced(frozen: FrozenModel, data: Dataset, name: str) -> Floats:
    """The values, less the model's reference genes. A panel does without, as they cancel in its rules."""
    if frozen.is_relative or not frozen.reference_genes or data.reference_genes:
        return data.values
    return relative_to(replace(data.take(), name=name), frozen.reference_genes).values


def constant_genes(frozen: FrozenModel, genes: Floats) -> list[str]:
    """The names of the model's genes that have one value in all samples, if those are many."""
    is_constant = (genes == genes[0]).all(axis=0) & (
        len(np.unique(np.nan_to_num(genes), axis=0)) >= _TOO_MANY_TO_TIE
    )
    return list(compress(frozen.gene_names, is_constant))


def _remarks(rows: list[Row], samples: list[str]) -> list[str]:
    """A sentence for each reason in `qc`, with the samples that it concerns."""
    concerned = defaultdict(list)
    for row, sample in zip(rows, samples, strict=True):
        for remark in [f"no call, as {row.refusal}"] if row.refusal else row.doubts:
            concerned[remark].append(sample)
    return [
        f"In {len(names)} of {len(samples)} samples ({listed(names, 5)}): {remark}."
        for remark, names in concerned.items()
    ]


def _worth(frozen: FrozenModel) -> list[str]:
    """What the scores can be taken for, and what could not be checked."""
    if frozen.model.voting != "soft":
        notes = ["This model's scores rank the samples, but are not probabilities."]
    elif frozen.recalibrations:
        notes = [f"{frozen.recalibrations[-1]} The scores are as sure as in training, which may be too sure."]
    elif frozen.model.parameters.get("calibration") == "cohorts":
        notes = [
            "Scores are probabilities for equally common classes, calibrated on cohorts left out in turn."
        ]
    else:
        notes = [
            "Scores are probabilities for equally common classes in the training cohort. In another lab they "
            "are too sure, and the cut may be off: check it on known samples, or `rulomics recalibrate`."
        ]
    unchecked = "The model has no reference profile, so a sample of another tissue can get a call."
    return notes + [unchecked] * (frozen.profile is None)


def _find_classes(frozen: FrozenModel, matrix: Dataset) -> list[str]:
    """The field that mostly holds the model's class names. `1` or `yes` counts only in a class column."""
    are_codes = all(_CODE.fullmatch(name) for name in frozen.class_names)
    for name, cells in matrix.fields.items():
        is_classes = not are_codes or name == matrix.roles.class_from or folded(name) in ("class", "label")
        if is_classes and 2 * known_classes(frozen, cells).count("") < len(cells):
            return cells
    return [""] * len(matrix.samples)


def known_classes(frozen: FrozenModel, texts: list[str]) -> list[str]:
    """Each text as the model spells it, or blank."""
    spelling = {folded(name): name for name in frozen.class_names}
    return [text if text in frozen.class_names else spelling.get(folded(text), "") for text in texts]
