"""Several studies as one data set. No value is corrected, so a later patient can be predicted alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rulomics.arrays import Ints
from rulomics.data.batches import assign_nuisances, warn_of_confounding
from rulomics.data.dataset import Dataset
from rulomics.data.labels import assign_classes, exclude_samples, typed_sheet
from rulomics.data.likeness import near_duplicates
from rulomics.data.odd_samples import odd_samples
from rulomics.data.transforms import TRANSFORMS
from rulomics.errors import InputError
from rulomics.identity import JOINT
from rulomics.names import ACCESSION, is_patient_field, numbered
from rulomics.words import counted, listed, tallied

_ROLE_COLUMNS = ["class", "cohort", "batch", "patient"]
_FEWEST_GENES = 2
_GENES_COMPARED = 4000
_LEAST_LIKENESS = 0.3  # the mean profiles of one tissue correlate by 0.5 or more, even between old platforms


def join_cohorts(cohorts: Iterable[Dataset], /, name: str = "cohorts", **settings: Any) -> Dataset:
    """Join data sets, each on its own scale, on the genes that all of them measure.

    A gene's value is that of its highest probe in each sample, as in prediction: no label and no other
    sample has a say.

    Parameters
    ----------
    cohorts : iterable of Dataset
        They must name their classes alike. Some may hold one class only.
    name : str
    **settings
        The YAML's `case`, `covariates` and `exclude`; and `group_from=None` if no patient is in two cohorts.

    Examples
    --------
    >>> data = join_cohorts([read_dataset("london.yaml"), read_dataset("india.yaml")], case="active")
    """
    parts = list(map(one_column_a_gene, cohorts))
    parts = [
        replace(part, name=own)
        for part, own in zip(parts, numbered([part.name for part in parts]), strict=True)
    ]
    _check_alike(parts)
    genes, costs = _shared_genes(parts)
    data = _stacked([part.take(columns=pd.Index(part.genes).get_indexer(genes)) for part in parts], name)
    data = data.noted(*costs).warned(*_unlike_cohorts(data))
    data = exclude_samples(data, settings["exclude"]) if settings.get("exclude") else data
    declared = {part.settings["case"] for part in parts if "case" in part.settings}
    if len(declared) > 1 and not settings.get("case"):
        raise InputError(
            f"the cohorts differ in `case` ({listed(sorted(declared))}). Set it beside `cohorts`."
        )
    data, _ = assign_classes(
        data, {"class_from": "class", "case": settings.get("case") or min(declared, default=None)}
    )
    data = _with_patients(data, across="group_from" not in settings)
    shared = [
        field for field in parts[0].roles.covariates if all(field in part.roles.covariates for part in parts)
    ]
    roles = {"cohort_from": "cohort", "batch_from": None, "covariates": settings.get("covariates", shared)}
    data = assign_nuisances(data, roles)
    if any(part.batches is not None for part in parts):
        data = replace(data, roles=replace(data.roles, batch_from=("batch",)))
    else:
        data = replace(data, sheet=data.sheet.drop(columns="batch"))
    data = warn_of_confounding(typed_sheet(check_cohorts(data)))
    return data.warned(*odd_samples(data))


def check_cohorts(data: Dataset) -> Dataset:
    """Keep the genes that all cohorts measure, and refuse a class that cannot be told from its cohorts."""
    sizes = pd.crosstab(data.sheet[data.roles.cohort_from], data.classes)
    is_mixed = (sizes > 0).sum(axis=1) > 1
    if len(sizes) < 2:
        raise InputError(f"all samples are of the cohort {sizes.index[0]!r}. Two or more are needed.")
    if apart := list(sizes.columns[sizes[is_mixed].sum() == 0]):
        raise InputError(
            f"no cohort holds {apart[0]!r} beside another class, so that class cannot be told from its "
            f"cohorts ({listed(sizes.index[sizes[apart[0]] > 0])}). If they spell a class in several ways, "
            f"give it one name with `classes`. The classes are {tallied(data.classes)}."
        )
    data = _on_genes_of_all(data)
    if alone := list(sizes.index[~is_mixed]):
        return data.noted(f"Cohorts of one class count only toward that class's accuracy: {listed(alone)}.")
    return data


def _on_genes_of_all(data: Dataset) -> Dataset:
    """A merged matrix is blank where a cohort's platform lacks a gene."""
    is_blank = np.isnan(data.values)
    lacks = np.array([is_blank[data.cohorts == at].all(axis=0) for at in range(len(data.cohort_names))])
    if (shared := ~lacks.any(axis=0)).all():
        return data
    costs = listed(
        (
            f"{name} lacks {own.sum():,}"
            for name, own in zip(data.cohort_names, lacks, strict=True)
            if own.any()
        ),
        30,
    )
    said = f"{counted(shared.sum(), 'row')} of {len(data.genes):,} have values in every cohort ({costs})"
    if shared.sum() < _FEWEST_GENES:
        raise InputError(f"only {said}. Give each cohort a file of its own, and list those in `cohorts`.")
    return data.take(columns=shared).noted(f"{said}. The others are left out.")


