"""A fitted model with all that prediction needs, and its file, `model.json`."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulomics import __version__
from rulomics.arrays import Floats, Ints, Texts
from rulomics.atomic import replacing
from rulomics.data.dataset import Dataset
from rulomics.data.transforms import TRANSFORMS
from rulomics.errors import InputError
from rulomics.rules import model_file
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.model import RuleModel
from rulomics.rules.model_file import Record, require
from rulomics.rules.reference import Anchors, Excerpt, GeneStatistics, Profile, SampleStatistics
from rulomics.rules.text import Rule, display_names, named_rules, rules_text, voting_text
from rulomics.words import joined

FORMAT = "rulomics model"
FORMAT_VERSION = 2
_TEXT_FIELDS = ("method", "dataset", "kind", "transform", "case")
_PLAIN_FIELDS = (*_TEXT_FIELDS, "class_names", "reference_genes", "by_gene", "no_call_below", "versions")
_ADDED_IN_2: Record = {
    "reference_genes": [],
    "by_gene": False,
    "no_call_below": None,
    "recalibrations": [],
    "reference": None,
}
_SPREAD_IN_1 = 1.3  # the usual `Anchors.spread` of a panel's rule, in that version's units
_REMEDY = "Give the model.json that a run wrote to results/<dataset>/<method>/."
_LIBRARIES = ("numpy", "scipy", "scikit-learn")


@dataclass(frozen=True)
class Recalibration:
    """The record of one move to another lab or assay."""

    dataset: str
    samples: dict[str, int]  #: how many of each class
    right: dict[str, int]  #: how many of those were called rightly, each by cuts from the others
    dropped: list[str]  #: genes whose rules were removed, as the data set lacked them
    scale: float  #: how widely its values are spread, against the earlier ones
    sources: dict[str, str]  #: the SHA-256 of the files that were read

    def __post_init__(self) -> None:
        require(self.samples and 0 <= self.balanced_accuracy <= 1, "a recalibration has impossible counts")

    @property
    def balanced_accuracy(self) -> float:
        return sum(self.right[name] / count for name, count in self.samples.items()) / len(self.samples)

    def __str__(self) -> str:
        counts = joined(f"{self.right[name]} of {count} {name}" for name, count in self.samples.items())
        return (
            f"Recalibrated on {self.dataset}. Cross-validated balanced accuracy there: "
            f"{self.balanced_accuracy:.1%} ({counts})."
        )


@dataclass(frozen=True, eq=False)
class FrozenModel:
    """Rules with the names of their genes and classes, and what their training samples were like.

    `load_model` opens one. It prints its rules, and has `predict`, `recalibrate`, `export` and `save`.
    """

    model: RuleModel
    method: str
    dataset: str
    genes: Texts  #: the ids of the columns that `model` reads
    symbols: Texts
    class_names: list[str]
    case: str
    kind: str
    transform: str  #: what was done to the training file's values
    reference_genes: list[str]  #: those whose mean was subtracted in each sample
    gene_statistics: GeneStatistics
    anchors: Anchors
    sample_statistics: SampleStatistics
    profile: Profile | None
    versions: dict[str, str]
    by_gene: bool = False  #: whether training had whole genes, as joined cohorts do, and not single probes
    no_call_below: float | None = None  #: the least score that a called class must have
    recalibrations: list[Recalibration] = field(default_factory=list)

    @classmethod
    def of(cls, estimator: Any, data: Dataset, method: str, *, with_profile: bool = True) -> "FrozenModel":
        """Freeze a `RuleClassifier` that was fitted on `data`."""
        columns, classes = estimator.columns_, [str(name) for name in estimator.classes_]
        threshold = estimator.model_.parameters.get("threshold")
        case = classes[threshold["label"]] if threshold else str(data.case)
        return cls(
            model=estimator.model_,
            method=method,
            dataset=data.name,
            genes=np.array([str(gene) for gene in data.genes[columns]], dtype=object),
            symbols=data.symbols[columns],
            class_names=classes,
            case=case if case in classes else classes[-1],
            kind=data.kind,
            profile=Profile.of(Excerpt.of(data)) if with_profile else None,
            versions=_versions(),
            by_gene=np.array_equal(data.genes, data.symbols),
            **described(estimator.model_, data.values[:, columns], data.labels, data),
        )

    def __post_init__(self) -> None:
        check_zone(self.no_call_below)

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

    @property
    def voting(self) -> str:
        """How the rules become a score and a call, in words."""
        return voting_text(self.model, self.class_names, self.no_call_below)

    def __str__(self) -> str:
        title = f"{self.method} for {joined(self.class_names)}"
        return "\n".join([rules_text(title, self.rules, self.voting), *map(str, self.recalibrations)])

    __repr__ = __str__

    # The modules behind the next three methods build on this one, so they are imported late.

    def predict(
        self,
        frame: pd.DataFrame,
        *,
        transform: str | None = None,
        drop: Collection[str] = (),
        no_call_below: float | None = None,
        allow_unlike: bool = False,
    ) -> pd.DataFrame:
        """Classify new samples, each on its own.

        Parameters
        ----------
        frame : DataFrame
            Samples × genes, whose columns are ids or symbols.
        transform : str, optional
            What to do to the values, as in a data set's YAML: "ct" for Ct values, "none" for logs.
            Without it, each sample's scale is worked out.
        drop : list of str
            Genes that these samples do not truly measure. Their rules abstain.
        no_call_below : float, optional
            Give no call where the called class's score is lower. By default, the model's own limit.
        allow_unlike : bool
            Call even the samples that are unlike the training samples.

        Returns
        -------
        DataFrame
            The table of `rulomics predict`. The command's warnings are Python warnings here.
        """
        from rulomics.rules.calls import Options
        from rulomics.rules.predict import predict_frame

        return predict_frame(self, frame, Options(transform, drop, no_call_below, allow_unlike))

    def recalibrate(self, known: Dataset, *, drop: Collection[str] = ()) -> "FrozenModel":
        """Move the cuts to another lab or assay, keeping the genes.

        Parameters
        ----------
        known : Dataset
            Samples from there, two or more of each of the model's classes. It needs only the model's genes.
        drop : list of str
            Genes that the assay does not truly measure. Their rules are removed.

        Returns
        -------
        FrozenModel
            A new model. The last of its `recalibrations` has the cross-validated accuracy.
        """
        from rulomics.rules.recalibration import recalibrate

        moved, held_out = recalibrate(self, known, drop)
        held_out.warn()
        return moved

    def export(self, path: str | Path) -> None:
        """Write a workbook (.xlsx) whose formulas turn typed values, logs or Ct, into the panel's call."""
        from rulomics.rules.workbook import write_workbook

        write_workbook(self, Path(path))

    def save(self, path: str | Path) -> None:
        """Write `model.json`, which `load_model` and `rulomics predict` read."""
        with replacing(path) as draft:
            draft.write_text(self.to_json(), encoding="utf-8")

    def to_json(self) -> str:
        """The text of `model.json`."""
        genes: Record = {"id": self.genes, "symbol": self.symbols}
        genes |= {name: model_file.numbers(column) for name, column in asdict(self.gene_statistics).items()}
        document = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "samples": asdict(self.sample_statistics),
            "genes": [dict(zip(genes, gene, strict=True)) for gene in zip(*genes.values(), strict=True)],
            **model_file.model_records(self.model, self.rules),
            "anchors": {name: model_file.numbers(column) for name, column in asdict(self.anchors).items()},
            "recalibrations": list(map(asdict, self.recalibrations)),
            "reference": model_file.profile_record(self.profile),
        }
        return model_file.json_text(document)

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
        except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{name} is damaged: {cause}. Restore it, or fit the model again.") from error

    @classmethod
    def _from_document(cls, document: Record) -> "FrozenModel":
        genes = document["genes"]
        columns = [[gene[item.name] for gene in genes] for item in fields(GeneStatistics)]
        statistics = GeneStatistics(*np.array(columns, dtype=np.float64))
        model = model_file.model_from_records(document, len(genes), document["class_names"])
        if document["format_version"] == 1:
            anchors = _estimated_anchors(model, statistics)
            document = document | _ADDED_IN_2
        else:
            anchors = Anchors(
                *np.array([document["anchors"][key] for key in ("centre", "spread")], np.float64)
            )
        require(anchors.centre.shape == (len(model.conditions),), "it needs an anchor for each condition")
        frozen = cls(
            model=model,
            anchors=anchors,
            genes=np.array([str(gene["id"]) for gene in genes], dtype=object),
            symbols=np.array([str(gene["symbol"]) for gene in genes], dtype=object),
            gene_statistics=statistics,
            sample_statistics=SampleStatistics(**document["samples"]),
            profile=model_file.profile_from_record(document["reference"]),
            recalibrations=[Recalibration(**record) for record in document["recalibrations"]],
            **{name: document[name] for name in _PLAIN_FIELDS},
        )
        texts = [*(document[name] for name in _TEXT_FIELDS), *frozen.class_names, *frozen.reference_genes]
        require(all(isinstance(text, str) for text in texts), "a name in it is not text")
        require(frozen.case in frozen.class_names, f"its case, {frozen.case!r}, is not one of its classes")
        require(frozen.transform in TRANSFORMS, f"its transform, {frozen.transform!r}, is unknown")
        scores = frozen.model.scores(frozen.gene_statistics.mean[None])
        require(np.isfinite(scores).all(), "it gives the average training sample no score")
        return frozen


