"""A fitted model with all that prediction needs, and its file, `model.json`."""

import json
import warnings
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from rulomics import __version__
from rulomics.arrays import Floats, Texts
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.rules.model import RuleModel
from rulomics.rules.records import json_text, model_from_records, model_records, numbers
from rulomics.rules.text import Rule, display_names, named_rules

FORMAT = "rulomics model"
FORMAT_VERSION = 1
_PLAIN_FIELDS = ("method", "dataset", "kind", "transform", "class_names", "case", "versions")
_LIBRARIES = ("numpy", "scipy", "scikit-learn")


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
    means: Floats  #: per gene, over the training samples
    deviations: Floats  #: per gene, the standard deviation over the training samples
    versions: dict[str, str]
    format_version: int = FORMAT_VERSION

    @classmethod
    def of(cls, estimator: Any, data: Dataset, method: str) -> "FrozenModel":
        """Freeze a `RuleClassifier` that was fitted on `data`."""
        columns = estimator.columns_
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a gene without values
            means = np.nanmean(data.values[:, columns], axis=0)
            deviations = np.nanstd(data.values[:, columns], axis=0)
        return cls(
            model=estimator.model_,
            method=method,
            dataset=data.name,
            genes=data.genes[columns],
            symbols=data.symbols[columns],
            class_names=data.class_names,
            case=data.case,
            kind=data.kind,
            transform=data.transform,
            means=means,
            deviations=deviations,
            versions={"rulomics": __version__} | {name: version(name) for name in _LIBRARIES},
        )

    @property
    def gene_names(self) -> list[str]:
        return display_names(self.genes, self.symbols)

    @property
    def rules(self) -> list[Rule]:
        return named_rules(self.model, self.gene_names, self.class_names)

    def save(self, path: str | Path) -> None:
        genes = zip(self.genes, self.symbols, numbers(self.means), numbers(self.deviations), strict=True)
        document = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "genes": [dict(zip(("id", "symbol", "mean", "deviation"), gene, strict=True)) for gene in genes],
            **model_records(self.model, self.rules),
        }
        Path(path).write_text(json_text(document), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> "FrozenModel":
        """Read `model.json`, or raise `InputError` saying why it cannot be used."""
        document = _read_document(Path(path))
        try:
            return cls._from_document(document)
        except (LookupError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path} is damaged: {cause}. Restore it, or fit the model again.") from error

    @classmethod
    def _from_document(cls, document: dict[str, Any]) -> "FrozenModel":
        genes = document["genes"]
        frozen = cls(
            model=model_from_records(document, len(genes), document["class_names"]),
            genes=np.array([str(gene["id"]) for gene in genes], dtype=object),
            symbols=np.array([str(gene["symbol"]) for gene in genes], dtype=object),
            means=np.array([gene["mean"] for gene in genes], dtype=np.float64),
            deviations=np.array([gene["deviation"] for gene in genes], dtype=np.float64),
            **{name: document[name] for name in _PLAIN_FIELDS},
        )
        if frozen.case not in frozen.class_names:
            raise ValueError(f"its case, {frozen.case!r}, is not one of its classes")
        if not np.isfinite(frozen.model.scores(frozen.means[None])).all():
            raise ValueError("it gives the average training sample no score")
        return frozen


def _read_document(path: Path) -> dict[str, Any]:
    remedy = "Give the model.json that a run wrote to results/<dataset>/<method>/."
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. {remedy}") from error
    except ValueError as error:
        raise InputError(f"{path} is not complete JSON: {error}. {remedy}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a rulomics model. {remedy}")
    if document.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {document.get('format_version')}, and rulomics {__version__} "
            f"reads {FORMAT_VERSION}. Upgrade rulomics."
        )
    return document
