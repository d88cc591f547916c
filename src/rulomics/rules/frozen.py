"""A fitted model with all that prediction needs, and its file, `model.json`."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from rulomics import __version__
from rulomics.arrays import Floats, Texts
from rulomics.data.dataset import Dataset
from rulomics.data.scale import TRANSFORMS, detect_transform
from rulomics.errors import InputError
from rulomics.rules.conditions import NO_GENE, Conditions
from rulomics.rules.model import VOTING, RuleModel, membership
from rulomics.rules.text import Rule, display_names, named_rules, rules_text
from rulomics.words import joined

FORMAT = "rulomics model"
FORMAT_VERSION = 1
_PLAIN_FIELDS = ("method", "dataset", "kind", "transform", "class_names", "case", "versions")
_REMEDY = "Give the model.json that a run wrote to results/<dataset>/<method>/."
_LIBRARIES = ("numpy", "scipy", "scikit-learn")
# What a condition means where its record leaves a key out.
_UNSAID = {"gene": None, "minus": NO_GENE, "low": -np.inf, "high": np.inf, "strict": False, "unit": 1.0}

Record = dict[str, Any]


@dataclass(frozen=True, eq=False)
class GeneStatistics:
    """Of each of the model's genes, over the training samples."""

    mean: Floats
    deviation: Floats
    minimum: Floats
    maximum: Floats

    @classmethod
    def of(cls, values: Floats) -> "GeneStatistics":
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a gene without values
            return cls(
                *(measure(values, axis=0) for measure in (np.nanmean, np.nanstd, np.nanmin, np.nanmax))
            )


@dataclass(frozen=True)
class SampleStatistics:
    """Of the training samples, each over all its genes. A list holds the least, median and greatest."""

    genes: int
    logged: bool  #: False if the model was made to learn from intensities or beta values as they were
    mean: list[float]
    deviation: list[float]
    minimum: list[float]
    maximum: list[float]

    @classmethod
    def of(cls, values: Floats, kind: str, transform: str) -> "SampleStatistics":
        known = (sample[~np.isnan(sample)] for sample in values)
        measured = [
            (sample.mean(), sample.std(), sample.min(), sample.max()) for sample in known if len(sample)
        ] or [(0, 0, 0, 0)]
        logged = transform != "none" or _are_logs(values, kind)
        return cls(values.shape[1], logged, *np.quantile(measured, [0, 0.5, 1], axis=0).T.tolist())

    def __post_init__(self) -> None:
        if np.array([self.mean, self.deviation, self.minimum, self.maximum], float).shape != (4, 3):
            raise ValueError("each statistic of its training samples needs three numbers")

    def is_whole(self, count: int) -> bool:
        """Whether a new sample with `count` values is measured widely enough to compare with these."""
        return count >= min(1000, 0.9 * self.genes)


def _are_logs(values: Floats, kind: str) -> bool:
    try:
        return detect_transform(values, kind, array=True) == "none"
    except InputError:  # methylation that is on no known scale
        return False