def described(model: RuleModel, genes: Floats, labels: Ints, data: Dataset) -> dict[str, Any]:
    """The fields of a `FrozenModel` that describe `data`, whose values of the model's genes are `genes`."""
    return {
        "transform": data.transform,
        "reference_genes": list(data.reference_genes),
        "gene_statistics": GeneStatistics.of(genes),
        "anchors": Anchors.of(model.conditions.quantities(genes), labels, data.cohorts),
        "sample_statistics": SampleStatistics.of(data),
    }


@cache
def _versions() -> dict[str, str]:
    return {"rulomics": __version__} | {name: version(name) for name in _LIBRARIES}


def check_zone(no_call_below: float | None) -> None:
    if no_call_below is not None and not 0 < no_call_below < 1:
        raise InputError(f"no_call_below is {no_call_below!r}; it must lie between 0 and 1, such as 0.8.")


def load_model(path: str | Path) -> FrozenModel:
    """Open a saved model.

    Parameters
    ----------
    path : str or Path
        A `model.json` that a run, or a model's `save`, wrote.

    Returns
    -------
    FrozenModel
        It prints its rules, and has `predict`, `recalibrate`, `export` and `save`.
    """
    return FrozenModel.load(path)


def _parse(text: str | bytes, name: str) -> Record:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not complete JSON: {error}. {_REMEDY}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{name} is not a rulomics model. {_REMEDY}")
    if document.get("format_version") not in (1, FORMAT_VERSION):
        raise InputError(
            f"{name} has format_version {document.get('format_version')!r}, and rulomics {__version__} "
            f"reads up to {FORMAT_VERSION}. Upgrade rulomics."
        )
    return document


def _estimated_anchors(model: RuleModel, statistics: GeneStatistics) -> Anchors:
    """For version 1, which has none. Its panels of two classes cut midway between them."""
    table, is_panel = model.conditions, model.voting == "soft"
    centre = table.low if is_panel and len(model.priors) == 2 else table.quantities(statistics.mean[None])[0]
    return Anchors(centre, _SPREAD_IN_1 * table.unit if is_panel else statistics.deviation[table.gene])
