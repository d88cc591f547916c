"""The libraries that have names: ready-built from a mirror, or built from their publishers' files."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from rulomics.biology.databases import go_release, go_sets, kegg_sets, reactome_sets
from rulomics.biology.gene_sets import GeneSet, library_name, read_gmt, write_gmt
from rulomics.biology.names import DEFAULT_LIBRARIES, LIBRARIES
from rulomics.data.download import Folder, NotFoundError, Remote, fetch
from rulomics.data.files import open_bytes, sha256_of
from rulomics.errors import InputError

HOSTS = {
    "go": "https://current.geneontology.org",
    "reactome": "https://reactome.org/download/current",
    "kegg": "https://rest.kegg.jp",
}
COLUMNS = ["library", "source", "sha256"]
TRY_AGAIN = "The next run will try again."


def gather_libraries(
    wanted: Sequence[str] | None,
    folder: Path,
    *,
    mirror: Folder = None,
    cache: Folder = None,
    hosts: Mapping[str, str] | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Put each library, named or given by its path, in `folder` as `<library>.gmt`.

    Returns where they came from, and a sentence for each that was left out. That happens only to the
    defaults, which `None` stands for; a library that was asked for and cannot be had is an error. The
    sentence ends with `TRY_AGAIN` if the host failed, and not if it merely lacks the file.
    """
    rows, failures = [], dict[str, tuple[list[str], InputError]]()
    for entry in _distinct(DEFAULT_LIBRARIES if wanted is None else wanted):
        file = folder / f"{library_name(entry)}.gmt"
        origin = LIBRARIES[entry][0] if entry in LIBRARIES and not mirror else entry
        if origin in failures:  # a host that has just failed is not waited for again
            failures[origin][0].append(entry)
            continue
        try:
            source = _obtain(entry, file, mirror, cache, HOSTS | dict(hosts or {}))
            rows.append((library_name(entry), source, sha256_of(file)))
        except InputError as error:
            if wanted is not None:
                raise InputError(f"enrichment.gene_sets: {error}") from None
            failures[origin] = [entry], error
    notes = [
        f"Enrichment in {', '.join(entries)} was left out. {error} "
        + ("`--forcerun gene_sets` asks again." if isinstance(error, NotFoundError) else TRY_AGAIN)
        for entries, error in failures.values()
    ]
    return pd.DataFrame(rows, columns=COLUMNS), notes


def _distinct(entries: Sequence[str]) -> Sequence[str]:
    names = [library_name(entry) for entry in entries]
    if twice := [entry for entry, name in zip(entries, names, strict=True) if names.count(name) > 1]:
        raise InputError(f"enrichment.gene_sets: {' and '.join(twice)} would share a name. Rename a file.")
    return entries


def _obtain(entry: str, file: Path, mirror: Folder, cache: Folder, hosts: dict[str, str]) -> str:
    """Write a library to `file`, and say where it is from."""
    if entry in LIBRARIES and not mirror:
        sets, source = _build(entry, cache, hosts)
        write_gmt(sets, file)
        return source
    if entry in LIBRARIES:
        # KEGG's licence forbids passing its sets on, which a mirror may say in the file's name.
        stems = [entry, f"{entry}_local_only"] if LIBRARIES[entry][0] == "kegg" else [entry]
        places = [f"gene_sets/{stem}{ending}" for stem in stems for ending in (".gmt.gz", ".gmt")]
        ready = fetch(*(Remote(None, place) for place in places), mirror=mirror, cache=cache)
    elif not (ready := Path(entry)).is_file():
        raise InputError(f"{entry} is neither a GMT file nor one of the libraries {', '.join(LIBRARIES)}.")
    read_gmt(ready)  # so that a fault is reported under the file's own name
    with open_bytes(ready) as stream:
        file.write_bytes(stream.read())
    return f"{ready.name} in the mirror" if entry in LIBRARIES else ready.name


def _build(name: str, cache: Folder, hosts: dict[str, str]) -> tuple[list[GeneSet], str]:
    database, organism, namespace = LIBRARIES[name]
    host = hosts[database].rstrip("/")

    def get(path: str) -> Path:
        return fetch(Remote(f"{host}/{path}", None), cache=cache)

    try:
        if database == "go":
            ontology = get("ontology/go-basic.obo")
            sets = go_sets(ontology, get(f"annotations/gaf/{organism}.gaf.gz"), namespace)
            host += f" ({go_release(ontology)})"
        elif database == "reactome":
            sets = reactome_sets(get("ReactomePathways.gmt.zip"))
        else:
            sets = kegg_sets(
                *(get(f"{path}/{organism}") for path in ("list/pathway", "link/pathway", "list"))
            )
    except InputError:
        raise
    except (LookupError, OSError, ValueError, zipfile.BadZipFile):
        sets = []
    if not sets:
        raise NotFoundError(
            f"The files at {host} are not in the format expected for {name}. Give a GMT file."
        )
    return sets, host
