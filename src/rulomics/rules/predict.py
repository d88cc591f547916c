"""Applying a saved model to new samples."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats
from rulomics.config import CONFIG, load_spec
from rulomics.data.dataset import Dataset
from rulomics.data.matrix import Fields, Matrix
from rulomics.data.names import listed
from rulomics.data.read import build_dataset, read_matrix
from rulomics.errors import InputError
from rulomics.rules.checks import can_vote, doubts
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.matching import Matches, match_genes
from rulomics.rules.rescale import rescale

_RULES_NAMED = 20


@dataclass(frozen=True, eq=False)
class Prediction:
    """`table` has a row per sample; one that the model cannot judge has no class and no score."""

    frozen: FrozenModel
    table: pd.DataFrame  #: sample, predicted, score (the case's), rules; with more classes, a score for each
    warnings: list[str]
    truth: list[str] | None = None  #: each sample's known class, or "", if the source has labels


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
    if _is_dataset(source):
        return predict_dataset(frozen, build_dataset(load_spec(source) | {"mirror": mirror, "cache": cache}))
    genes = {*frozen.genes, *frozen.symbols} - {""}
    matrix = read_matrix(source, mirror=mirror, cache=cache, platform=platform, genes=genes)
    if "type" in matrix.about:
        _check_kind(frozen, matrix.kind, str(source))
    table, warnings = _predict(frozen, matrix, str(source))
    return Prediction(frozen, table, matrix.warnings + warnings, _find_truth(frozen, matrix.fields))


def predict_dataset(frozen: FrozenModel, data: Dataset) -> Prediction:
    """Classify the samples of a labelled data set. Its labels have no part in the predictions."""
    _check_kind(frozen, data.kind, data.name)
    table, warnings = _predict(frozen, data, data.name)
    if unknown := sorted(set(data.class_names) - set(frozen.class_names)):
        warnings.append(
            f"The model knows {listed(frozen.class_names)}, so samples of {listed(unknown)} are not scored. "
            "`classes` in the YAML file can rename them."
        )
    return Prediction(frozen, table, warnings, _known_classes(frozen, data.classes.tolist()))


def _is_dataset(source: str | Path) -> bool:
    """A YAML file, or the name of a shipped one."""
    shipped = not Path(source).is_file() and (CONFIG / "datasets" / f"{source}.yaml").is_file()
    return shipped or Path(source).suffix.lower() in (".yaml", ".yml")


def _check_kind(frozen: FrozenModel, kind: str, name: str) -> None:
    if kind != frozen.kind:
        raise InputError(f"{name} holds {kind} values, but the model learnt from {frozen.kind}.")


def _predict(frozen: FrozenModel, data: Matrix | Dataset, name: str) -> tuple[pd.DataFrame, list[str]]:
    matches = match_genes(frozen, list(data.genes), list(data.symbols))
    if not can_vote(frozen, matches.found):
        raise InputError(
            f"{name} has too few of the model's genes. {' '.join(matches.warnings)} If its ids are another "
            "platform's, give it symbols: a `symbol` column, or `--platform`."
        )
    genes, judged, remarks = _prepare(frozen, data.values, list(data.samples), matches)
    if not judged.any():
        raise InputError(f"{name} cannot be classified. {' '.join(remarks)}")
    no_rules = [] if len(frozen.model) else ["The model has no rules, so all samples get the same class."]
    return _table(frozen, list(data.samples), genes, judged), no_rules + matches.warnings + remarks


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
    sample, remarks = rescale(frozen, sample, matches.read)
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


def _find_truth(frozen: FrozenModel, fields: Fields) -> list[str] | None:
    """The field in which most samples have one of the model's class names, if over half do."""
    found = (_known_classes(frozen, texts) for texts in fields.values())
    best = min(filter(None, found), key=lambda classes: classes.count(""), default=None)
    return best if best and 2 * best.count("") < len(best) else None


def _known_classes(frozen: FrozenModel, texts: list[str]) -> list[str] | None:
    classes = [text if text in frozen.class_names else "" for text in texts]
    return classes if any(classes) else None
