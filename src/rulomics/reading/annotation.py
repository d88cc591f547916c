"""Giving genes their symbols with what may have to be downloaded: a platform's table and a species' genes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rulomics.data import validate
from rulomics.data.build import name_genes, with_organism
from rulomics.data.dataset import Dataset
from rulomics.errors import OUTAGES, InputError
from rulomics.formats.lines import sha256_of
from rulomics.formats.symbol_maps import look_up, read_symbols
from rulomics.gene_info import HUMAN, SPECIES, GeneTable, latin_name
from rulomics.identity import are_genes, current_symbols, measured, symbol_keys
from rulomics.reading.download import Remote, fetch, find_copy, is_url, where
from rulomics.reading.geo import gene_info_file, platform_files

Settings = Mapping[str, Any]


def prepare_genes(data: Dataset, spec: Settings) -> Dataset:
    """Check the ids, and give the genes their symbols. With `offline` in `spec`, no host is asked.

    Reading goes on without a download that fails, and says so.
    """
    data = validate.check_table(data)
    file, failure = Path(spec["symbols"]) if "symbols" in spec else None, ""
    if (platform := _platform(data.about, spec)) and not (data.symbols.any() or are_genes(data.genes)):
        file, failure = _obtain(f"{platform}'s annotation", platform_files(platform), spec)
    if file:
        given = look_up(read_symbols(file, data.genes), data.genes)
        data = with_source(replace(data, symbols=given), file)
        if not given.any() and "symbols" in spec:
            data = data.warned(f"{file.name} has a symbol for none of the genes. Check its column of ids.")

    data, table = with_organism(data, spec), None
    if not failure and (remote := _gene_info(data.organism)):
        file, failure = _obtain(f"NCBI's genes of {data.organism}", [remote], spec)
        if file:
            data, table = with_source(data, file), GeneTable(file)
    data = name_genes(data, table)

    if failure and 2 * np.count_nonzero(data.symbols) > len(data.genes):
        return data.noted(f"The symbols are those that the file gives. {failure}")
    if failure:
        failure = f"Genes keep their ids; `symbols` can name a file of their symbols. {failure}"
        _ask_again_next_run(failure, spec)
        return data.warned(failure)
    if platform and not data.symbols.any() and "symbols" not in spec and not spec.get("offline"):
        return data.warned(f"{platform}'s table names no genes. Name a map of their symbols with `symbols`.")
    return data


def fetch_annotation(about: Mapping[str, str], spec: Settings) -> None:
    """Fill the cache with what `prepare_genes` and `keep_shared` will ask for, as far as it is known."""
    if "also_on" in spec:
        fetch(*platform_files(spec["also_on"]), **where(spec))
    failure = ""
    if platform := _platform(about, spec):
        failure = _obtain(f"{platform}'s annotation", platform_files(platform), spec)[1]
    if failure:
        _ask_again_next_run(failure, spec)
    elif remote := _gene_info(latin_name(spec.get("organism") or about.get("organism", ""))):
        with suppress(InputError):  # reading knows whether it is missed
            fetch(remote, **where(spec))


def keep_shared(data: Dataset, spec: Settings) -> Dataset:
    """Keep the genes that the platform `also_on` measures too."""
    platform = spec["also_on"]
    file = fetch(*platform_files(platform), **where(spec))
    listed = list(read_symbols(file, ()).values())
    theirs = {key for text in {*listed, *current_symbols(listed)} for key in symbol_keys(text)}
    keep = np.array([not theirs.isdisjoint(symbol_keys(symbol)) for symbol in data.symbols])
    if not keep.any():
        raise InputError(
            f"no gene has a symbol that is also on {platform}. Correct `also_on`, or give the genes their "
            "symbols with `symbols` or `platform`."
        )
    data = with_source(data, file).take(columns=keep, overwrite=True)
    return data.noted(f"Only what is also on {platform} is used: {measured(data.genes, data.symbols)}.")


def with_source(data: Dataset, file: Path) -> Dataset:
    return replace(data, sources=data.sources | {file.name: sha256_of(file)})


def _platform(about: Mapping[str, str], spec: Settings) -> str | None:
    """The platform whose table gives the symbols. A sequencer has no table."""
    if "symbols" in spec or about.get("sequencing"):
        return None
    return spec.get("platform") or about.get("platform")


def _gene_info(organism: str) -> Remote | None:
    return gene_info_file(organism) if organism in SPECIES and organism != HUMAN else None


def _obtain(what: str, choices: Sequence[Remote], spec: Settings) -> tuple[Path | None, str]:
    """The file, or why there is none."""
    if spec.get("offline"):
        return find_copy(choices, **where(spec)), ""
    try:
        return fetch(*choices, **where(spec)), ""
    except InputError as error:
        return None, f"{what} could not be had: {error}"


def _ask_again_next_run(failure: str, spec: Settings) -> None:
    """A host may be back by then, whereas a mirror's folder will still lack the file."""
    if not spec.get("mirror") or is_url(spec["mirror"]):
        OUTAGES.warning(failure)
