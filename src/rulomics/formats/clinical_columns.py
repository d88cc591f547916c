"""Telling what is known of the samples from their genes, in a table that holds both.

A survival time or a coded class that passed for a gene would give the answer away.
"""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

_NAME_TRAITS = (r"(?!orf)[a-z]{3}", r"^\D*$", r"[ _(]", r"^[a-z]")
_PROBE_ENDINGS = ("_at", "_st")  # Affymetrix names its control probes in words
_RARE = 0.05
_FEWEST = 10  # genes in the middle, to show what genes look like
_MOST = 200  # columns that are looked at: at each end, and in the middle
_LONGEST_GAP = 4


def with_covariates(
    names: Sequence[str], known: Collection[int], is_whole: Callable[[int], bool] = lambda at: False
) -> set[int]:
    """The columns that are `known` to be no genes, and those that stand with them at the table's ends.

    A column joins them if it lies between two of them, or if it has a trait that the genes in the middle
    of the table lack: a name in words or without a digit, or whole numbers as its values.
    """
    width = len(names)
    reach = min(width // 3, _MOST)
    middle = range(reach, width - reach, max(1, width // _MOST))

    def traits(at: int) -> list[bool]:
        return [is_whole(at), *(re.search(trait, names[at]) is not None for trait in _NAME_TRAITS)]

    is_rare = np.mean(list(map(traits, middle)), axis=0) <= _RARE if len(middle) >= _FEWEST else False

    def is_odd(at: int) -> bool:
        return not names[at].endswith(_PROBE_ENDINGS) and bool(np.logical_and(traits(at), is_rare).any())

    found = set(known)
    for end in (range(reach), range(width - 1, width - 1 - reach, -1)):
        for step, at in enumerate(end):
            if not (is_odd(at) or any(further in known for further in end[step : step + 1 + _LONGEST_GAP])):
                break
            found.add(at)
    return found
