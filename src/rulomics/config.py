"""The run's config and the data sets' YAML files, checked against their schemas."""

import difflib
import glob
import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from rulomics.errors import InputError
from rulomics.methods import CLASSIFIERS, METHODS, RULE_METHODS
from rulomics.source import WORKFLOW
from rulomics.yaml_text import read_yaml, typed

CONFIG = WORKFLOW / "config"
FILE_KEYS = ("matrix", "samples", "symbols")
_LARGEST_SAMPLE = 100_000_000  # bytes of one sample's counts; alignments and reads beside them are larger
_RUN_KEYS = ("datasets", "papers")
LINK_KEYS = ("validate_on", "methylation")  #: those that name other data sets
_SOURCE_KEYS = ("geo", "matrix", "url", "simulate", "cohorts")
_OF_ALL_COHORTS = ("cohorts", "case", "covariates", "exclude", "group_from")
_TYPE_WORDS = {
    "array": "a list, such as [a, b]",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "a mapping, such as {key: value}",
    "string": "text",
}

Spec = dict[str, Any]


def load_defaults() -> dict[str, Any]:
    """The shipped `config/config.yaml`."""
    return typed(read_yaml(CONFIG / "config.yaml"), _schema("config"))


def check_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """The run's config with its types restored, as `--config` leaves nested values as text; or an error."""
    return _checked(config, "config", "the config")


def check_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A data set's keys as given in Python, where the values are at hand."""
    own = _checked(_as_yaml(keywords), "dataset", "the keywords")
    at_hand = set(dataset_keys()) - {
        *_SOURCE_KEYS,
        *FILE_KEYS,
        "values_from",
        "id_from",
        "platform",
        "also_on",
        "sha256",
        "mirror_path",
    }
    if other := [key for key in own if key not in at_hand]:
        raise InputError(f"`{other[0]}` does not apply here. It is for a YAML file or for `analyse`.")
    _check_patterns(own, "the keywords")
    return own