def one_column_a_gene(data: Dataset) -> Dataset:
    """Probes of several genes or of none are dropped. CpG sites, and files without symbols, keep ids."""
    if data.kind == "methylation" or not data.symbols.any() or data.genes is data.symbols:
        return data
    named = np.flatnonzero([bool(symbol) and JOINT not in symbol for symbol in data.symbols])
    order = named[np.argsort(data.symbols[named], kind="stable")]
    genes, starts = np.unique(data.symbols[order], return_index=True)
    values = np.array([np.fmax.reduceat(sample[order], starts) for sample in data.values])
    return replace(data, values=values, genes=genes, symbols=genes)


def _check_alike(parts: Sequence[Dataset]) -> None:
    if len(parts) < 2:
        raise InputError("`cohorts` needs two data sets or more.")
    for what, told in (("kind of values", "kind"), ("species", "organism")):
        kinds = {getattr(part, told): part.name for part in parts if getattr(part, told)}
        if len(kinds) > 1:
            raise InputError(
                f"the cohorts differ in their {what}: {listed(f'{n} is {k}' for k, n in kinds.items())}."
            )
    if len(on_ct := [part.name for part in parts if part.transform == "ct"]) not in (0, len(parts)):
        raise InputError(
            f"{listed(on_ct)} holds Ct values, which cannot be joined with arrays or RNA-seq. Train on "
            "those, and move the model with `rulomics recalibrate`."
        )


def _shared_genes(parts: Sequence[Dataset]) -> tuple[list[str], list[str]]:
    """The genes of every cohort, and sentences on what each cohort brings and costs."""
    counts = Counter(gene for part in parts for gene in part.genes)
    shared = sorted(gene for gene, count in counts.items() if count == len(parts))
    if len(shared) < _FEWEST_GENES:
        examples = listed((f"{part.name} has {listed(part.genes, 2)}" for part in parts), 30)
        raise InputError(
            f"the cohorts share {counted(len(shared), 'gene')}: {examples}. Give `symbols` or `platform` "
            "to a cohort that has ids alone."
        )
    nearly = {gene for gene, count in counts.items() if count == len(parts) - 1}
    said = [
        f"{len(parts)} cohorts were joined on the {len(shared):,} genes that all of them measure, each gene "
        "by its highest probe in a sample. Nothing was corrected across samples."
    ]
    for part in parts:
        lacking = sorted(nearly.difference(part.genes))
        cost = f" It alone lacks {counted(len(lacking), 'gene')}: {listed(lacking, 5)}." if lacking else ""
        size = f"{tallied(part.classes)} and {counted(len(part.genes), 'gene')}"
        said.append(f"{part.name} has {size}; the values were {TRANSFORMS[part.transform].does}.{cost}")
    return shared, said


