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

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset, as_fields
from rulomics.identity import is_gene_id, is_human_gene, may_be_human_gene
from rulomics.names import ABOUT_SAMPLES, are_symbols, gene_key, numbered
from rulomics.words import listed

PROBE_ENDINGS = ("_at", "_st")  # Affymetrix names its control probes in words

# HTSeq's and STAR's, as they and R spell them.
_SUMMARY = re.compile(
    r"X?__[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
)
_WORD_TRAITS = [re.compile(trait) for trait in (r"(?!orf)[a-z]{3}", r"[ _(]", r"^[a-z]")]
# A clone or an assay has a serial number, which `os_5yr` and `Ki67` lack, or says that it is an RNA.
_ASSAY = re.compile(r"\d{3}|#\d|RNA|(?i:mir|let)[-_. ]?\d")
_PROBE = re.compile(r"(?:_|cg|_P)\d{5}")  # as Illumina and Agilent number theirs
_NO_DIGITS = str.maketrans("", "", "0123456789")
_RARE = 0.05
_FEWEST = 3  # genes, to show what genes look like
_MOST = 200  # names that are looked at: at each end, and in the middle
_FEW = 3  # unknown names among known genes; more are old names or clones
_ABBREVIATION = 4  # characters, as in ECOG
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
        by_id = replace(data, symbols=np.full(len(data.genes), ""))  # `ER` and `T` are old names of genes
        found.update(at for at in _strangers(by_id, repeats) if _holds_codes(data.values[:, at]))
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
    names = data.genes[usual].tolist()
    unnumbered = {at for at in strangers if not _ASSAY.search(data.genes[at])}
    worded = _named_unlike(names, {at: data.genes[at] for at in unnumbered})
    has_fractions = np.mean([_is_whole(data.values[:, at]) for at in usual]) <= _RARE
    whole = {at for at in strangers if has_fractions and _is_whole(data.values[:, at])}
    coded = {at for at in unnumbered & (whole | worded) if _holds_codes(data.values[:, at])}
    odd = set(whole)
    if _are_real(names):
        unknown = {at for at in unnumbered - named if not may_be_human_gene(data.genes[at])}
        odd |= worded & unknown
        if unknown - odd and np.mean([name.isupper() for name in names]) > 0.5:
            odd |= _in_capitals(data, usual, unknown - odd, odd | named)
    return coded | (odd if count <= _PANEL else _at_ends(odd | named, count))


def _in_capitals(data: Dataset, usual: Ints, unknown: set[int], found: set[int]) -> set[int]:
    """Of `unknown` names that are spelt as human genes are, those like `LDH`: short, or with other values.

    They count only where such names are otherwise rare, or else stand at an end with those already `found`.
    """
    count = len(data.genes)
    low, high = np.nanquantile(data.values[:, usual], [0.01, 0.99])
    unlike = {
        at
        for at in unknown
        if len(data.genes[at]) <= _ABBREVIATION
        or np.mean((data.values[:, at] < low) | (data.values[:, at] > high)) > 0.5
    }
    inner = unknown - _at_ends(found | unknown, count)
    if len(inner) > max(_FEW, _RARE * count):
        return set()
    return {at for at in unlike if at not in inner or (len(inner) <= _FEW and data.genes[at].isalpha())}


def _at_ends(places: set[int], count: int) -> set[int]:
    """Those of `places` that start or end a table of `count` genes, without a gap."""
    ends = range(count), range(count - 1, -1, -1)
    return {at for end in ends for at in takewhile(places.__contains__, end)}


def _are_real(names: list[str]) -> bool:
    """Whether names are a database's, and not made up as `g1` is. Many of a mouse's are no human symbols."""
    share = np.mean([_is_gene(name) or bool(_PROBE.search(name)) for name in names])
    return bool(share > (0.25 if are_symbols(names) else 0.5))


def _named_unlike(usual: list[str], names: dict[int, str]) -> set[int]:
    """Those of `names` that are spelt as hardly any of the `usual` ones is, such as in words or capitals."""

    def traits(name: str) -> list[bool]:
        return [*_word_traits(name), name.isupper() and name.isalpha(), not re.search(r"\d{3}", name)]

    is_rare = np.mean(list(map(traits, usual)), axis=0) <= _RARE
    return {at for at, name in names.items() if (traits(name) & is_rare).any()}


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
