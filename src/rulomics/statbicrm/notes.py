"""What a fit found, in sentences."""

from collections.abc import Sequence
from typing import Any

from rulomics.arrays import Ints
from rulomics.statbicrm.mining import MIN_ITEMS, Mined


def fit_notes(
    genes: int, classes: Sequence[Any], class_sizes: Ints, mined: Sequence[Mined], min_support: int
) -> list[str]:
    """How many genes and rules were kept, down to which support, and where the search was cut short."""
    if genes < MIN_ITEMS:
        notes = [f"A rule needs {MIN_ITEMS} genes, and StatBicRM selected {genes}."]
    else:
        notes = [f"StatBicRM mined rules from {genes:,} genes."]
        notes += [_class_note(*facts, min_support) for facts in zip(classes, class_sizes, mined, strict=True)]
    if not any(len(found.supports) for found in mined):
        notes.append("With no rules, every sample is given the largest class.")
    return notes


def _class_note(name: Any, size: int, found: Mined, min_support: int) -> str:
    count = len(found.supports)
    if not count:
        note = f"Class {name} has no rule: no pattern found in {min_support} of its samples is its own."
    else:
        kept = "the limit set by max_rules" if found.capped else "all that were found"
        note = (
            f"Class {name} has {count:,} rule{'s' * (count > 1)} ({kept}), "
            f"each matching at least {found.supports[-1]} of its {size} samples."
        )
    if found.exact:
        return note
    return (
        f"{note} It has too many patterns to search them all below {found.searched} samples; "
        "there, rules were grown greedily, and better ones may exist."
    )
