"""From a data set's settings, a file or an accession to its values."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from rulomics.config import cohort_specs, is_remote, load_spec, matrix_files
from rulomics.data import validate
from rulomics.data.build import prepare
from rulomics.data.cohorts import join_cohorts, one_column_a_gene
from rulomics.data.dataset import Dataset
from rulomics.data.joining import choose_samples, join_sheet
from rulomics.data.labels import classes_in, field_named, named_fields
from rulomics.data.scale import choose_scale
from rulomics.data.strays import without_strays
from rulomics.errors import InputError
from rulomics.formats.detect import about_file, read_file
from rulomics.formats.lines import sha256_of
from rulomics.formats.sheet import Sheet, read_sheet
from rulomics.reading.annotation import fetch_annotation, keep_shared, prepare_genes, with_source
from rulomics.reading.download import Folder, Remote, fetch, where
from rulomics.reading.geo import fetch_accession, is_accession, place_in_mirror
from rulomics.reading.sequencing import fetch_counts, with_counts
from rulomics.reading.simulate import simulate

Settings = Mapping[str, Any]


def read_dataset(
    name: str | Path | None = None, mirror: Folder = None, *, cache: Folder = None, **keys: Any
) -> Dataset:
    """Read, check and transform a data set.

    Parameters
    ----------
    name : str or Path, optional
        Its YAML file, or the name of a shipped one, such as "golub".
    mirror : str or Path, optional
        A folder or URL that stands in for the public hosts.
    cache : str or Path, optional
        The folder that keeps downloads.
    **keys
        The YAML's keys, in place of a file or over it.

    Examples
    --------
    >>> data = read_dataset(geo="GSE10245", class_from="disease state")
    >>> data = read_dataset(matrix="counts.tsv", samples="sheet.csv", class_from="diagnosis")
    """
    spec = load_spec(name, keywords=keys) | {"mirror": mirror, "cache": cache}
    return replace(build_dataset(spec), settings=spec)


def read_matrix(
    source: str | Path,
    *,
    mirror: Folder = None,
    cache: Folder = None,
    platform: str | None = None,
    genes: Collection[str] = (),
    offline: bool = False,
    transform: str = "auto",
    reference_genes: Sequence[str] = (),
) -> Dataset:
    """The values of a file or an accession, which stay raw unless a `transform` is named.

    `genes` that it should hold tell which way round it is. With `offline`, no host is asked for symbols.
    """
    spec = settings_for(source, mirror=mirror, cache=cache, platform=platform)
    spec |= {"offline": offline, "transform": transform, "reference_genes": reference_genes}
    return _as_declared(read_samples(spec, genes), spec)


def read_cohort(spec: Settings, genes: Collection[str]) -> tuple[Dataset, list[str]]:
    """All the samples of a data set, with their classes or blanks. Only a named `transform` is applied."""
    if "cohorts" in spec:
        raise InputError(f"{spec['file']} joins several cohorts. Give the YAML file of one of them.")
    with _naming(spec["file"]):
        data = _as_declared(read_samples(spec, genes), spec)
        field = spec.get("class_from") or data.roles.class_from
        if not field and "classes" not in spec:
            return data, [""] * len(data.samples)
        classes, warnings = classes_in(data, field_named(data, field, "class_from"), spec.get("classes"))
        return data.warned(*warnings), classes


def _as_declared(data: Dataset, spec: Settings) -> Dataset:
    """New samples, each of which must come out the same alone or in a batch."""
    data = replace(without_strays(data, each_alone=True), settings=spec)
    if spec.get("transform", "auto") == "auto":
        return data
    data = replace(data, kind=spec.get("kind", data.kind))
    return choose_scale(data, spec["transform"], spec.get("reference_genes", ()))


def build_dataset(spec: Settings) -> Dataset:
    """Read, label, check and transform the data set of `config.load_spec`."""
    if "cohorts" in spec:
        cohorts = [one_column_a_gene(replace(build_dataset(own), settings=own)) for own in cohort_specs(spec)]
        with _naming(spec["file"]):
            return join_cohorts(cohorts, **spec)
    with _naming(spec["file"]):
        data = prepare(read_samples(spec), spec)
        if "also_on" in spec:
            data = keep_shared(data, spec)
        data = validate.drop_empty_genes(data)
    files = [] if "simulate" in spec else matrix_files(Path(data.name))
    folder = Path(os.path.commonpath([file.parent for file in files] or [Path()]))
    sources = {file.relative_to(folder).as_posix(): sha256_of(file) for file in files} | data.sources
    return replace(data, name=spec["name"], sources=sources)


def fetch_sources(spec: Settings) -> None:
    """Fill the cache, so that `build_dataset` needs no network."""
    if "cohorts" in spec:
        for own in filter(is_remote, cohort_specs(spec)):
            fetch_sources(own)
        return
    with _naming(spec["file"]):
        file = None if "simulate" in spec else data_file(spec)
        about = about_file(_geo_file(spec) if "geo" in spec else file) if file else {}
        if _is_only_geo(spec):
            fetch_counts(about, spec)
        fetch_annotation(about, spec)


def settings_for(
    source: str | Path, *, mirror: Folder, cache: Folder, platform: str | None
) -> dict[str, Any]:
    """The settings that name a file or an accession, as given on the command line."""
    is_geo = is_accession(str(source)) and not Path(source).is_file()
    named = {"geo": str(source).upper()} if is_geo else {"matrix": str(source)}
    return named | {"mirror": mirror, "cache": cache} | ({"platform": platform.upper()} if platform else {})


def data_file(spec: Settings) -> Path:
    """The file that holds the values, downloaded if need be."""
    if "matrix" in spec:
        return Path(spec["matrix"])
    if "url" in spec:
        place = spec.get("mirror_path") or place_in_mirror(spec["url"])
        return fetch(Remote(spec["url"], place, spec.get("sha256")), **where(spec))
    return _geo_file(spec)


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}" if file else str(error)) from None


def _is_only_geo(spec: Settings) -> bool:
    return "geo" in spec and "matrix" not in spec and "url" not in spec


def _geo_file(spec: Settings) -> Path:
    return fetch_accession(spec["geo"], spec.get("platform"), **where(spec))


def read_samples(spec: Settings, genes: Collection[str] = ()) -> Dataset:
    """The raw values, with the genes' symbols and all that is known of the samples."""
    if "simulate" in spec:
        data = simulate(Path(spec["file"] or spec["name"]), **spec["simulate"])
        return choose_samples(prepare_genes(data, spec), spec)
    is_described = "geo" in spec and not _is_only_geo(spec)
    series = read_file(_geo_file(spec), platform=spec.get("platform")) if is_described else None
    sheet = _sheet(spec, series)
    data = read_file(
        data_file(spec),
        platform=spec.get("platform"),
        sheet=sheet,
        fields=named_fields(spec),
        genes=genes,
        values_from=spec.get("values_from"),
        ct=spec.get("transform") == "ct",
    )
    if series:
        known = {key: series.about.get(key, "") for key in ("organism", "platform", "sequencing")}
        data = replace(data, about=known | data.about)
    elif "geo" in spec and not len(data.genes):
        data = with_counts(data, spec)
    data = prepare_genes(data, spec)
    if not sheet:
        return choose_samples(data, spec)
    data = join_sheet(data, str(sheet.file), sheet.sample_ids(data.samples), sheet.fields, spec)
    return with_source(data, sheet.file)


def _sheet(spec: Settings, series: Dataset | None) -> Sheet | None:
    """The user's sheet or, for a series' supplementary matrix, GEO's description of the samples."""
    if "samples" in spec:
        return read_sheet(Path(spec["samples"]), spec.get("class_from"), spec.get("id_from"))
    if series:
        fields = {"geo_accession": series.samples.tolist(), **series.fields}
        return Sheet(Path(series.name), fields, spec.get("id_from"))
    if "id_from" in spec:
        raise InputError("`id_from` names a column of the sheet `samples`, but there is none. Leave it out.")
    return None
