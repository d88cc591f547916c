"""Numbers and lists in sentences."""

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
