"""From values as they were given to a data set that can be analysed: the steps, in their order.

Files, frames and AnnData all take them. The steps reuse the memory of the values, so they spoil their input.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulomics.config import check_keywords
from rulomics.data import validate
from rulomics.data.batches import assign_nuisances, warn_of_confounding
from rulomics.data.cohorts import check_cohorts
from rulomics.data.dataset import Dataset, as_fields
from rulomics.data.groups import assign_groups
from rulomics.data.joining import join_sheet
from rulomics.data.labels import assign_classes, typed_sheet
from rulomics.data.non_genes import set_aside_non_genes
from rulomics.data.odd_samples import drop_empty_libraries, odd_samples
from rulomics.data.scale import check_depth_of_classes, choose_scale
from rulomics.data.strays import without_strays
from rulomics.data.transforms import LAST_CYCLE, UNDETECTED
from rulomics.errors import InputError
from rulomics.gene_info import GeneTable, latin_name, shipped_table
from rulomics.identity import organism_of, resolve
from rulomics.names import SYMBOL_COLUMN, clean_symbols, plain, repeated
from rulomics.words import listed


def with_organism(data: Dataset, spec: Mapping[str, Any]) -> Dataset:
    """Record the species: the YAML's `organism`, or else what the ids and GEO say."""
    if "organism" in spec:
        return replace(data, organism=latin_name(spec["organism"]))
    return replace(data, organism=organism_of(data.genes, data.symbols, data.about.get("organism", "")))


def name_genes(data: Dataset, table: GeneTable | None = None) -> Dataset:
    """Give the genes their current symbols, say how many have one, and make the ids unique.

    Without a `table` of the species' genes, only human ids resolve, and other symbols stay as they are.
    """
    data = data if data.organism else with_organism(data, {})
    table = table or shipped_table(data.organism)
    found = resolve(data.genes, data.symbols, table)
    data = replace(data, symbols=np.array(found.symbols, dtype=object))
    data = data.noted(found.summary(data.organism))
    if found.dates:
        data = data.warned(
            f"A spreadsheet seems to have turned gene names into dates: {listed(found.dates)}. They get no "
            "symbol, since 1-Mar may have been MARCH1 or MARC1. Export the file again with the names as text."
        )
    return validate.check_gene_ids(data)


def prepare(data: Dataset, spec: Mapping[str, Any]) -> Dataset:
    """Give the samples their roles, and put the values on their scale, as the YAML's keys in `spec` say."""
    data = replace(drop_empty_libraries(validate.drop_empty_samples(data)), kind=spec.get("kind", data.kind))
    data, classes = assign_classes(data, spec)
    if "simulate" not in spec:
        asked, references = spec.get("transform", "auto"), spec.get("reference_genes", ())
        data = choose_scale(without_strays(data), asked, references)
        if len(failed := data.samples[np.isnan(data.values).all(axis=1)] if references else ()):
            raise InputError(
                f"a reference gene is undetected or missing in {listed(failed)}. `exclude` them."
            )
    data = assign_groups(data, classes, spec).with_labels(classes=classes)
    data = assign_nuisances(data, spec)
    if "simulate" not in spec and spec.get("transform", "auto") == "auto":
        check_depth_of_classes(data)
    if spec.get("is_cohort"):  # the joined cohorts are checked together
        return typed_sheet(data)
    data = warn_of_confounding(typed_sheet(check_cohorts(data) if data.roles.cohort_from else data))
    return data.warned(*odd_samples(data))


def from_frames(
    values: pd.DataFrame, samples: pd.DataFrame, name: str = "data", symbols: Any = None, **settings: Any
) -> Dataset:
    if not isinstance(values, pd.DataFrame) or not isinstance(samples, pd.DataFrame | pd.Series):
        raise InputError("`values` and `samples` must be DataFrames, each with the sample ids as its index.")
    spec, sheet = check_keywords(settings), pd.DataFrame(samples)
    genes, ids, in_sheet = (_texts(labels) for labels in (values.columns, values.index, sheet.index))
    if twice := repeated(map(str, sheet.columns)):
        raise InputError(f"`samples` has two columns named {twice[0]!r}. Rename or remove one.")
    if set(ids).isdisjoint(in_sheet) and not set(genes).isdisjoint(in_sheet):
        raise InputError("`values` has the samples in its columns. Pass `values.T`, samples × genes.")
    if set(ids).isdisjoint(in_sheet):
        for column, cells in as_fields(sheet).items():
            if set(ids) <= set(cells):
                raise InputError(f"The tables are joined by index. Pass `samples.set_index({column!r})`.")
    if isinstance(symbols, str | Path):
        raise InputError("Here `symbols` is no file, but a dict or Series of ids and symbols, or a list.")
    if isinstance(symbols, Mapping | pd.Series):
        symbols = list(map(dict(symbols.items()).get, values.columns))
    if spec.get("transform") == "ct":
        values = values.map(lambda cell: LAST_CYCLE if str(cell).strip().lower() in UNDETECTED else cell)
    validate.check_symbols(symbols, len(genes))
    named = None if symbols is None else clean_symbols(_texts(symbols))
    data = Dataset.of(
        "`values`", np.array(validate.as_numbers(values, "`values`"), order="C"), genes, ids, named
    )
    data = name_genes(with_organism(validate.check_table(set_aside_non_genes(data)), spec))
    data = join_sheet(data, "`samples`", in_sheet, as_fields(sheet), spec)
    return replace(validate.drop_empty_genes(prepare(data, spec)), name=name)


def from_anndata(adata: Any, layer: str | None, symbols: Any = None, **settings: Any) -> Dataset:
    if not hasattr(adata, "obs_names"):
        raise InputError(
            "`from_anndata` needs an AnnData. Tables go to `from_frames`, files to `read_dataset`."
        )
    values, found = anndata_parts(adata, layer, symbols if isinstance(symbols, str) else None)
    given = found if symbols is None or isinstance(symbols, str) else symbols
    return from_frames(values, adata.obs, symbols=given, **settings)


def anndata_parts(
    adata: Any, layer: str | None, column: str | None, name: str = "The AnnData", key: str = "layer"
) -> tuple[pd.DataFrame, list[str] | None]:
    """The dense values, and the symbols in `var`'s `column` or in one that is named like it."""
    if (adata.X is None) if layer is None else (layer not in adata.layers):
        raise InputError(f"{name} has no {layer or 'X'!r}. Set `{key}` to one of {list(adata.layers)}.")
    if column and column not in adata.var:
        raise InputError(f"`var` has no column {column!r}. Set `symbols` to one of {list(adata.var)}.")
    validate.check_size(name, genes=adata.n_vars, samples=adata.n_obs)
    column = column or next((own for own in adata.var if SYMBOL_COLUMN.fullmatch(plain(own))), None)
    return (adata.to_memory() if adata.isbacked else adata).to_df(layer), _texts(
        adata.var[column]
    ) if column else None


def _texts(labels: Any) -> list[str]:
    return [text.strip() for text in as_fields(pd.DataFrame({"": list(labels)}))[""]]
