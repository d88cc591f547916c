"""The libraries that have names: ready-built from a mirror, or built from GO, Reactome and KEGG."""

import gzip
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from rulomics.biology.gene_sets import GeneSet, library_name, read_gmt, write_gmt
from rulomics.biology.library_names import DEFAULT_LIBRARIES, LIBRARIES
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.formats.lines import open_bytes, sha256_of
from rulomics.gene_info import HUMAN
from rulomics.reading.download import Folder, NotFoundError, Remote, fetch

HOSTS = {
    "go": "https://current.geneontology.org",
    "reactome": "https://reactome.org/download/current",
    "kegg": "https://rest.kegg.jp",
}
COLUMNS = ["library", "source", "sha256"]
TRY_AGAIN = "The next run will try again."


def library_organism(data: Dataset) -> str:
    """The organism whose libraries fit. If it is not known, symbols in capitals can only match human ones."""
    symbols = data.symbols[data.symbols != ""]
    return data.organism or (HUMAN if 2 * sum(map(str.isupper, symbols)) > len(symbols) else "")


def gather_libraries(
    wanted: Sequence[str] | None,
    folder: Path,
    *,
    organism: str = HUMAN,
    mirror: Folder = None,
    cache: Folder = None,
    hosts: Mapping[str, str] | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Put each library, named or given by its path, in `folder` as `<library>.gmt`.

    Returns where they came from, and a sentence for each that was left out. That happens only to the
    defaults of `organism`, which `None` stands for; a library that was asked for and cannot be had is an
    error. The sentence ends with `TRY_AGAIN` if the host failed, and not if it merely lacks the file.
    """
    if wanted is None and organism not in DEFAULT_LIBRARIES:
        why = f"there are no default gene sets for {organism}" if organism else "the organism is not known"
        remedy = "Name GMT files in `enrichment.gene_sets`" + ("." if organism else ", or set `organism`.")
        return pd.DataFrame(columns=COLUMNS), [f"Enrichment was left out: {why}. {remedy}"]
    rows, failures = [], dict[str, tuple[list[str], InputError]]()
    for entry in _distinct(DEFAULT_LIBRARIES[organism] if wanted is None else wanted):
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


def go_sets(ontology: Path, annotations: Path, namespace: str) -> list[GeneSet]:
    """The terms of one namespace of `go-basic.obo`, each with the genes of a gzipped GAF file that are
    annotated to it or, through `is_a` and `part_of`, to a term below it."""
    terms = {
        term["id"][0]: term
        for term in _obo_terms(ontology)
        if term["namespace"] == [namespace] and term["is_obsolete"] != ["true"]
    }
    primary = {other: key for key, term in terms.items() for other in (key, *term["alt_id"])}

    @cache
    def lineage(key: str) -> frozenset[str]:
        wholes = [link.split()[1] for link in terms[key]["relationship"] if link.startswith("part_of ")]
        parents = [*(link.split()[0] for link in terms[key]["is_a"]), *wholes]
        return frozenset([key]).union(*(lineage(parent) for parent in parents if parent in terms))

    genes = defaultdict(set)
    for symbol, key in set(_gaf_pairs(annotations)):
        for ancestor in lineage(primary[key]) if key in primary else ():
            genes[ancestor].add(symbol)
    return [(key, terms[key]["name"][0], genes[key]) for key in sorted(genes)]


def go_release(ontology: Path) -> str:
    with ontology.open(encoding="utf-8") as lines:
        return next((line.split(":", 1)[1].strip() for line in lines if line.startswith("data-version:")), "")


def reactome_sets(archive: Path) -> list[GeneSet]:
    """From `ReactomePathways.gmt.zip`, whose lines hold a name, an id and symbols."""
    lines = zipfile.Path(archive, "ReactomePathways.gmt").read_text(encoding="utf-8").splitlines()
    return [(key, name, genes) for name, key, *genes in (line.split("\t") for line in lines if line)]


def kegg_sets(pathways: Path, links: Path, genes: Path) -> list[GeneSet]:
    """From KEGG's `list/pathway/<organism>`, `link/pathway/<organism>` and `list/<organism>`."""
    # A gene's last field is "SYMBOL, ALIAS; description", or the description alone.
    symbols = {row[0]: row[-1].split(";")[0].split(",")[0] for row in _kegg_rows(genes) if ";" in row[-1]}
    members = defaultdict(set)
    for gene, pathway in _kegg_rows(links):
        if gene in symbols:
            members[pathway].add(symbols[gene])
    return [
        (key, name.rsplit(" - ", 1)[0], members[key]) for key, name in _kegg_rows(pathways) if members[key]
    ]


def _kegg_rows(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [[cell.removeprefix("path:") for cell in line.split("\t")] for line in lines if line]


def _obo_terms(path: Path) -> Iterator[dict[str, list[str]]]:
    for stanza in path.read_text(encoding="utf-8").split("\n["):
        if stanza.startswith("Term]"):
            term = defaultdict(list)
            for line in stanza.splitlines():
                tag, _, value = line.partition(": ")
                term[tag].append(value)
            yield term


def _gaf_pairs(path: Path) -> Iterator[tuple[str, str]]:
    """Symbol and term, except where the row denies the annotation (NOT) or says that there is none (ND)."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            if line.strip() and not line.startswith("!"):
                _, _, symbol, qualifier, key, _, evidence, _ = line.split("\t", 7)
                if "NOT" not in qualifier.split("|") and evidence != "ND":
                    yield symbol, key
