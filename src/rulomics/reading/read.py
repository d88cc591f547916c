"""From a data set's settings, a file or an accession to its values."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rulomics.config import load_spec
from rulomics.data import validate
from rulomics.data.build import name_genes, prepare
from rulomics.data.dataset import Dataset
from rulomics.data.labels import classes_in, field_named
from rulomics.data.scale import choose_scale
from rulomics.errors import InputError
from rulomics.formats.detect import named_platform, read_file
from rulomics.formats.lines import sha256_of
from rulomics.formats.sheet import Sheet, read_sheet
from rulomics.formats.symbol_maps import keep_shared, look_up, read_symbols
from rulomics.names import are_symbols
from rulomics.reading.download import Folder, Remote, fetch
from rulomics.reading.geo import fetch_accession, fetch_platform, is_accession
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
) -> Dataset:
    """The raw values of a file or an accession. `genes` that it should hold tell which way round it is."""
    spec = settings_for(source, mirror=mirror, cache=cache, platform=platform)
    return prepare_genes(read_file(data_file(spec), platform=spec.get("platform"), genes=genes), spec)


def read_cohort(spec: Settings, genes: Collection[str]) -> tuple[Dataset, list[str]]:
    """All the samples of a data set, with their classes or blanks. Only a named `transform` is applied."""
    with _naming(spec["file"]):
        data = _with_sheet(spec, genes)
        if spec.get("transform", "auto") != "auto":
            data = choose_scale(replace(data, kind=spec.get("kind", data.kind)), spec["transform"])
        field = spec.get("class_from") or data.roles.class_from
        if not field and "classes" not in spec:
            return data, [""] * len(data.samples)
        classes, warnings = classes_in(data, field_named(data, field, "class_from"), spec.get("classes"))
        return data.warned(*warnings), classes


def build_dataset(spec: Settings) -> Dataset:
    """Read, label, check and transform the data set of `config.load_spec`."""
    with _naming(spec["file"]):
        data = prepare(_with_sheet(spec), spec)
        if "also_on" in spec:
            annotation = fetch_platform(spec["also_on"], **_where(spec))
            data = _with_source(keep_shared(data, annotation, spec["also_on"]), annotation)
        data = validate.drop_empty_genes(data)
    sources = {} if "simulate" in spec else {Path(data.name).name: sha256_of(Path(data.name))} | data.sources
    return replace(data, name=spec["name"], sources=sources)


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
        raise InputError(f"{file}: {error}" if file else str(error)) from None


def _where(spec: Settings) -> dict[str, Folder]:
    return {"mirror": spec.get("mirror"), "cache": spec.get("cache")}


def _geo_file(spec: Settings) -> Path:
    return fetch_accession(spec["geo"], spec.get("platform"), **_where(spec))


def _with_source(data: Dataset, file: Path) -> Dataset:
    return replace(data, sources=data.sources | {file.name: sha256_of(file)})


def _with_sheet(spec: Settings, genes: Collection[str] = ()) -> Dataset:
    if "simulate" in spec:
        return prepare_genes(simulate(Path(spec["file"] or spec["name"]), **spec["simulate"]), spec)
    sheet = _sheet(spec)
    fields = list(filter(None, [spec.get("class_from"), spec.get("group_from")]))
    data = read_file(data_file(spec), platform=spec.get("platform"), sheet=sheet, fields=fields, genes=genes)
    data = prepare_genes(data, spec)
    if not sheet:
        return data
    ids = sheet.fields[sheet.id_field(data.samples)]
    data = validate.join_sheet(data, str(sheet.file), ids, sheet.fields, spec.get("drop_unmatched", False))
    return _with_source(data, sheet.file)


def _sheet(spec: Settings) -> Sheet | None:
    """The user's sheet or, for a series' supplementary matrix, GEO's description of the samples."""
    if "samples" in spec:
        return read_sheet(Path(spec["samples"]), spec.get("class_from"))
    if "geo" in spec and ("matrix" in spec or "url" in spec):
        series = read_file(_geo_file(spec), platform=spec.get("platform"))
        return Sheet(Path(series.name), {"geo_accession": series.samples.tolist(), **series.fields})
    return None


def prepare_genes(data: Dataset, spec: Settings) -> Dataset:
    """Check the ids, and give the genes their symbols."""
    data = validate.check_table(data)
    file = Path(spec["symbols"]) if "symbols" in spec else None
    platform = spec.get("platform") or data.about.get("platform")
    if platform and not (file or data.symbols.any() or are_symbols(data.genes)):
        try:
            file = fetch_platform(platform, **_where(spec))
        except InputError as error:
            data = data.warned(
                f"Genes keep their probe ids, as {platform}'s annotation could not be had; `symbols` can "
                f"name a file of their symbols. {error}"
            )
    if file:
        data = _with_source(replace(data, symbols=look_up(read_symbols(file, data.genes), data.genes)), file)
        if not data.symbols.any():
            data = data.warned(f"{file.name} has a symbol for none of the genes. Name a map with `symbols`.")
    return name_genes(data)
