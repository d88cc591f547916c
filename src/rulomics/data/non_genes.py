"""Telling genes from what stands among them: labels, clinical values and the summaries of counting programs.

A coded class or a survival time that passed for a gene would give the answer away.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset, as_fields
from rulomics.identity import is_gene_id, is_human_gene
from rulomics.names import ABOUT_SAMPLES, are_symbols, gene_key, numbered
from rulomics.words import listed

PROBE_ENDINGS = ("_at", "_st")  # Affymetrix names its control probes in words

# HTSeq's and STAR's, as they and R spell them.
_SUMMARY = re.compile(
    r"X?__[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
)
_WORD_TRAITS = [re.compile(trait) for trait in (r"(?!orf)[a-z]{3}", r"[ _(]", r"^[a-z]")]
_NUMBERED = re.compile(r"[^(\d]*\d[^(]*")  # as assays and microRNAs are; `Ki67 (%)` has a unit
_NO_DIGITS = str.maketrans("", "", "0123456789")
_RARE = 0.05
_FEWEST = 3  # genes, to show what genes look like
_MOST = 200  # names that are looked at: at each end, and in the middle
_FAMILY = 5  # ids that differ only in their digits were numbered by a database
_PANEL = 1000  # genes
_LONGEST_GAP = 4


def set_aside_non_genes(data: Dataset, wanted: Collection[str] = ()) -> Dataset:
    """Drop the summaries, and make fields of what describes the samples, unless it is a `wanted` gene."""
    ids = data.genes.tolist()
    named = {at for at, gene in enumerate(ids) if _SUMMARY.fullmatch(gene) or ABOUT_SAMPLES.fullmatch(gene)}
    summaries = sorted(at for at in named if _SUMMARY.fullmatch(ids[at]))
    labels = named | _unlike_genes(data, named)
    if labels and wanted:
        keys = set(map(gene_key, wanted))
        labels = {at for at in labels if gene_key(ids[at]) not in keys}
    if summaries:
        data = data.noted(f"Dropped as a counting program's summary: {listed(data.genes[summaries])}.")
    return _set_aside(data, sorted(labels.difference(summaries)), summaries)


def set_aside_fields(data: Dataset, named: Iterable[str], classes: str | None) -> Dataset:
    """Take from the genes what is named like a field, of the sheet or `named`, or repeats the `classes`.

    A real gene stays unless it only holds codes, as where `TP53` says who has a mutation.
    """
    fields = {re.sub(r"[ ._-]", mark, name.lower()) for name in (*data.fields, *named) for mark in " ._-"}
    found = {
        at
        for at, gene in enumerate(data.genes.tolist())
        if gene.lower() in fields
        and (_holds_codes(data.values[:, at]) or not (data.symbols[at] and _is_gene(gene)))
    }
    if classes in data.fields and len(data.samples) >= 10:
        codes = pd.factorize(np.array(data.fields[classes]))[0]
        repeats = np.arange(len(data.genes))
        for sample, first in enumerate(np.unique(codes, return_index=True)[1][codes]):
            repeats = repeats[data.values[sample, repeats] == data.values[first, repeats]]
        found.update(at for at in _strangers(data, repeats) if _holds_codes(data.values[:, at]))
    return _set_aside(data, sorted(found))


def _set_aside(data: Dataset, labels: list[int], dropped: Sequence[int] = ()) -> Dataset:
    if labels:
        names = numbered([*data.fields, *data.genes[labels]])[len(data.fields) :]
        fields = as_fields(pd.DataFrame(data.values[:, labels], columns=names))
        data = replace(data, sheet=pd.DataFrame(data.fields | fields, data.sheet.index)).warned(
            f"Taken to describe the samples, and not as genes: {listed(map(repr, data.genes[labels]), 40)}. "
            "If one is a gene, give it its symbol or its id."
        )
    unwanted = [*labels, *dropped]
    return (
        data.take(columns=np.delete(np.arange(len(data.genes)), unwanted), overwrite=True)
        if unwanted
        else data
    )


def _is_gene(name: str) -> bool:
    return is_gene_id(name) or name.endswith(PROBE_ENDINGS) or is_human_gene(name)


def _strangers(data: Dataset, among: Iterable[int]) -> list[int]:
    """Those genes whose ids are no symbol, no accession and none of a numbered family."""
    stems = "\n".join(gene.replace("\n", " ") for gene in data.genes).translate(_NO_DIGITS).split("\n")
    sizes = Counter(stems)
    return [
        at
        for at in among
        if stems[at]
        and sizes[stems[at]] < _FAMILY
        and not _is_gene(data.genes[at])
        and not is_human_gene(data.symbols[at])
    ]


def _is_whole(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return bool(len(known) and known.min() < known.max() and (known == known.round()).all())


def _holds_codes(values: Floats) -> bool:
    """A few whole numbers that each recur, and not mostly one, as the counts of a rare gene are."""
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return _is_whole(values) and sizes.min() > 1 and sizes.max() <= 0.9 * sizes.sum()


def _word_traits(name: str) -> list[bool]:
    return [trait.search(name) is not None for trait in _WORD_TRAITS]


def _unlike_genes(data: Dataset, named: set[int]) -> set[int]:
    """What is no known gene, and differs from the bulk of the rest in its name, its values or both.

    A whole genome has oddly named genes, so there it must hold codes, or stand at one of the table's ends
    with the rows that are `named` as no genes. A name alone is a sign only among real genes.
    """
    count = len(data.genes)
    strangers = _strangers(data, range(count))
    others = np.delete(np.arange(count), strangers)
    if not strangers or len(others) < max(_FEWEST, len(strangers) / 2) or len(data.samples) < 2:
        return set()
    usual = others[:: max(1, len(others) // _MOST)]
    is_rare = np.mean([_word_traits(name) for name in data.genes[usual]], axis=0) <= _RARE
    unnumbered = {at for at in strangers if not _NUMBERED.fullmatch(data.genes[at])}
    worded = {at for at in unnumbered if (_word_traits(data.genes[at]) & is_rare).any()}
    has_fractions = np.mean([_is_whole(data.values[:, at]) for at in usual]) <= _RARE
    are_real = np.mean(list(map(_is_gene, data.genes[usual]))) > 0.5
    whole = {at for at in strangers if has_fractions and _is_whole(data.values[:, at])}
    odd = whole | (worded if are_real else set())
    if count <= _PANEL:
        found = odd
    else:
        added, ends = odd | named, (range(count), range(count - 1, -1, -1))
        found = {at for end in ends for at in takewhile(added.__contains__, end)}
    return found | {at for at in unnumbered & (whole | worded) if _holds_codes(data.values[:, at])}


def with_covariates(
    names: Sequence[str], known: Collection[int], is_whole: Callable[[int], bool] = lambda at: False
) -> set[int]:
    """Of a table with samples in rows, the columns `known` to be no genes, and those that stand with them.

    A column at the table's ends joins them if it lies between two of them, or if it has a trait that the
    genes in the middle lack: whole numbers, a name in words or, among numbered probes, one without a digit.
    """
    width = len(names)
    reach = min(width // 3, _MOST)
    middle = range(reach, width - reach, max(1, width // _MOST))
    are_probes = not are_symbols([names[at] for at in middle])

    def traits(at: int) -> list[bool]:
        word, *others = _word_traits(names[at])
        finer = [are_probes and not re.search(r"\d", names[at]), *others]
        return [is_whole(at), word, *(finer if len(middle) >= 10 else ())]

    is_rare = np.mean(list(map(traits, middle)), axis=0) <= _RARE if len(middle) >= _FEWEST else False

    def is_odd(at: int) -> bool:
        signs = np.logical_and(traits(at), is_rare)
        return not names[at].endswith(PROBE_ENDINGS) and bool(
            signs[0] or (signs.any() and not is_human_gene(names[at]))
        )

    found = set(known)
    for end in (range(reach), range(width - 1, width - 1 - reach, -1)):
        for step, at in enumerate(end):
            if not (is_odd(at) or any(further in known for further in end[step : step + 1 + _LONGEST_GAP])):
                break
            found.add(at)
    return found
