"""Gene sets from the files that GO, Reactome and KEGG publish."""

import gzip
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from rulomics.biology.gene_sets import GeneSet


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
