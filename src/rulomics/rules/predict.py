"""Applying a saved model to new samples."""

import re
import warnings
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats
from rulomics.config import CONFIG, Spec, load_spec
from rulomics.data.dataset import Dataset
from rulomics.data.validate import as_unlabelled
from rulomics.errors import InputError
from rulomics.names import folded
from rulomics.reading.read import read_cohort, read_matrix
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.gene_matching import Matches, match_genes
from rulomics.rules.new_scale import to_model_scale
from rulomics.rules.sample_checks import can_vote, doubts
from rulomics.words import listed

_RULES_NAMED = 20
_CODE = re.compile(r"\d+|yes|no|true|false|pos(itive)?|neg(ative)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Prediction:
    """`table` has a row per sample; one that the model cannot judge has no class and no score."""

    frozen: FrozenModel
    table: pd.DataFrame  #: sample, predicted, score (the case's), rules; with more classes, a score for each
    warnings: list[str]
    truth: list[str]  #: each sample's class, if the source gives one that the model knows; else blank


def predict_source(
    model_path: str | Path,
    source: str | Path,
    *,
    mirror: str | Path | None = None,
    cache: str | Path | None = None,
    platform: str | None = None,
) -> Prediction:
    """Classify the samples of a matrix file, a GEO accession or a data set's YAML."""
    frozen = FrozenModel.load(model_path)
    genes = {*frozen.genes, *frozen.symbols} - {""}
    if _is_dataset(source):
        spec: Spec = load_spec(source) | {"mirror": mirror, "cache": cache}
        matrix, classes = read_cohort(spec, genes)
    else:
        spec, matrix = {}, read_matrix(source, mirror=mirror, cache=cache, platform=platform, genes=genes)
        classes = _find_classes(frozen, matrix)
    if "kind" in spec or "type" in matrix.about:
        _check_kind(frozen, spec.get("kind", matrix.kind), str(source))
    prediction = _predict(frozen, matrix, classes, str(source))
    return replace(prediction, warnings=matrix.warnings + prediction.warnings)


def predict_dataset(frozen: FrozenModel, data: Dataset) -> Prediction:
    """Classify the samples of a labelled data set. Its labels have no part in the predictions."""
    _check_kind(frozen, data.kind, data.name)
    return _predict(frozen, data, data.classes.tolist(), data.name)


def predict_frame(frozen: FrozenModel, frame: pd.DataFrame) -> pd.DataFrame:
    """`FrozenModel.predict`."""
    matrix = as_unlabelled(frame.rename(columns=str))
    prediction = _predict(frozen, matrix, [""] * len(frame), "The frame")
    for warning in prediction.warnings:
        warnings.warn(warning, stacklevel=3)
    return prediction.table


def _is_dataset(source: str | Path) -> bool:
    """A YAML file, or the name of a shipped one."""
    shipped = not Path(source).is_file() and (CONFIG / "datasets" / f"{source}.yaml").is_file()
    return shipped or Path(source).suffix.lower() in (".yaml", ".yml")


def _check_kind(frozen: FrozenModel, kind: str, name: str) -> None:
    if kind != frozen.kind:
        raise InputError(f"{name} holds {kind} values, but the model learnt from {frozen.kind}.")


def _predict(frozen: FrozenModel, data: Dataset, classes: list[str], name: str) -> Prediction:
    matches = match_genes(frozen, list(data.genes), list(data.symbols))
    if not can_vote(frozen, matches.found):
        raise InputError(
            f"{name} has too few of the model's genes. {' '.join(matches.warnings)} If its ids are another "
            "platform's, give it symbols: a `symbol` column, or `--platform`. If that platform lacks these "
            "genes, train again with `also_on`."
        )
    genes, judged, remarks = _prepare(frozen, data.values, list(data.samples), matches)
    if not judged.any():
        raise InputError(f"{name} cannot be classified. {' '.join(remarks)}")
    no_rules = [] if len(frozen.model) else ["The model has no rules, so all samples get the same class."]
    truth = _known_classes(frozen, classes)
    if unknown := sorted({label for label, known in zip(classes, truth, strict=True) if label and not known}):
        remarks.append(
            f"The model knows {listed(frozen.class_names)}, so samples of {listed(unknown)} are not scored. "
            "`classes` in a YAML file can rename them."
        )
    table = _table(frozen, list(data.samples), genes, judged)
    return Prediction(frozen, table, no_rules + matches.warnings + remarks, truth)


def _prepare(
    frozen: FrozenModel, values: Floats, samples: list[str], matches: Matches
) -> tuple[Floats, Bools, list[str]]:
    """Samples × the model's genes on its scale, which samples it can judge, and what to say of them."""
    genes = np.full((len(samples), len(frozen.genes)), np.nan)
    judged = np.ones(len(samples), dtype=bool)
    concerned = defaultdict(list)
    for at, sample in enumerate(values if len(frozen.model) else []):
        try:
            genes[at], remarks = _prepare_one(frozen, sample, matches)
        except InputError as error:
            judged[at], remarks = False, [f"no prediction, as {error}"]
        for remark in remarks:
            concerned[remark].append(samples[at])
    sentences = [
        f"In {len(names)} of {len(samples)} samples ({listed(names, 5)}): {remark}."
        for remark, names in concerned.items()
    ]
    if (gaps := np.isnan(genes[judged]).any(axis=0) & matches.found).any():
        sentences.append(f"Some samples have no value for {listed(compress(frozen.gene_names, gaps), 40)}.")
    return genes, judged, sentences


def _prepare_one(frozen: FrozenModel, sample: Floats, matches: Matches) -> tuple[Floats, list[str]]:
    sample, remarks = to_model_scale(frozen, sample, matches.read)
    genes = matches.read(sample)
    if not can_vote(frozen, ~np.isnan(genes)):
        raise InputError("too many of the model's genes have no value")
    return genes, [*remarks, *doubts(frozen, sample, genes)]


def _table(frozen: FrozenModel, samples: list[str], genes: Floats, judged: Bools) -> pd.DataFrame:
    # One by one, since the vote of StatBicRM's paper consults the rest of the batch.
    scores = np.concatenate([frozen.model.scores(sample[None]) for sample in genes])
    scores[~judged] = np.nan
    names = frozen.class_names
    texts = [str(rule) for rule in frozen.rules]
    columns = {
        "sample": samples,
        "predicted": np.where(judged, np.array(names, dtype=object)[scores.argmax(axis=1)], ""),
        "score": scores[:, names.index(frozen.case)],
        "rules": np.where(judged, [_name_fired(texts, fired) for fired in frozen.model.fired(genes)], ""),
    }
    if len(names) > 2:
        columns |= {f"score_{name}": scores[:, at] for at, name in enumerate(names)}
    return pd.DataFrame(columns)


def _name_fired(texts: list[str], fired: Bools) -> str:
    named = list(compress(texts, fired))
    more = [f"and {len(named) - _RULES_NAMED:,} more"] if len(named) > _RULES_NAMED else []
    return "; ".join(named[:_RULES_NAMED] + more) or "no rule fired"


def _find_classes(frozen: FrozenModel, matrix: Dataset) -> list[str]:
    """The field that mostly holds the model's class names. `1` or `yes` counts only in a class column."""
    are_codes = all(_CODE.fullmatch(name) for name in frozen.class_names)
    for name, cells in matrix.fields.items():
        is_classes = not are_codes or name == matrix.roles.class_from or folded(name) in ("class", "label")
        if is_classes and 2 * _known_classes(frozen, cells).count("") < len(cells):
            return cells
    return [""] * len(matrix.samples)


def _known_classes(frozen: FrozenModel, texts: list[str]) -> list[str]:
    """Each text as the model spells it, or blank."""
    spelling = {folded(name): name for name in frozen.class_names}
    return [text if text in frozen.class_names else spelling.get(folded(text), "") for text in texts]
