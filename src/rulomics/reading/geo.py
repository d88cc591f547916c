"""From an accession to a local copy of its file."""

import re
from pathlib import Path

from rulomics.formats.geo_files import SeveralPlatformsError, check_platform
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
    folder = _path(accession, "matrix/")
    names = list_folder(FTP + folder, folder, mirror=mirror, cache=cache)
    if platforms := sorted(set(re.findall(r"-(GPL\d+)_series_matrix", " ".join(names)))):
        check_platform(accession, platform, platforms)
        raise missing if platform else SeveralPlatformsError(accession, platforms)
    try:
        return fetch(family, mirror=mirror, cache=cache)
    except NotFoundError:
        raise NotFoundError(f"{accession} was not found; it may be private. {missing}") from None


def fetch_platform(platform: str, *, mirror: Folder, cache: Folder) -> Path:
    """GEO's annotation of a platform or, as many have none, the submitter's table."""
    end = b"!platform_table_end"
    choices = [
        _remote(platform, f"annot/{platform}.annot.gz", end),
        Remote(None, f"annotation/{platform}.tsv.gz"),
        Remote(f"{QUERY}?targ=self&acc={platform}&form=text&view=full", None, ending=end),
    ]
    return fetch(*choices, mirror=mirror, cache=cache)


def _path(accession: str, rest: str) -> str:
    bucket = re.sub(r"\d{1,3}$", "nnn", accession)
    return f"geo/{_FOLDERS[accession[:3]]}/{bucket}/{accession}/{rest}"


def _remote(accession: str, rest: str, ending: bytes = b"") -> Remote:
    return Remote(FTP + _path(accession, rest), _path(accession, rest), ending=ending)
