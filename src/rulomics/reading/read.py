"""From a data set's settings, a file or an accession to its values."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from rulomics.config import load_spec
from rulomics.data import validate
from rulomics.data.dataset import Dataset
from rulomics.data.groups import assign_groups
from rulomics.data.labels import assign_classes, check_classes, choose_case, classes_in, field_named
from rulomics.data.matrix import Matrix
from rulomics.data.scale import rescale
from rulomics.errors import InputError
from rulomics.formats.detect import named_platform, read_file
from rulomics.formats.lines import sha256_of
from rulomics.formats.sheet import Sheet, join_sheet, read_sheet
from rulomics.formats.symbol_maps import are_symbols, keep_shared, look_up, read_symbols
from rulomics.reading.download import Folder, Remote, fetch
from rulomics.reading.geo import fetch_accession, fetch_platform, is_accession
from rulomics.reading.simulate import simulate

Settings = Mapping[str, Any]


def read_dataset(name: str | Path, mirror: Folder = None) -> Dataset:
    """Read the data set that a YAML file, or the name of a shipped one, describes."""
    return build_dataset(load_spec(name) | {"mirror": mirror, "cache": None})


def read_matrix(
    source: str | Path,
    *,
    mirror: Folder = None,
    cache: Folder = None,
    platform: str | None = None,
    genes: Collection[str] = (),
) -> Matrix:
    """The raw values of a file or an accession. `genes` that it should hold tell which way round it is."""
    spec = settings_for(source, mirror=mirror, cache=cache, platform=platform)
    return prepare_genes(read_file(data_file(spec), platform=spec.get("platform"), genes=genes), spec)


def read_cohort(spec: Settings, genes: Collection[str]) -> tuple[Matrix, list[str]]:
    """All the samples of a data set, with their classes or blanks. Only a named `transform` is applied."""
    with _naming(spec["file"]):
        matrix = _matrix_with_fields(spec, genes)
        if spec.get("transform", "auto") != "auto":
            rescale(matrix, spec.get("kind", matrix.kind), spec["transform"])
        field = spec.get("class_from") or matrix.class_field
        if not field and "classes" not in spec:
            return matrix, [""] * len(matrix.samples)
        return matrix, classes_in(matrix, field_named(matrix, field, "class_from"), spec.get("classes"))


def build_dataset(spec: Settings) -> Dataset:
    """Read, label, check and transform the data set of `config.load_spec`."""
    with _naming(spec["file"]):
        matrix = _matrix_with_fields(spec)
        class_field = field_named(matrix, spec.get("class_from") or matrix.class_field, "class_from")
        validate.drop_empty_samples(matrix)
        labels = assign_classes(matrix, class_field, spec.get("classes"))
        check_classes(matrix, class_field, labels, spec.get("expect"))
        case = choose_case(labels, spec.get("case"))
        groups = assign_groups(matrix, labels, spec)
        kind = spec.get("kind", matrix.kind)
        transform = "none" if "simulate" in spec else rescale(matrix, kind, spec.get("transform", "auto"))
        if "also_on" in spec:
            keep_shared(matrix, fetch_platform(spec["also_on"], **_where(spec)), spec["also_on"])
        validate.drop_empty_genes(matrix)
    validate.warn_of_confounding(matrix, labels, class_field)
    return Dataset(
        name=spec["name"],
        values=matrix.values,
        genes=np.array(matrix.genes, dtype=object),
        symbols=np.array(matrix.symbols, dtype=object),
        samples=np.array(matrix.samples, dtype=object),
        classes=np.array(labels, dtype=object),
        case=case,
        groups=None if groups is None else np.array(groups, dtype=object),
        kind=kind,
        transform=transform,
        attributes={
            name: cells
            for name, cells in matrix.fields.items()
            if name != class_field and cells != matrix.samples
        },
        warnings=matrix.warnings,
        notes=matrix.notes,
        sources={}
        if "simulate" in spec
        else {file.name: sha256_of(file) for file in [matrix.file, *matrix.sources]},
    )


def fetch_sources(spec: Settings) -> None:
    """Fill the cache, so that `build_dataset` needs no network."""
    with _naming(spec["file"]):
        if "geo" in spec:
            _geo_file(spec)
        if "also_on" in spec:
            fetch_platform(spec["also_on"], **_where(spec))
        platform = None if "simulate" in spec else named_platform(data_file(spec)) or spec.get("platform")
    if platform and "symbols" not in spec:
        with suppress(InputError):  # reading goes on without symbols, and says why
            fetch_platform(platform, **_where(spec))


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
        return fetch(Remote(spec["url"], spec.get("mirror_path"), spec.get("sha256")), **_where(spec))
    return _geo_file(spec)


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _where(spec: Settings) -> dict[str, Folder]:
    return {"mirror": spec.get("mirror"), "cache": spec.get("cache")}


def _geo_file(spec: Settings) -> Path:
    return fetch_accession(spec["geo"], spec.get("platform"), **_where(spec))


def _matrix_with_fields(spec: Settings, genes: Collection[str] = ()) -> Matrix:
    if "simulate" in spec:
        return prepare_genes(simulate(Path(spec["file"]), **spec["simulate"]), spec)
    sheet = _sheet(spec)
    fields = list(filter(None, [spec.get("class_from"), spec.get("group_from")]))
    matrix = read_file(
        data_file(spec), platform=spec.get("platform"), sheet=sheet, fields=fields, genes=genes
    )
    prepare_genes(matrix, spec)
    if sheet:
        join_sheet(matrix, sheet, drop_unmatched=spec.get("drop_unmatched", False))
    return matrix


def _sheet(spec: Settings) -> Sheet | None:
    """The user's sheet or, for a series' supplementary matrix, GEO's description of the samples."""
    if "samples" in spec:
        return read_sheet(Path(spec["samples"]), spec.get("class_from"))
    if "geo" in spec and ("matrix" in spec or "url" in spec):
        series = read_file(_geo_file(spec), platform=spec.get("platform"))
        return Sheet(series.file, {"geo_accession": series.samples, **series.fields})
    return None


def prepare_genes(matrix: Matrix, spec: Settings) -> Matrix:
    """Check the ids, and give the genes their symbols."""
    validate.drop_totals_of_samples(matrix)
    validate.check_sample_ids(matrix)
    validate.drop_rows_that_are_no_genes(matrix)
    validate.check_has_values(matrix)
    if file := _symbols_file(matrix, spec):
        matrix.symbols = look_up(read_symbols(file, matrix.genes), matrix.genes)
        matrix.sources.append(file)
        if not any(matrix.symbols):
            matrix.warnings.append(
                f"{file.name} has a symbol for none of the genes. Name a map with `symbols`."
            )
    if not any(matrix.symbols):
        matrix.symbols = list(matrix.genes) if are_symbols(matrix.genes) else [""] * len(matrix.genes)
    validate.check_gene_ids(matrix)
    return matrix


def _symbols_file(matrix: Matrix, spec: Settings) -> Path | None:
    if "symbols" in spec:
        return Path(spec["symbols"])
    platform = spec.get("platform") or matrix.about.get("platform")
    if not platform or any(matrix.symbols) or are_symbols(matrix.genes):
        return None
    try:
        return fetch_platform(platform, **_where(spec))
    except InputError as error:
        matrix.warnings.append(
            f"Genes keep their probe ids, as {platform}'s annotation could not be had; `symbols` can name a "
            f"file of their symbols. {error}"
        )
        return None
