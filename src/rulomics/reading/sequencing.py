"""Series whose values are not in GEO's own tables: NCBI's counts, and the submitters' supplementary files."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from rulomics.data.dataset import Dataset
from rulomics.data.scale import READ_COUNTS
from rulomics.errors import InputError
from rulomics.formats.detect import read_file
from rulomics.gene_info import HUMAN
from rulomics.names import find_name
from rulomics.reading.annotation import with_source
from rulomics.reading.download import Folder, NotFoundError, fetch, where
from rulomics.reading.geo import counts_file, list_files
from rulomics.words import counted, listed, tallied

_TABLE = re.compile(r".*\.(txt|tsv|csv|tab|gct|xlsx|h5ad|counts?)(\.gz)?", re.IGNORECASE)
_RESULTS = re.compile(r"signific|diff|(?<![a-z])(degs?|vs)(?![a-z])|result|meta|annot|readme", re.IGNORECASE)
_SCALED = re.compile(r"norm|tpm|[fr]pkm|cpm|vst|log", re.IGNORECASE)


class NoValuesError(InputError):
    """A series has no table in GEO, and NCBI has not counted its reads."""


def fetch_counts(about: Mapping[str, str], spec: Mapping[str, Any]) -> Path | None:
    """NCBI's counts of the series `geo`. It makes them of many human RNA-seq series."""
    if not about.get("sequencing") or HUMAN not in about["organism"]:
        return None
    try:
        return fetch(counts_file(spec["geo"]), **where(spec))
    except NotFoundError:
        return None


def with_counts(series: Dataset, spec: Mapping[str, Any]) -> Dataset:
    """Give a series that has no table NCBI's counts, and name the samples that those lack."""
    counts = read_file(file) if (file := fetch_counts(series.about, spec)) else None
    if counts is None or not (is_counted := np.isin(series.samples, counts.samples)).any():
        files = supplementary_files(series, spec["geo"], spec.get("mirror"))
        raise NoValuesError(
            f"{spec['geo']} has no table of values in GEO, and NCBI has no counts of it. Its supplementary "
            f"files are: {listed(files) or 'none'}. Name the matrix with `url` or `matrix`, beside `geo` for "
            f"the labels; `rulomics inspect {spec['geo']}` prints such a config."
        )
    row_of = {sample: row for row, sample in enumerate(counts.samples)}
    counts = counts.take([row_of[sample] for sample in series.samples[is_counted]])
    data = replace(
        series,
        name=counts.name,
        values=counts.values,
        genes=counts.genes,
        symbols=counts.symbols,
        sheet=series.sheet[is_counted],
        about=series.about | {"unit": READ_COUNTS},
    )
    data = with_source(data, Path(series.name)).noted(
        "The values are NCBI's counts of the series' reads on GRCh38.p13, and not the submitters' own."
    )
    return data if is_counted.all() else data.warned(_losses(series, ~is_counted, spec.get("class_from")))


def supplementary_files(series: Dataset, accession: str, mirror: Folder) -> list[str]:
    """The names that the series' record lists or, failing that, its folder."""
    if names := series.about.get("supplementary files"):
        return [unquote(name) for name in names.split(", ")]
    return list_files(accession, "suppl", mirror=mirror)


def likely_matrices(files: list[str]) -> list[str]:
    """The tables among supplementary files: raw counts first, and what is named like results last."""
    return sorted(
        filter(_TABLE.fullmatch, files),
        key=lambda name: (
            bool(_RESULTS.search(name)),
            bool(_SCALED.search(name)),
            "count" not in name.lower(),
        ),
    )


def _losses(series: Dataset, is_lost: np.ndarray, class_from: str | None) -> str:
    lost = series.samples[is_lost]
    text = f"NCBI's counts lack {len(lost):,} of {counted(len(is_lost), 'sample')}: {listed(lost, 40)}."
    for name in (class_from, "library strategy"):
        if name and (field := find_name(name, series.fields)):
            cells = np.array(series.fields[field], dtype=object)
            text += f" By {field!r} they are {tallied(cells[is_lost])}."
            if name == class_from and (gone := sorted(set(cells[is_lost]) - {"", *cells[~is_lost]})):
                text += f" No sample of {listed(map(repr, gone))} is left."
    return f"{text} The submitters' own matrix may have them."
