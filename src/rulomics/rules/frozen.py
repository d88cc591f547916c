"""A fitted model with all that prediction needs, and its file, `model.json`."""

import json
from dataclasses import asdict, dataclass, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from rulomics import __version__
from rulomics.arrays import Texts
from rulomics.data.dataset import Dataset
from rulomics.data.scale import TRANSFORMS
from rulomics.errors import InputError
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.model import RuleModel
from rulomics.rules.records import json_text, model_from_records, model_records, numbers
from rulomics.rules.text import Rule, display_names, named_rules
from rulomics.rules.training import GeneStatistics, SampleStatistics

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
    gene_statistics: GeneStatistics
    sample_statistics: SampleStatistics
    versions: dict[str, str]

    @classmethod
    def of(cls, estimator: Any, data: Dataset, method: str) -> "FrozenModel":
        """Freeze a `RuleClassifier` that was fitted on `data`."""
        columns = estimator.columns_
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
            gene_statistics=GeneStatistics.of(data, columns),
            sample_statistics=SampleStatistics.of(data),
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

    def save(self, path: str | Path) -> None:
        genes: dict[str, Any] = {"id": self.genes, "symbol": self.symbols}
        genes |= {name: numbers(column) for name, column in asdict(self.gene_statistics).items()}
        document = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "samples": asdict(self.sample_statistics),
            "genes": [dict(zip(genes, gene, strict=True)) for gene in zip(*genes.values(), strict=True)],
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
        statistics = [[gene[item.name] for gene in genes] for item in fields(GeneStatistics)]
        frozen = cls(
            model=model_from_records(document, len(genes), document["class_names"]),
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
            f"{path} has format_version {document.get('format_version')!r}, and rulomics {__version__} "
            f"reads {FORMAT_VERSION}. Upgrade rulomics."
        )
    return document
