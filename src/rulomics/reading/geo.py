"""Where NCBI keeps the files of a series, a platform and a species."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

from rulomics.formats.geo_files import SeveralPlatformsError, check_platform
from rulomics.gene_info import SPECIES
from rulomics.reading.download import Folder, NotFoundError, Remote, fetch, find_copy, list_folder

FTP = "https://ftp.ncbi.nlm.nih.gov/"
QUERY = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
_FOLDERS = {"GSE": "series", "GDS": "datasets", "GPL": "platforms"}


def is_accession(source: str) -> bool:
    return re.fullmatch(r"(GSE|GDS)\d+", source, re.IGNORECASE) is not None


def fetch_accession(accession: str, platform: str | None, *, mirror: Folder, cache: Folder) -> Path:
    """A GDS's SOFT file; or a series' matrix file or, where it has none, its family SOFT file."""
    if accession.startswith("GDS"):
        soft = _remote(accession, f"soft/{accession}.soft.gz", b"!dataset_table_end")
        return fetch(soft, mirror=mirror, cache=cache)
    stems = [f"{accession}-{platform}", accession] if platform else [accession]
    matrices = [
        _remote(accession, f"matrix/{stem}_series_matrix.txt.gz", b"!series_matrix_table_end")
        for stem in stems
    ]
    family = _remote(accession, f"soft/{accession}_family.soft.gz")
    if held := find_copy([*matrices, family], mirror=mirror, cache=cache):
        return held
    try:
        return fetch(*matrices, mirror=mirror, cache=cache)
    except NotFoundError as error:
        missing = error
    names = list_files(accession, "matrix", mirror=mirror)
    if platforms := sorted(set(re.findall(r"-(GPL\d+)_series_matrix", " ".join(names)))):
        check_platform(accession, platform, platforms)
        raise missing if platform else SeveralPlatformsError(accession, platforms)
    try:
        return fetch(family, mirror=mirror, cache=cache)
    except NotFoundError:
        raise NotFoundError(f"{accession} was not found; it may be private. {missing}") from None


def platform_files(platform: str) -> list[Remote]:
    """GEO's annotation of a platform or, as many have none, the submitter's table."""
    end = b"!platform_table_end"
    record = f"{QUERY}?targ=self&acc={platform}&form=text&view=full"
    return [
        _remote(platform, f"annot/{platform}.annot.gz", end),
        Remote(None, f"annotation/{platform}.tsv.gz"),
        Remote(record, None, ending=end + rb"|!Platform_data_row_count = 0\b"),
    ]


def gene_info_file(organism: str) -> Remote:
    path = f"gene/DATA/GENE_INFO/{SPECIES[organism].folder}/{organism.replace(' ', '_')}.gene_info.gz"
    return Remote(FTP + path, path)


def counts_file(series: str) -> Remote:
    """The counts that NCBI has made of a human series' reads."""
    path = f"geo/rnaseq_counts/{_bucket(series)}/{series}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    return Remote(FTP + path, path)


def supplementary_url(series: str, name: str) -> str:
    return FTP + _path(series, f"suppl/{quote(name)}")


def place_in_mirror(url: str) -> str | None:
    """A mirror holds NCBI's files at the paths that they have at NCBI."""
    return unquote(url.removeprefix(FTP)) if url.startswith(FTP) else None


def list_files(series: str, folder: str, *, mirror: Folder) -> list[str]:
    path = _path(series, f"{folder}/")
    return list_folder(FTP + path, path, series, mirror=mirror)


def _bucket(accession: str) -> str:
    return re.sub(r"\d{1,3}$", "nnn", accession)


def _path(accession: str, rest: str) -> str:
    return f"geo/{_FOLDERS[accession[:3]]}/{_bucket(accession)}/{accession}/{rest}"


def _remote(accession: str, rest: str, ending: bytes = b"") -> Remote:
    return Remote(FTP + _path(accession, rest), _path(accession, rest), ending=ending)
