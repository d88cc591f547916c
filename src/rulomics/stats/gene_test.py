"""The gene test: one moderated linear model, which gives the p and q of every list of genes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.confounding import units
from rulomics.data.dataset import Dataset
from rulomics.stats.blocks import centred, gene_blocks, ratio
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.linear_model import Fit, FTest, fit_genes, pooled_test, typical_variances, unpooled_test
from rulomics.stats.measurements import cohort_rows, measure
from rulomics.stats.meta_analysis import hedges_g, random_effects
from rulomics.stats.model_terms import Terms
from rulomics.stats.moderated import trend_basis
from rulomics.stats.voom import precision_weights
from rulomics.words import counted, listed

FDR = 0.05  #: a gene is differential if its q-value is at most this
_PART_CELLS = 1 << 22


@dataclass(frozen=True, eq=False)
class Differences:
    """Every array has an entry per gene of the data set. `p`, `q` and `change` are NaN if it has no test."""

    p: Floats
    q: Floats
    label: Ints  #: the class that `change` is of: of two the case, else the one that stands out most
    change: Floats  #: the log fold change of that class against the rest
    by_cohort: dict[str, Floats] = field(default_factory=dict)  #: the meta-analysis, by column of genes.tsv


class Tested(NamedTuple):
    """Of the detected genes."""

    fit: Fit
    pooled: FTest
    unpooled: FTest

    @property
    def cautious(self) -> FTest:
        """Whichever test has the larger p-value."""
        worse = self.unpooled.p > self.pooled.p
        return FTest(*(np.where(worse, *parts) for parts in zip(self.unpooled, self.pooled, strict=True)))


class CohortModel:
    """The linear model of one cohort's detected genes."""

    def __init__(self, data: Dataset) -> None:
        self.genes, self._values, self.depths = measure(data)
        self._samples = data.take(columns=self.genes[:0])

    @cached_property
    def _trend(self) -> Floats:
        blocks = gene_blocks(len(self.genes), len(self._values))
        return trend_basis(np.concatenate([centred(self._values[:, genes])[1] for genes in blocks]))

    def test(self, labels: Ints) -> Tested | None:
        """None if there is no gene, or nothing to compare. Labels count from 0; a class may be absent."""
        if not len(self.genes) or len(np.unique(labels)) < 2:
            return None
        terms = Terms.of(self._samples, labels)
        if self.depths is None:
            weights, trend = np.ones((1, len(terms.blocks))), self._trend
        else:
            weights = precision_weights(terms.averaged(self._values), terms.units @ self.depths, terms)
            trend = None
        if terms.mixed:
            weights = weights * self._between_patient_weights(weights, terms)
        fit = self._fit(weights, terms)
        return Tested(fit, pooled_test(fit, trend), unpooled_test(fit, trend))

    def _fit(self, weights: Floats, terms: Terms) -> Fit:
        """Part by part, so that a large matrix is never copied whole."""
        width = max(_PART_CELLS // len(self._values), 1)
        parts = (slice(start, start + width) for start in range(0, len(self.genes), width))
        fits = (
            fit_genes(
                terms.averaged(self._values[:, at]), weights[at] if len(weights) > 1 else weights, terms
            )
            for at in parts
        )
        return Fit(*map(np.concatenate, zip(*fits, strict=True)))

    def _between_patient_weights(self, weights: Floats, terms: Terms) -> Floats:
        """Patients differ from each other more than from themselves, so block 0 counts for that much less."""
        between = terms.blocks == 0
        by_block = replace(terms, spread_groups=np.array([~between, between], np.float64))
        within_patients, between_patients = typical_variances(self._fit(weights, by_block))
        return np.where(between, min(within_patients / between_patients, 1), 1)


def _independent_cohorts(data: Dataset) -> dict[int, Ints]:
    """Each cohort's samples, by its number. A patient who is in several counts only in the first."""
    found, seen = {}, np.zeros(len(data.samples), bool)
    for cohort, rows in enumerate(cohort_rows(data)):
        patients = units(data)[rows]
        if not seen[patients].all():
            found[cohort] = rows[~seen[patients]]
        seen[patients] = True
    return found


class GeneTest:
    """Tests every detected gene for a difference between the classes, given patients, batches and covariates.

    Cohorts are tested one by one, and joined by a meta-analysis. What needs no label is done once, so that
    `run` is quick on shuffled ones.

    Parameters
    ----------
    data : Dataset

    Attributes
    ----------
    detected : ndarray of bool
        The genes that vary and rise above the floor or the low counts, in some cohort.
    """

    def __init__(self, data: Dataset) -> None:
        self._data, self._rows = data, _independent_cohorts(data)
        whole = len(data.cohort_names) < 2
        self._models = [CohortModel(data if whole else data.take(rows)) for rows in self._rows.values()]
        self.detected: Bools = np.zeros(len(data.genes), bool)
        for model in self._models:
            self.detected[model.genes] = True

    def run(self, labels: Ints | None = None) -> Differences:
        """Test the true classes, or other `labels` such as a shuffle of `data.labels`."""
        labels = self._data.labels if labels is None else labels
        count = len(self._data.class_names)
        compared = np.array([self._data.case_label]) if count == 2 else np.arange(count)
        return (self._of_cohorts if len(self._data.cohort_names) > 1 else self._of_one_cohort)(
            labels, compared
        )

    def _of_one_cohort(self, labels: Ints, compared: Ints) -> Differences:
        model, label = self._models[0], np.full(len(self.detected), compared[0])
        p, change = np.full((2, len(label)), np.nan)
        if (tested := model.test(labels)) is not None:
            changes = tested.fit.changes[:, compared]
            clearest = np.nan_to_num(changes**2 * tested.fit.information[:, compared], nan=-1).argmax(axis=1)
            p[model.genes], label[model.genes] = tested.cautious.p, compared[clearest]
            change[model.genes] = changes[np.arange(len(changes)), clearest]
        return Differences(p, benjamini_hochberg(p), label, np.where(np.isnan(p), np.nan, change))

    def _of_cohorts(self, labels: Ints, compared: Ints) -> Differences:
        """Each class goes against the rest. Of more than two, the best counts, with Bonferroni's factor."""
        tables = [self._meta_analysis(labels == label) for label in compared]
        best = np.nan_to_num([table["p"] for table in tables], nan=2).argmin(axis=0)
        columns = {
            name: np.array([table[name] for table in tables])[best, np.arange(len(best))]
            for name in tables[0]
        }
        p, change = np.minimum(len(compared) * columns.pop("p"), 1), columns.pop("change")
        return Differences(p, benjamini_hochberg(p), compared[best], change, columns)

    def _meta_analysis(self, members: Bools) -> dict[str, Floats]:
        """Effects are in standard deviations, since platforms stretch fold changes differently."""
        changes, effects, variances = np.full((3, len(self._data.cohort_names), len(self.detected)), np.nan)
        for model, (at, rows) in zip(self._models, self._rows.items(), strict=True):
            if (tested := model.test(members[rows].astype(np.intp))) is not None:
                change, test = tested.fit.changes[:, 1], tested.cautious
                t = np.where(np.isnan(test.p), np.nan, np.copysign(np.sqrt(test.statistics), change))
                changes[at, model.genes] = change
                effects[at, model.genes], variances[at, model.genes] = hedges_g(
                    t, test.degrees, tested.fit.information[:, 1]
                )
        summary = random_effects(effects, variances)._asdict()
        weights = summary.pop("weights")
        change = ratio((weights * np.nan_to_num(changes)).sum(axis=0), weights.sum(axis=0))
        own = {f"effect_{name}": row for name, row in zip(self._data.cohort_names, effects, strict=True)}
        return {"change": change, "cohorts": np.isfinite(effects).sum(axis=0), **summary, **own}

    def describe(self, found: Differences) -> Iterator[str]:
        """Sentences on how the genes were tested, and on what could not be."""
        data, roles = self._data, self._data.roles
        counts = [model.depths is not None for model in self._models]
        terms = [*filter(None, [roles.group_from]), *roles.batch_from, *roles.order_from, *roles.covariates]
        given = f", allowing for {listed(dict.fromkeys(terms))}" if terms else ""
        yield f"Each gene was tested by a moderated linear model{given}."
        if any(counts):
            yield "Counts were filtered and normalised as in edgeR (TMM), and weighted as in voom."
        if undetected := int((~self.detected).sum()):
            why = "too few reads, or no variation" if any(counts) else "constant, or mostly at the floor"
            yield f"Not tested: {counted(undetected, 'gene')} ({why})."
        if found.by_cohort:
            yield "Each cohort was tested alone, and a random-effects meta-analysis joined their effects."
            if again := len(data.samples) - sum(map(len, self._rows.values())):
                yield f"Left out, as their patients count in another cohort: {counted(again, 'sample')}."
            if left := [
                name for name in data.cohort_names if np.isnan(found.by_cohort[f"effect_{name}"]).all()
            ]:
                yield f"Left out, with one class only or too few samples to compare: {listed(left)}."
        if self.detected.any() and np.isnan(found.p).all():
            cause = f"the classes cannot be told from {listed(terms)}, or " if terms else ""
            yield f"No gene could be tested: {cause}there are too few independent samples."
