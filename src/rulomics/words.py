"""Numbers and lists in sentences."""

from collections import Counter
from collections.abc import Iterable


def joined(words: Iterable[str]) -> str:
    """`a, b and c`."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def counted(number: int, noun: str) -> str:
    """`1 gene`, `2,000 genes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def directions(kind: str) -> tuple[str, str]:
    """The words for a raised and a lowered gene."""
    return ("hyper", "hypo") if kind == "methylation" else ("up", "down")


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few of `names`, and how many more there are."""
    texts = [str(name) for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def tallied(values: Iterable[str], most: int = 8) -> str:
    """The commonest of `values` with their counts: `'tumour' (22), 'normal' (19)`."""
    return listed((f"{value!r} ({count})" for value, count in Counter(values).most_common()), most)
