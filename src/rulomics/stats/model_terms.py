"""The terms of the genes' linear model: classes, patients, batches and covariates."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from rulomics.arrays import Floats, Ints
from rulomics.data.confounding import as_ordered
from rulomics.data.dataset import Dataset
from rulomics.stats.blocks import gene_blocks, ratio
from rulomics.stats.permutations import exchange_blocks, patient_cells

_SAMPLES_FOR_A_POWER, _MOST_POWERS = 10, 4  # of the curve that follows a drift


@dataclass(frozen=True, eq=False)
class Terms:
    """The model's rows are units: the mean of one patient's samples of one class.

    Each block of units has an intercept of its own. A patient who is seen in several classes is a block, and
    the other patients share block 0. If there is no such patient, the blocks are the batches.
    """

    units: csr_array  #: units × samples; the weights by which a unit averages samples
    blocks: Ints  #: each unit's block, from 0 and ascending
    classes: Floats  #: classes × units; 1 where the unit is of the class
    nuisance: Floats  #: terms × units; of the batches and covariates
    spread_groups: Floats  #: groups × units; 1 for the units that share a variance
    mixed: bool  #: whether block 0 compares patients with each other, while the other blocks are patients

    @classmethod
    def of(cls, data: Dataset, labels: Ints) -> Self:
        cell, patients, cell_labels = patient_cells(labels, data.patients)
        units, blocks, batch = _averaging(cell), exchange_blocks(patients), None
        paired = blocks > 0
        if not paired.any():
            blocks, batch = _batch_blocks(data, cell)
        elif set(cell_labels[~paired]) - set(cell_labels[paired]):
            # A class that no paired patient has can only be compared with those patients' means.
            means = (_averaging(patients) @ units)[np.unique(patients[paired])]
            units, blocks = vstack([units, means], "csr"), np.pad(blocks, (0, means.shape[0]))
        elif len(set(cell_labels[~paired])) == 1:  # they have nobody to be compared with
            units, blocks = units[np.flatnonzero(paired)], blocks[paired]
        units = units[np.argsort(blocks, kind="stable")]
        mixed = bool(paired.any() and not blocks.all())
        blocks = np.unique(np.sort(blocks), return_inverse=True)[1]
        members = (units @ np.eye(labels.max() + 1)[labels]).T.round(12)
        nuisance = (units @ _nuisance_terms(data, without=batch)).T
        return cls(units, blocks, members, nuisance, _spread_groups(members, blocks), mixed)

    def averaged(self, values: Floats) -> Floats:
        """Genes × units from samples × genes, skipping missing values."""
        averaged = np.empty((values.shape[1], self.units.shape[0]))
        for genes in gene_blocks(values.shape[1], len(values)):
            block = values[:, genes]
            if (missing := np.isnan(block)).any():
                averaged[genes] = ratio(self.units @ np.where(missing, 0, block), self.units @ ~missing).T
            else:
                averaged[genes] = (self.units @ block).T
        return averaged


def _spread_groups(classes: Floats, blocks: Ints) -> Floats:
    """Each class is a group. The units of blocks that have no class twice, such as patients, form one more,
    since their residuals are differences between classes. So do the means of such patients."""
    groups = np.where(classes.max(axis=0) < 1, len(classes) + 1, classes.argmax(axis=0))
    repeats = np.max([np.bincount(blocks, members) for members in classes], axis=0)
    groups[repeats[blocks] <= 1] = len(classes)
    return (groups == np.unique(groups)[:, None]).astype(np.float64)


def _batch_blocks(data: Dataset, cell: Ints) -> tuple[Ints, str | None]:
    """Each cell's batch in the column that has the most, and that column; one block if a cell spans two."""
    blocks = np.zeros(cell.max() + 1, np.intp)
    if not data.roles.batch_from:
        return blocks, None
    finest = max(data.roles.batch_from, key=lambda name: data.sheet[name].nunique())
    codes = pd.factorize(data.sheet[finest], use_na_sentinel=False)[0]
    blocks[cell] = codes
    return (blocks, finest) if (blocks[cell] == codes).all() else (np.zeros_like(blocks), None)


def _nuisance_terms(data: Dataset, without: str | None) -> Floats:
    """Samples × terms, standardised: each numeric covariate, a curve for each order of measurement, and an
    indicator for each batch or level of a covariate but the first. An unknown value is a level of its own."""
    terms = [np.empty((len(data.sheet), 0)), *(_drift(data.sheet[name]) for name in data.roles.order_from)]
    for name in dict.fromkeys([*data.roles.batch_from, *data.roles.covariates]):
        if name == without:
            continue
        column = data.sheet[name]
        if name not in data.roles.batch_from and pd.api.types.is_numeric_dtype(column):
            numbers = column.astype(np.float64)
            terms.append(np.column_stack([numbers.fillna(numbers.mean()), numbers.isna()]))
        else:
            codes = pd.factorize(column, use_na_sentinel=False)[0]
            terms.append(codes[:, None] == np.arange(1, codes.max() + 1))
    found = np.hstack(terms, dtype=np.float64)
    found = found[:, np.ptp(found, axis=0) > 0]
    return (found - found.mean(axis=0)) / found.std(axis=0)


def _drift(column: pd.Series) -> Floats:
    """Samples × the powers of their dates or run numbers, and whether those are unknown."""
    days = pd.Series(as_ordered(column), range(len(column)), np.float64)
    powers = np.arange(1, np.clip(days.count() // _SAMPLES_FOR_A_POWER, 1, _MOST_POWERS) + 1)
    return np.column_stack([(days - days.mean()).fillna(0).to_numpy()[:, None] ** powers, days.isna()])


def _averaging(codes: Ints) -> csr_array:
    """The matrix that takes the mean of the positions with each code."""
    return csr_array((1 / np.bincount(codes)[codes], (codes, np.arange(len(codes)))))
