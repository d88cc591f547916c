"""What a fit found, in sentences."""

from collections.abc import Sequence
from typing import Any

from rulomics.arrays import Ints
from rulomics.statbicrm.mining import Mined
from rulomics.words import counted


def fit_notes(
    genes: int, classes: Sequence[Any], class_sizes: Ints, mined: Sequence[Mined], max_rules: int
) -> list[str]:
    """How many genes and rules were kept, down to which support, and where the search was cut short."""
    notes = [f"StatBicRM selected {counted(genes, 'gene')}."]
    if genes:
        notes += [_class_note(*facts, max_rules) for facts in zip(classes, class_sizes, mined, strict=True)]
    if not any(len(found.supports) for found in mined):
        notes.append("With no rules, every sample is given the largest class.")
    return notes


def _class_note(name: Any, size: int, found: Mined, max_rules: int) -> str:
    count = len(found.supports)
    if not count:
        return f"Class {name} has no rule: no pattern of its own was found in min_support of its samples."
    kept = "the limit set by max_rules" if count == max_rules else "all that were found"
    note = (
        f"Class {name} has {counted(count, 'rule')} ({kept}), "
        f"matching at least {found.supports[-1]} of its {size} samples."
    )
    if found.misses.any():
        return f"{note} No pattern was found in this class alone, so its rules match some other samples too."
    if found.unsearched:
        return (
            f"{note} Patterns of fewer than {found.unsearched} samples were too many to search in full; "
            "such rules were grown greedily, and better ones may exist."
        )
    return note
