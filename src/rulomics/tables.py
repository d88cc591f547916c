"""The product's own TSV tables: writing them, and reading them back."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, TextIO

import pandas as pd

# What a spreadsheet would run as a formula. A bare sign or a signed number is harmless.
FORMULA = r"[=@].|[+-]+[\d.]*[^\d.+-]|[+-][\d.]+[+-]"
# Columns that hold users' words, which stay text even when they look like `001` or `NA`.
_TEXT_COLUMNS = ["gene", "symbol", "sample", "group", "class", "truth", "predicted"]
_TEXT_COLUMNS += ["source", "target", "source_symbol", "target_symbol"]


def write_table(table: pd.DataFrame, path: str | Path | TextIO) -> None:
    """Write `table` without its index. Text that looks like a formula gets a leading apostrophe."""
    table = table.copy(deep=False)
    for column in table.select_dtypes(include=["object", "string", "category"]):
        text = table[column].astype("string")
        table[column] = text.mask(text.str.match(FORMULA, na=False), "'" + text)
    table.to_csv(path, sep="\t", index=False, float_format="%.10g", lineterminator="\n")


def read_table(path: str | Path | BinaryIO, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read what `write_table` wrote. `text` names further columns that must not become numbers."""
    columns = [*_TEXT_COLUMNS, *text]
    table = pd.read_csv(
        path, sep="\t", dtype=dict.fromkeys(columns, "str"), keep_default_na=False, na_values=[""]
    )
    # Told by the values, since the dtype of text depends on pandas' version and options.
    for column in [
        name for name in table if name in columns or pd.api.types.infer_dtype(table[name]) == "string"
    ]:
        words = table[column].fillna("")
        table[column] = words.mask(words.str.match(f"'(?:{FORMULA})"), words.str[1:])
    return table
