"""Starting a config: a preview of a file or an accession with a guess at its keys, or a template."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from rulomics.data.batches import is_technical
from rulomics.data.dataset import Dataset, Fields
from rulomics.data.detect_scale import spread_sample
from rulomics.data.groups import patient_field
from rulomics.data.labels import field_overview, one_spelling, without_unknown
from rulomics.data.scale import transform_for
from rulomics.data.transforms import TRANSFORMS
from rulomics.data.validate import count_missing
from rulomics.errors import InputError
from rulomics.formats.detect import SHEET, file_kind, read_file
from rulomics.formats.geo_files import SeveralPlatformsError
from rulomics.formats.sheet import read_sheet
from rulomics.identity import measured
from rulomics.names import plain
from rulomics.reading.annotation import prepare_genes
from rulomics.reading.download import Folder
from rulomics.reading.geo import supplementary_url
from rulomics.reading.read import data_file, read_samples, settings_for
from rulomics.reading.sequencing import NoValuesError, likely_matrices, supplementary_files, with_counts
from rulomics.words import listed

_CLASS_LIKE = re.compile(r"class|label|disease|diagnosis|group|condition|status|treatment|agent|infection")
_NO_CLASS = re.compile(r"age|sex|gender|time|patient|subject|individual|donor|description|librarystrategy")
_MOST_CLASSES = 8


def suggest_labels(fields: Fields) -> dict[str, Any]:
    """`class_from`, and `classes` and `group_from` where they are needed; nothing if no field fits."""
    fields = {field: one_spelling(field, without_unknown(cells))[0] for field, cells in fields.items()}
    options = [
        (field, classes)
        for field, cells in fields.items()
        if not is_technical(field)
        for classes in (_by_value(cells), _by_stem(cells))
        if 2 <= len(classes) <= _MOST_CLASSES
    ]
    if not options:
        return {}
    field, classes = max(options, key=lambda option: _merit(option[0], option[1], len(fields[option[0]])))
    settings: dict[str, Any] = {"class_from": field}
    if set(classes) != set(fields[field]) - {""}:
        settings["classes"] = {name: rule for name, (rule, _) in classes.items()}
    if patient := patient_field(fields, fields[field]):
        settings["group_from"] = patient
    return settings


Classes = dict[str, tuple[Any, int]]  #: a class's name → its entry in `classes`, and its size


def _by_value(cells: list[str]) -> Classes:
    return {cell: (cell, count) for cell, count in Counter(cells).items() if cell and count > 1}


def _by_stem(cells: list[str]) -> Classes:
    """Titles such as `control rep 1` and `control rep 2` share what is left without their numbers."""
    stems = Counter(tuple(re.split(r"\d+", cell.casefold())) for cell in cells if cell)
    words = {parts: re.findall(r"[^\W_]+", " ".join(parts)) for parts in stems}
    shared = {
        word for word in next(iter(words.values()), []) if all(word in other for other in words.values())
    }
    classes = {}
    for parts, count in stems.items():
        name = " ".join(word for word in words[parts] if word not in shared) or " ".join(words[parts])
        pattern = r"\d+".join(re.escape(part).replace(r"\ ", " ") for part in parts)
        if count > 1 and name:
            classes[name] = ({"pattern": f"^{pattern}$"}, count)
    return classes


def _merit(field: str, classes: Classes, samples: int) -> tuple[Any, ...]:
    """Best are fields that are no covariate, label most samples, and do so by their values as they are."""
    name = plain(field)
    is_plain = all(isinstance(rule, str) for rule, _ in classes.values())
    share = sum(size for _, size in classes.values()) / samples
    is_class, is_tissue = bool(_CLASS_LIKE.search(name)), "tissue" in name
    return not _NO_CLASS.fullmatch(name), min(share, 0.9), is_plain, share, is_class, is_tissue, -len(classes)


_MOST_DOWNLOADS = 3  # supplementary files that are tried
_KINDS = {
    "series matrix": "a series matrix of GEO's",
    "family": "a series' family file of GEO's",
    "GDS": "a curated data set of GEO's",
    "ARFF": "an ARFF file",
    "GCT": "a GCT file",
    "h5ad": "an h5ad file",
    "matrix": "a matrix",
    "featureCounts": "a table of featureCounts",
}


def inspect_source(
    source: str, *, mirror: Folder = None, cache: Folder = None, platform: str | None = None
) -> str:
    """The kind, size, scale and fields of `source`, for each of its platforms."""
    spec = settings_for(source, mirror=mirror, cache=cache, platform=platform)
    try:
        if file_kind(file := data_file(spec)) == SHEET:
            return _sheet_preview(file)
        data = read_file(file, platform=spec.get("platform"))
    except SeveralPlatformsError as several:
        parts = [
            inspect_source(source, mirror=mirror, cache=cache, platform=one) for one in several.platforms
        ]
        return "\n\n".join([f"{source} is split by platform: {', '.join(several.platforms)}.", *parts])
    return _matrix_preview(data, spec)


def _sheet_preview(file: Path) -> str:
    fields = read_sheet(file).fields
    settings = {"matrix": "YOUR_MATRIX.tsv", "samples": str(file.resolve())}
    lines = [f"{file.name}: a sample sheet", f"Fields:{field_overview(fields)}"]
    return "\n".join([*lines, _config(settings, suggest_labels(fields))])


def _series_values(series: Dataset, spec: dict[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    """For a series with no table: its values if they can be found, and the settings that read them."""
    if "geo" not in spec:
        accession = re.match(r"GSE\d+", Path(series.name).name)
        series = series.warned("This file has no values. Inspect the series by its accession to find them.")
        return series, {"geo": accession[0] if accession else "THE_ACCESSION"}
    files = supplementary_files(series, spec["geo"], spec["mirror"])
    series = replace(series, about=series.about | {"supplementary files": ", ".join(files) or "none"})
    with suppress(NoValuesError):
        return prepare_genes(with_counts(series, spec), spec), spec
    series = series.noted("GEO has no table of this series' values, and NCBI has no counts of it.")
    unseen: list[dict[str, Any]] = []
    for name in likely_matrices(files)[:_MOST_DOWNLOADS]:
        named = spec | {"url": supplementary_url(spec["geo"], name)}
        try:
            data_file(named)
        except InputError as error:
            series, unseen = series.warned(str(error)), [*unseen, named]
            continue
        for settings in (named, named | {"drop_unmatched": True}):
            try:
                data = read_samples(settings)
                return replace(
                    data, about=series.about | data.about, notes=[*series.notes, *data.notes]
                ), settings
            except InputError as error:
                failure = f"{name} cannot be read as it is: {error}"
        series = series.warned(failure)
    if unseen:
        return series, unseen[0]
    advice = "Download the values (unpack a _RAW.tar into a folder), and name them with `matrix`."
    return series.warned(advice), spec | {"matrix": "THE_FILE_OR_FOLDER"}


def _matrix_preview(data: Dataset, spec: dict[str, Any]) -> str:
    if "matrix" in spec:
        spec = spec | {"matrix": str(Path(spec["matrix"]).resolve())}
    if len(data.genes) or "type" not in data.about:
        data = prepare_genes(data, spec)
    else:
        data, spec = _series_values(data, spec)
    settings = {key: value for key, value in spec.items() if key not in ("mirror", "cache")}
    kind = file_kind(Path(data.name))
    lines = [
        f"{Path(data.name).name}: {_KINDS.get(kind, kind)}",
        *(f"{key.capitalize()}: {text}" for key, text in data.about.items() if text),
    ]
    lines.append(f"Samples: {len(data.samples):,} ({listed(data.samples, 3)})")
    if len(data.genes):
        lines += _value_lines(data, settings)
    lines.append(f"Fields:{field_overview(data.fields)}")
    lines += [f"Note: {text}" for text in data.notes] + [f"Warning: {text}" for text in data.warnings]
    labels = {"class_from": data.roles.class_from} if data.roles.class_from else suggest_labels(data.fields)
    if not labels and "type" not in data.about:
        settings["samples"] = "YOUR_SAMPLE_SHEET.csv"
    return "\n".join([*lines, _config(settings, labels)])


def _value_lines(data: Dataset, settings: dict[str, Any]) -> list[str]:
    """What the values are like. `settings` gains the keys that they need."""
    named, missing = sum(map(bool, data.symbols)), count_missing(data.values)
    size = re.sub(r"^(\S+) genes?$", r"\1", measured(data.genes, data.symbols))
    lines = [
        f"Genes: {size} ({listed(data.genes, 3)}); {named:,} have a symbol",
        f"Missing values: {missing:,} of {data.values.size:,}",
    ]
    seen = spread_sample(data.values)
    if not len(seen):
        return lines
    lowest, highest = np.fmin.reduce(data.values, axis=None), np.fmax.reduce(data.values, axis=None)
    kind = "methylation" if 0 <= lowest <= highest <= 1 else data.kind
    settings |= {"kind": kind} if kind == "methylation" else {}
    lines.append(f"Values: {lowest:g} to {highest:g}, median {np.median(seen):g}")
    try:
        transform = TRANSFORMS[transform_for(replace(data, kind=kind))]
    except InputError as doubt:
        return [*lines, f"Scale: in doubt: {doubt}"]
    return [*lines, f"Scale: {transform.takes}, to be {transform.does}"]


def _config(settings: dict[str, Any], labels: dict[str, Any]) -> str:
    chosen = settings | (labels or {"class_from": "THE_FIELD_WITH_THE_CLASSES"})
    text = yaml.safe_dump(chosen, sort_keys=False, allow_unicode=True, width=1000)
    return f"\n# A config to paste into a YAML file. Its labels are a guess: check them.\n{text.rstrip()}"


TEMPLATE = """\
# One data set. Its results go to results/<this file's name>/. Paths count from this file.
# `rulomics inspect FILE` or `rulomics inspect GSE10245` shows the labels that you can choose from.