@dataclass(frozen=True, eq=False)
class FrozenModel:
    """Rules with the names of their genes and classes, and the scale on which they were learnt."""

    model: RuleModel
    method: str
    dataset: str
    genes: Texts  #: the ids of the columns that `model` reads
    symbols: Texts
    class_names: list[str]
    case: str
    kind: str
    transform: str  #: what was done to the training file's values
    gene_statistics: GeneStatistics
    sample_statistics: SampleStatistics
    versions: dict[str, str]

    @classmethod
    def of(cls, estimator: Any, data: Dataset, method: str) -> "FrozenModel":
        """Freeze a `RuleClassifier` that was fitted on `data`."""
        values, genes = data.values, [str(gene) for gene in data.genes[estimator.columns_]]
        classes = [str(name) for name in estimator.classes_]
        kind, transform = data.kind, data.transform
        return cls(
            model=estimator.model_,
            method=method,
            dataset=data.name,
            genes=np.array(genes, dtype=object),
            symbols=data.symbols[estimator.columns_],
            class_names=classes,
            case=data.case if data.case in classes else classes[-1],
            kind=kind,
            transform=transform,
            gene_statistics=GeneStatistics.of(values[:, estimator.columns_]),
            sample_statistics=SampleStatistics.of(values, kind, transform),
            versions={"rulomics": __version__} | {name: version(name) for name in _LIBRARIES},
        )

    @property
    def is_relative(self) -> bool:
        """Whether every condition is on a difference, so that a sample's overall intensity is no matter."""
        return bool((self.model.conditions.minus != NO_GENE).all())

    @property
    def gene_names(self) -> list[str]:
        return display_names(self.genes, self.symbols)

    @property
    def rules(self) -> list[Rule]:
        return named_rules(self.model, self.gene_names, self.class_names)

    def __str__(self) -> str:
        return rules_text(f"{self.method} for {joined(self.class_names)}", self.rules)

    __repr__ = __str__

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Classify new samples.

        Parameters
        ----------
        frame : DataFrame
            Samples × genes, whose columns are ids or symbols.

        Returns
        -------
        DataFrame
            The table of `rulomics predict`. The command's warnings are Python warnings here.
        """
        from rulomics.rules.predict import predict_frame  # which builds on this module

        return predict_frame(self, frame)

    def save(self, path: str | Path) -> None:
        """Write `model.json`, which `load_model` and `rulomics predict` read."""
        Path(path).write_text(self.to_json(), encoding="utf-8")

    def to_json(self) -> str:
        """The text of `model.json`."""
        genes: Record = {"id": self.genes, "symbol": self.symbols}
        genes |= {name: _numbers(column) for name, column in asdict(self.gene_statistics).items()}
        document = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "samples": asdict(self.sample_statistics),
            "genes": [dict(zip(genes, gene, strict=True)) for gene in zip(*genes.values(), strict=True)],
            **_model_records(self.model, self.rules),
        }
        return _json_text(document)

    @classmethod
    def load(cls, path: str | Path) -> "FrozenModel":
        """Read `model.json`, or raise `InputError` saying why it cannot be used."""
        try:
            return cls.from_json(Path(path).read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. {_REMEDY}") from error

    @classmethod
    def from_json(cls, text: str | bytes, name: str = "The model") -> "FrozenModel":
        """The inverse of `to_json`. Errors call the text by `name`."""
        document = _parse(text, name)
        try:
            return cls._from_document(document)
        except (LookupError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{name} is damaged: {cause}. Restore it, or fit the model again.") from error

    @classmethod
    def _from_document(cls, document: Record) -> "FrozenModel":
        genes = document["genes"]
        statistics = [[gene[item.name] for gene in genes] for item in fields(GeneStatistics)]
        frozen = cls(
            model=_model_from_records(document, len(genes), document["class_names"]),
            genes=np.array([str(gene["id"]) for gene in genes], dtype=object),
            symbols=np.array([str(gene["symbol"]) for gene in genes], dtype=object),
            gene_statistics=GeneStatistics(*np.array(statistics, dtype=np.float64)),
            sample_statistics=SampleStatistics(**document["samples"]),
            **{name: document[name] for name in _PLAIN_FIELDS},
        )
        if frozen.case not in frozen.class_names:
            raise ValueError(f"its case, {frozen.case!r}, is not one of its classes")
        if frozen.transform not in TRANSFORMS:
            raise ValueError(f"its transform, {frozen.transform!r}, is unknown")
        if not np.isfinite(frozen.model.scores(frozen.gene_statistics.mean[None])).all():
            raise ValueError("it gives the average training sample no score")
        return frozen


def load_model(path: str | Path) -> FrozenModel:
    """Open a saved model.

    Parameters
    ----------
    path : str or Path
        A `model.json` that a run, or a model's `save`, wrote.

    Returns
    -------
    FrozenModel
        It prints its rules, and has `predict` and `save`.
    """
    return FrozenModel.load(path)


def _parse(text: str | bytes, name: str) -> Record:
    try:
        document = json.loads(text)
    except ValueError as error:
        raise InputError(f"{name} is not complete JSON: {error}. {_REMEDY}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{name} is not a rulomics model. {_REMEDY}")
    if document.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{name} has format_version {document.get('format_version')!r}, and rulomics {__version__} "
            f"reads {FORMAT_VERSION}. Upgrade rulomics."
        )
    return document


def _numbers(values: Floats) -> list[float | None]:
    """JSON has no NaN, so a missing number is null."""
    return [None if np.isnan(value) else value for value in values.tolist()]


def _json_text(document: Record) -> str:
    """Strict JSON with a line for each key, and for each record of a list."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    def lines(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(f"    {line(record)}" for record in value) + "\n  ]"
        return line(value)

    return "{\n" + ",\n".join(f"  {line(key)}: {lines(value)}" for key, value in document.items()) + "\n}\n"


