"""Progress bars for long steps."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], what: str) -> Iterable[Item]:
    """`items`, with a bar on the terminal once they have taken 10 seconds."""
    return tqdm(items, desc=what, delay=10, mininterval=5, leave=False)