# The data: your own matrix and sample sheet ...
matrix: expression.tsv  # genes x samples; TSV, CSV or xlsx. An ARFF or GEO file needs no sheet.
samples: samples.csv  # a row for each sample, matched to the matrix by id
# ... or, in place of those two lines, a GEO series or data set:
# geo: GSE10245
# platform: GPL570  # needed where a series has several

# The column or GEO characteristic that holds the classes; for GEO also `title` or `source`.
class_from: class

# Name, join or choose classes. Samples that match none are left out.
# classes:
#   tumour: [tumor, carcinoma]
#   normal: {pattern: 'normal|healthy'}
# case: tumour  # the positive class
# expect: {tumour: 40, normal: 18}  # stop if the counts differ

# group_from: patient  # one patient's samples stay in one fold
# symbols: symbols.tsv  # probe ids and their gene symbols
# organism: mouse  # where neither GEO nor the gene ids tell it
# also_on: GPL96  # use only genes that a later cohort's platform measures too
# kind: methylation  # for beta or M values
# transform: ct  # for qPCR; counts and other scales are recognised

# analyses: [statbicrm, dqb, panel, network, unified, enrichment]
# comparators: [svm, forest]
# cv: {folds: 4, repeats: 10}
# statbicrm: {p_value: 0.001}
"""


def write_template(folder: str | Path) -> Path:
    """Write `my.yaml` in `folder`, unless it is there."""
    file = Path(folder) / "my.yaml"
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(TEMPLATE)
    except FileExistsError:
        raise InputError(f"{file} exists and was left as it is. Rename it, or name another folder.") from None
    return file
