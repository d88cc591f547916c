"""Whether the samples are fit to compare, and what reading them decided."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.report.blocks import Block, bullets, paragraph, table
from rulomics.report.figures.quality import VARIABLE_GENES, distributions, sample_structure
from rulomics.report.results import Results

_MOST_LEVELS = 8


def blocks(results: Results) -> Iterator[Block]:
    data = results.data
    is_complete = not any(np.isnan(sample).any() for sample in data.values)
    yield bullets([*data.notes, *(["No value is missing."] if is_complete else [])])
    yield results.figure(
        "distributions",
        distributions(data),
        "Each sample's values: the bar spans the middle half, the line 1% to 99%, and the black mark is the "
        "median. A sample unlike the others may be a failed array; a class that differs throughout, a batch.",
    )
    factors = _factors(data)
    batch = next((name for name in factors if "batch" in name.lower()), None)
    yield results.figure(
        "samples",
        sample_structure(data, batch),
        f"The samples on the {min(VARIABLE_GENES, len(data.genes)):,} most variable genes, each centred. "
        "Left: samples that lie close are alike. Right: red pairs are alike. Groups that do not follow the "
        "classes point to a batch or a subtype.",
    )
    if factors:
        yield table(
            pd.DataFrame([_against_class(data, name) for name in factors]),
            "Other things known of the samples. Association (Cramér's V) runs from 0, unrelated to the "
            "class, to 1, where the rules cannot tell that attribute from the class.",
        )
    else:
        yield paragraph(
            "No batch or other attribute is known of the samples, so confounding was not checked."
        )


def _factors(data: Dataset) -> list[str]:
    """The attributes that split the samples into a few groups."""
    most = min(_MOST_LEVELS, len(data.samples) // 2)
    return [name for name, values in data.attributes.items() if 1 < len(set(values)) <= most]


def _against_class(data: Dataset, attribute: str) -> dict[str, object]:
    counts = pd.crosstab(np.array(data.attributes[attribute], dtype=object), data.classes)
    shares = counts.to_numpy() ** 2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))
    association = np.sqrt(max(shares.sum() - 1, 0) / (min(counts.shape) - 1))
    levels = {
        f"in {name}": "; ".join(f"{level or 'blank'}: {count}" for level, count in column.items() if count)
        for name, column in counts.items()
    }
    return {"attribute": attribute, "association": round(association, 2), **levels}