def _stacked(parts: Sequence[Dataset], name: str) -> Dataset:
    """The samples of cohorts that have the same genes. A sample id that repeats gets its cohort's name."""
    seen = Counter(sample for part in parts for sample in part.samples)
    sheets = []
    for part in parts:
        sheet = pd.DataFrame(part.fields, part.sheet.index)
        batches = sheet[list(part.roles.batch_from)].agg(" ".join, axis=1) if part.roles.batch_from else ""
        sheet = sheet.drop(columns=[part.roles.class_from, *part.roles.batch_from], errors="ignore")
        sheet.columns = pd.Index(numbered([*_ROLE_COLUMNS, *sheet])[len(_ROLE_COLUMNS) :])
        patients = part.samples if part.groups is None else part.groups
        roles = part.classes, part.name, f"{part.name} " + batches, patients
        sheet = sheet.assign(**dict(zip(_ROLE_COLUMNS, roles, strict=True)))
        sheets.append(sheet.rename(lambda own, at=part.name: f"{at}:{own}" if seen[own] > 1 else own))
    first, transforms = parts[0], {part.transform for part in parts}
    sizes = np.concatenate(
        [np.full(len(p.samples), np.nan) if p.library_sizes is None else p.library_sizes for p in parts]
    )
    joined = pd.concat(sheets).fillna("")
    return Dataset.of(
        name,
        np.vstack([part.values for part in parts]),
        first.genes,
        joined.index,
        first.symbols,
        joined.to_dict("list"),
        kind=first.kind,
        organism=max(part.organism for part in parts),
        transform=first.transform if len(transforms) == 1 else "none",
        library_sizes=None if np.isnan(sizes).all() else sizes,
        warnings=[f"{part.name}: {warning}" for part in parts for warning in part.warnings],
        notes=[f"{part.name}: {note}" for part in parts for note in part.notes],
        sources={f"{part.name}: {file}": digest for part in parts for file, digest in part.sources.items()},
    )


def _unlike_cohorts(data: Dataset) -> Iterator[str]:
    means = pd.DataFrame(_some_genes(data)).groupby(data.fields["cohort"]).mean()
    likeness = means.T.corr("spearman").mask(np.eye(len(means), dtype=bool)).max()
    if means.shape[1] >= 50 and len(unlike := likeness.index[likeness < _LEAST_LIKENESS]):
        yield (
            f"The genes' levels in {listed(unlike)} are unlike those in any other cohort, as with two-colour "
            "ratios, centred genes or another tissue. Cuts need `rulomics recalibrate` to carry over."
        )


def _some_genes(data: Dataset) -> np.ndarray:
    return data.values[:, :: -(-len(data.genes) // _GENES_COMPARED)]


def _with_patients(data: Dataset, across: bool) -> Dataset:
    """Each cohort's patients, joined with those of other cohorts that are the same people."""
    cohorts = np.array(data.fields["cohort"], dtype=object)
    names = cohorts + ":" + np.array(data.fields["patient"], dtype=object)
    own = pd.factorize(names)[0]
    sets = [rows for rows in _same_people(data, cohorts, across) if len(set(cohorts[rows])) > 1]
    links = np.array([(own[rows[0]], own[row]) for rows in sets for row in rows], dtype=np.intp).reshape(
        -1, 2
    )
    people = connected_components(coo_array((np.ones(len(links)), links.T), (len(own), len(own))))[1][own]
    data = replace(data, sheet=data.sheet.drop(columns="patient"))
    if sets:
        examples = listed((" = ".join(data.samples[rows]) for rows in sets), 3)
        data = data.warned(
            f"Patients in more than one cohort ({len(set(people[np.concatenate(sets)]))}), by their "
            f"ids or their values ({examples}). None trains a model that is tested on it. If the ids "
            "only look alike, set `group_from: null` beside `cohorts`."
        )
    if len(set(people)) == len(people):
        return data
    return data.with_labels(groups=pd.Series(names).groupby(people).transform("first"))


def _same_people(data: Dataset, cohorts: np.ndarray, by_patient_id: bool) -> Iterator[Ints]:
    """Sets of rows with one accession, one id that is no running number, or nearly the same values."""
    rows_of: Mapping[str, set[int]] = defaultdict(set)
    fields = [cells for name, cells in data.fields.items() if is_patient_field(name)]
    sizes = Counter(cohorts)
    for row, sample in enumerate(data.samples):
        if ACCESSION.fullmatch(own := sample.rpartition(":")[2]):
            rows_of[own].add(row)
    for cells in fields if by_patient_id else []:
        for row, cell in enumerate(cells):
            number = re.fullmatch(r".*[A-Za-z]\D*(\d{4,})", cell)
            if ACCESSION.fullmatch(cell) or (number and int(number[1]) > 10 * sizes[cohorts[row]]):
                rows_of[cell].add(row)
    yield from (np.array(sorted(rows)) for rows in rows_of.values())
    values = pd.DataFrame(_some_genes(data))
    yield from near_duplicates(values.to_numpy(), []).copies
    yield from near_duplicates((values - values.groupby(cohorts).transform("mean")).to_numpy(), []).replicates