def _model_records(model: RuleModel, rules: Sequence[Rule]) -> Record:
    """The keys of `model.json` that hold `model`, whose rules in words are `rules`."""
    columns = [getattr(model.conditions, key).tolist() for key in _UNSAID]
    return {
        "voting": model.voting,
        "parameters": model.parameters,
        "priors": model.priors.tolist(),
        "rules": [
            {"text": str(rule), "class": rule.label, "weight": rule.weight}
            | ({} if model.short is None else {"short": _row(model.short, at)})
            | {"conditions": _row(model.members, at)}
            for at, rule in enumerate(rules)
        ],
        "conditions": [
            {key: value for key, value in zip(_UNSAID, row, strict=True) if value != _UNSAID[key]}
            for row in zip(*columns, strict=True)
        ],
    }


def _model_from_records(document: Mapping[str, Any], genes: int, classes: list[str]) -> RuleModel:
    """The inverse of `_model_records`. Records that contradict each other raise `ValueError`."""
    rules = document["rules"]
    conditions = _conditions(document["conditions"], genes)
    model = RuleModel(
        conditions=conditions,
        members=_members(rules, "conditions", len(conditions)),
        labels=np.array([classes.index(rule["class"]) for rule in rules], dtype=np.intp),
        weights=np.array([float(rule["weight"]) for rule in rules]),
        priors=np.array([float(prior) for prior in document["priors"]]),
        voting=document["voting"],
        parameters=dict(document["parameters"]),
        short=_members(rules, "short", len(conditions)) if rules and "short" in rules[0] else None,
    )
    _require(model.voting in VOTING, f"its voting, {model.voting!r}, is unknown")
    _require(len(model.priors) == len(classes), "it needs one prior for each class")
    return model


def _row(members: csr_array, rule: int) -> list[int]:
    return members.indices[members.indptr[rule] : members.indptr[rule + 1]].tolist()


def _conditions(records: list[Record], genes: int) -> Conditions:
    columns: Record = {key: [(_UNSAID | record)[key] for record in records] for key in _UNSAID}
    table = Conditions.of(**columns)
    known = (table.gene >= 0) & (table.gene < genes) & (table.minus >= NO_GENE) & (table.minus < genes)
    _require(known.all(), "a condition names a gene that is not listed")
    _require(((table.low <= table.high) & (table.unit > 0)).all(), "a condition has impossible bounds")
    return table


def _members(rules: list[Record], key: str, conditions: int) -> csr_array:
    members = membership([rule[key] for rule in rules], conditions)
    known = (members.indices >= 0) & (members.indices < conditions)
    _require(known.all(), "a rule names a condition that is not listed")
    _require(np.diff(members.indptr).all(), "a rule has no conditions")
    return members


def _require(holds: bool | np.bool_, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