def _as_yaml(value: Any) -> Any:
    """Labels such as 1 and True become the text that they have in a sheet."""
    if isinstance(value, Mapping):
        return {str(key): _as_yaml(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(_as_yaml, value))
    return None if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def dataset_keys() -> list[str]:
    """The keys that say how a data set is read."""
    return [key for key in _schema_file("dataset.yaml")["properties"] if key not in LINK_KEYS]


def analysis_keys() -> list[str]:
    """The keys that say what is done with a data set, and have a default."""
    return [key for key in load_defaults() if key in _schema("dataset")["properties"]]


def analysis_settings(spec: Mapping[str, Any], keywords: Mapping[str, Any]) -> Spec:
    """The keywords of `analyse`, laid over a data set's own settings and the defaults."""
    places = {key: keywords.get(key, spec.get(key)) for key in ("mirror", "cache")}
    own = _checked(
        _as_yaml({key: keywords[key] for key in keywords.keys() - places}), "dataset", "the keywords"
    )
    if other := [key for key in own if key in dataset_keys()]:
        raise InputError(f"`{other[0]}` says how data is read. Give it to `read_dataset` or `from_frames`.")
    settings = _merge(_merge(load_defaults(), spec), _with_absolute_paths(own, Path.cwd()))
    return settings | {key: place and str(place) for key, place in places.items()}


def find_dataset(name: str | Path) -> Path:
    """The YAML file of a shipped data set, or the path given."""
    shipped = CONFIG / "datasets" / f"{name}.yaml"
    if Path(name).name == str(name) and shipped.is_file():
        return shipped
    if not Path(name).is_file():
        names = sorted(file.stem for file in shipped.parent.glob("*.yaml")) if "/" not in str(name) else []
        hint = f"The shipped ones are {', '.join(names)}." if names else "Check the path."
        raise InputError(f"{name} is no YAML file and no shipped data set.{_meant(str(name), names)} {hint}")
    return Path(name)


def load_spec(
    name: str | Path | None,
    config: Mapping[str, Any] | None = None,
    keywords: Mapping[str, Any] | None = None,
) -> Spec:
    """A data set's keys laid over the run's settings, with its `name`, its `file` and absolute paths.

    The keys are those of the YAML file `name` and, over them, the `keywords`. With no file, `file` is empty.
    """
    file = None if name is None else find_dataset(name).resolve()
    own = _with_absolute_paths(_checked(read_yaml(file), "dataset", str(file)), file.parent) if file else {}
    given = _checked(_as_yaml(keywords or {}), "dataset", "the keywords")
    own |= _with_absolute_paths(given, Path.cwd())
    _check_together(own, file or "The keywords")
    own |= {key: own[key].upper() for key in ("geo", "platform", "also_on") if key in own}
    if "cohorts" in own:
        own["cohorts"] = [_cohort_spec(entry, file or "the keywords") for entry in own["cohorts"]]
    settings = _merge(load_defaults(), typed(config or {}, _schema("config")))
    shared = {key: value for key, value in settings.items() if key not in _RUN_KEYS}
    source = Path(
        own.get("geo")
        or own.get("matrix")
        or own.get("url")
        or ("cohorts" if "cohorts" in own else "simulated")
    )
    named = file.stem if file else re.split(r"[^\w-]", source.name)[0] or "data"
    return _merge(shared, own) | {"name": named, "file": str(file or "")}


def _cohort_spec(name: str, study: Path | str) -> Spec:
    """Only how a cohort is read counts. Its YAML's analyses are those of a run of it alone."""
    try:
        own = read_yaml(find_dataset(name))
    except InputError as error:
        raise InputError(f"{study}: {error}") from None
    if isinstance(own, Mapping) and (nested := {"cohorts", "cohort_from"} & own.keys()):
        raise InputError(
            f"{study}: {name} has `{min(nested)}`, so it is not one cohort. List the cohorts themselves."
        )
    return source_spec(load_spec(name))


def cohort_specs(spec: Mapping[str, Any]) -> list[Spec]:
    """How to read each of a study's `cohorts`, with the study's mirror and cache."""
    shared = {"is_cohort": True, "mirror": spec.get("mirror"), "cache": spec.get("cache")}
    return [cohort | shared for cohort in spec.get("cohorts", [])]


def _with_absolute_paths(own: Spec, folder: Path) -> Spec:
    def path(text: str) -> str:
        return str((folder / Path(text.replace("\\", "/")).expanduser()).resolve())

    def name_or_path(text: str) -> str:
        """A bare word is a shipped data set or a library of gene sets."""
        return text if re.fullmatch(r"[\w-]+", text) or "://" in text else path(text)

    spec = own | {key: path(own[key]) for key in FILE_KEYS if key in own}
    if own.get("methylation"):
        spec["methylation"] = name_or_path(own["methylation"])
    spec |= {key: list(map(name_or_path, own[key])) for key in ("validate_on", "cohorts") if own.get(key)}
    if "genes" in own:
        spec["genes"] = {
            key: path(names) if isinstance(names, str) else names for key, names in own["genes"].items()
        }
    if gene_sets := own.get("enrichment", {}).get("gene_sets"):
        spec["enrichment"] = own["enrichment"] | {"gene_sets": list(map(name_or_path, gene_sets))}
    if jar := own.get("weka", {}).get("jar"):
        spec["weka"] = own["weka"] | {"jar": path(jar)}
    return spec


def _merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merge(merged[key], value) if both else value
    return merged


@cache
def _schema_file(path: str) -> dict[str, Any]:
    return yaml.load((CONFIG / "schemas" / path).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def _schema(name: str) -> dict[str, Any]:
    """A file's own keys, the settings that both files may hold, and one section per analysis."""
    own = _schema_file(f"{name}.yaml")
    files = sorted((CONFIG / "schemas" / "sections").glob("*.yaml"))
    sections = {file.stem: _schema_file(f"sections/{file.name}") for file in files}
    settings = _schema_file("settings.yaml")["properties"]
    return own | {"properties": own["properties"] | _with_classifiers(settings | sections)}


def _with_classifiers(keys: dict[str, Any]) -> dict[str, Any]:
    """Let every classifier in the table of methods be named, and have a section."""
    keys = {name: {"type": "object"} for name in METHODS} | deepcopy(keys)
    keys["analyses"]["items"]["enum"][:0] = RULE_METHODS
    keys["comparators"]["items"]["enum"] += [name for name in METHODS if name not in RULE_METHODS]
    keys["permutations"]["properties"] = dict.fromkeys(
        CLASSIFIERS, keys["permutations"]["properties"]["weka"]
    )
    return keys


def _checked(values: Any, schema: str, where: str) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise InputError(f"{where} must hold lines of `key: value`. `rulomics init` writes an example.")
    values = typed(values, _schema(schema))
    for error in jsonschema.Draft202012Validator(_schema(schema)).iter_errors(values):
        raise InputError(f"{where}: {_explained(error)}")
    return values


def _explained(error: Any) -> str:
    path = [part for part in error.absolute_path if isinstance(part, str)]
    key, value = f"`{'.'.join(path)}`", error.instance
    if error.validator == "additionalProperties":
        known = error.schema.get("properties", {})
        unknown = next(name for name in value if name not in known)
        hint = _home(unknown) or _meant(unknown, known) or f" The keys are {', '.join(known)}."
        return f"`{'.'.join([*path, str(unknown)])}` is not a key.{hint}"
    if error.validator == "enum":
        choices = list(map(str, error.validator_value))
        return f"{key} cannot be {value!r}.{_meant(value, choices)} Choose from {', '.join(choices)}."
    if error.validator == "type":
        types = [error.validator_value] if isinstance(error.validator_value, str) else error.validator_value
        wanted = " or ".join(_TYPE_WORDS.get(name, name) for name in types)
        return f"{key} must be {wanted}, but is {'empty' if value is None else repr(value)}."
    if error.validator == "minProperties":
        return f"{key} is empty. Fill it in, or leave it out."
    if error.validator == "pattern":
        return f"{key} cannot be {value!r}. {error.schema.get('description', '')}"
    return f"{key}: {error.message}."


def _home(key: str) -> str:
    """Where a misplaced key belongs."""
    run, dataset = (_schema(name)["properties"] for name in ("config", "dataset"))
    if key in run and key not in dataset:
        return " It belongs in the run's config, or after `--config`."
    if key in dataset:
        return " It belongs at the top level of a data set's YAML."
    sections = [f"`{name}`" for name, section in dataset.items() if key in section.get("properties", {})]
    return f" It belongs under {' or '.join(sections)}." if sections else ""


def _meant(word: Any, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(str(word).lower(), list(choices), n=1, cutoff=0.8)
    return f" Did you mean `{close[0]}`?" if close else ""


def _check_together(own: Spec, file: Path | str) -> None:
    """What a schema cannot say in plain words."""
    sources = [key for key in _SOURCE_KEYS if key in own]
    if len(sources) != 1 and sources not in (["geo", "matrix"], ["geo", "url"]):
        raise InputError(
            f"{file} must name its data with one of `geo`, `matrix`, `url`, `simulate` and `cohorts`."
        )
    of_each = [
        key
        for key in own
        if key in dataset_keys() and (key not in _OF_ALL_COHORTS or (key == "group_from" and own[key]))
    ]
    if "cohorts" in own and of_each:
        raise InputError(f"{file}: `{of_each[0]}` belongs in each cohort's own YAML, not beside `cohorts`.")
    _check_patterns(own, file)


def _check_patterns(own: Spec, file: Path | str) -> None:
    if "group_pattern" in own and not own.get("group_from"):
        raise InputError(f"{file}: `group_pattern` needs `group_from`, the field that it is applied to.")
    if "reference_genes" in own and own.get("transform") != "ct":
        raise InputError(f"{file}: `reference_genes` are for qPCR, and need `transform: ct`.")
    rules = [*own.get("classes", {}).values(), *own.get("keep", {}).values()]
    patterns = [rule["pattern"] for rule in rules if isinstance(rule, dict)]
    for pattern in [*patterns, own.get("group_pattern", "")]:
        try:
            re.compile(pattern)
        except re.error as error:
            raise InputError(
                f"{file}: {pattern!r} is not a regular expression ({error}). Put \\ before ( and +."
            ) from None


def local_files(spec: Mapping[str, Any]) -> list[Path]:
    """The user's files that the data set is read from."""
    others = [Path(spec[key]) for key in FILE_KEYS if key in spec and key != "matrix"]
    others += [file for cohort in cohort_specs(spec) for file in local_files(cohort)]
    return [*(matrix_files(Path(spec["matrix"])) if "matrix" in spec else ()), *others]


def is_many_files(matrix: Path) -> bool:
    """Whether `matrix` is a folder or a pattern."""
    return matrix.is_dir() or (glob.escape(str(matrix)) != str(matrix) and not matrix.exists())


def matrix_files(matrix: Path) -> list[Path]:
    """The file itself, the files that match a pattern, or those in a folder and in its subfolders."""
    if not is_many_files(matrix):
        return [matrix]
    folder = next(folder for folder in (matrix, *matrix.parents) if folder.is_dir())
    patterns = ("*", "*/*") if folder == matrix else (str(matrix.relative_to(folder)),)
    files = [file for pattern in patterns for file in folder.glob(pattern) if not file.name.startswith(".")]
    return sorted(file for file in files if file.is_file() and file.stat().st_size < _LARGEST_SAMPLE)


def is_remote(spec: Mapping[str, Any]) -> bool:
    """Whether reading may need a download: the data, a platform's symbols or a species' genes."""
    name = Path(spec.get("matrix", "")).name.lower()
    is_from_geo = "series_matrix" in name or ".soft" in name
    needs_symbols = "symbols" not in spec and ("platform" in spec or is_from_geo)
    is_named = any(key in spec for key in ("geo", "url", "also_on", "organism"))
    return needs_symbols or is_named or any(map(is_remote, cohort_specs(spec)))


def source_spec(spec: Mapping[str, Any]) -> Spec:
    """Only the keys that reading uses, so that changing any other does not read the data again."""
    return {key: spec[key] for key in ("name", "file", "mirror", "cache", *dataset_keys()) if key in spec}
